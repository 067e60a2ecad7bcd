// The functions that we implement ourselves, by catalog index.
#pragma once

#include <atomic>
#include <vector>

#include "loader/catalog/catalog.hpp"
#include "loader/os/os.hpp"
#include "src/core/call_log.hpp"
#include "src/core/errors.hpp"
#include "src/core/signatures.hpp"

namespace cublas_lazy {

/// The C boundary: no exception gets past it.
template <class Signature, Signature* implementation>
struct Guarded;

template <class Result, class... Arguments, Result (*implementation)(Arguments...)>
struct Guarded<Result(Arguments...), implementation> {
  static inline std::atomic<const char*> name{nullptr};

  static Result call(Arguments... arguments) noexcept {
    const os::UndisturbedCaller undisturbed;
    try {
      if constexpr (!std::is_same_v<Result, cudaError_t>) {
        if (is_call_log_on()) log_call(name, {LoggedArgument(arguments)...});
      }
      return implementation(arguments...);
    } catch (...) {
      return failure<Result>(status_of_current_exception(name));
    }
  }
};

/// A _ptsz twin differs from the plain function only in what the null stream means.
template <class Signature, Signature* plain>
struct PerThread;

template <class... Arguments, cudaError_t (*plain)(Arguments...)>
struct PerThread<cudaError_t(Arguments...), plain> {
  template <class Argument>
  static Argument translated(Argument argument) {
    return argument;
  }
  static cudaStream_t translated(cudaStream_t stream) {
    return stream != nullptr ? stream : cudaStreamPerThread;
  }
  static cudaError_t call(Arguments... arguments) { return plain(translated(arguments)...); }
};

class FunctionTable {
 public:
  void* operator[](FunctionId id) const { return addresses_[id]; }
  FunctionSet functions() const;

  void add_all_of(const FunctionTable& other);

  /// Use CUBLAS_LAZY_ADD. A function's _ptsz or _ptds twin gets the same implementation.
  template <class Signature, Signature* implementation>
  void add(const char* name) {
    using Entry = Guarded<Signature, implementation>;
    // Where several entry points share an implementation, messages use the first one's name.
    const char* unnamed = nullptr;
    Entry::name.compare_exchange_strong(unnamed, name);
    add_unguarded(name, reinterpret_cast<void*>(&Entry::call));
  }

  /// For an implementation that lets no exception out by itself.
  void add_unguarded(const char* name, void* address);

 private:
  std::vector<void*> addresses_ = std::vector<void*>(function_count());
};

/// Does not compile unless the implementation has exactly the entry point's type. Template
/// arguments that are left out are deduced from that type.
#define CUBLAS_LAZY_ADD(table, name, ...) (table).add<signature_##name, __VA_ARGS__>(#name)

#define CUBLAS_LAZY_ADD_WITH_64(table, name, ...)    \
  (table).add<signature_##name, __VA_ARGS__>(#name); \
  (table).add<signature_##name##_64, __VA_ARGS__>(#name "_64")

/// For an implementation that hands a stream to NVIDIA's runtime.
#define CUBLAS_LAZY_ADD_WITH_TWIN(table, name, ...)  \
  (table).add<signature_##name, __VA_ARGS__>(#name); \
  (table).add<signature_##name, PerThread<signature_##name, __VA_ARGS__>::call>(#name "_ptsz")

struct Implementations {
  FunctionTable builtin;
  FunctionTable cpu;
  FunctionTable routines;          ///< Those of both that can work on NVIDIA's handles too.
  FunctionTable adapters;          ///< From the caller's ABI to that of NVIDIA's function.
  FunctionTable fallbacks;         ///< In place of NVIDIA's function.
  FunctionTable wrappers;          ///< Around NVIDIA's function.
  FunctionTable wrappers_for_10;   ///< The same, around a fault of that major.
  FunctionTable guessed_versions;  ///< Answers from a library that was asked and closed again.
};

}  // namespace cublas_lazy
