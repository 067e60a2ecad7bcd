// Every function of every known release: where it lives, when it came, and where its ABI changed.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "loader/version.hpp"

namespace cublas_lazy {

enum class Library : uint8_t { blas, lt, runtime };

/// What is chosen as a unit: libcublas with its libcublasLt, or the runtime.
enum class Component : uint8_t { cublas, runtime };
constexpr std::array<Component, 2> components{Component::cublas, Component::runtime};

/// How much of CUDA a call may set in motion. Starting CUDA makes it unusable in forked children,
/// so we do so only where NVIDIA's own library does.
enum class CallKind : uint8_t {
  pure,       ///< Depends on its arguments alone; never a reason to load anything.
  version,    ///< Asks which release this is.
  host_only,  ///< Keeps state in the library, and works without a GPU.
  uses_gpu,   ///< Takes a handle or a device pointer, so CUDA has already been started.
  starts_cuda,
};

constexpr bool needs_gpu(CallKind kind) { return kind >= CallKind::uses_gpu; }

struct Function {
  std::string_view name;
  Library library;
  CallKind kind;
  Version since;                    ///< The oldest surveyed release that exports it.
  std::array<uint8_t, 3> forwards;  ///< For callers 11 to 13, one bit a loaded major from 10.
  std::string_view changed;         ///< What differs between majors.

  Component component() const {
    return library == Library::runtime ? Component::runtime : Component::cublas;
  }

  /// Whether this name means the same to the caller's headers and to the loaded library.
  bool has_same_abi(int caller_major, int loaded_major) const;
};

/// An index into the catalog, which is sorted by name.
using FunctionId = size_t;
using FunctionSet = std::bitset<2048>;

size_t function_count();
const Function& function(FunctionId id);
std::optional<FunctionId> find_function(std::string_view symbol);
std::vector<FunctionId> members(const FunctionSet& set);

/// The symbols among `linked` that a name written in source code can stand for, in any letter
/// case. The one that today's headers give comes first: `cublasSgemm` is `cublasSgemm_v2`.
std::vector<FunctionId> symbols_for(std::string_view name, const FunctionSet& linked);

}  // namespace cublas_lazy
