// Every function of every known release: where it lives, when it came, and where its ABI changed.
#pragma once

#include <array>
#include <bitset>
#include <climits>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "loader/base/version.hpp"

namespace cublas_lazy {

enum class Library : uint8_t { blas, lt, runtime };

/// What is chosen as a unit: libcublas with its libcublasLt, or the runtime.
enum class Component : uint8_t { cublas, runtime };

constexpr Component component_of(Library library) {
  return library == Library::runtime ? Component::runtime : Component::cublas;
}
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

/// An index into the catalog, which is sorted by name.
using FunctionId = size_t;
using FunctionSet = std::bitset<2048>;
constexpr uint16_t no_function = UINT16_MAX;

/// The end of something that no known release has dropped.
constexpr Version never{INT_MAX};

/// One bit for each loaded major from 10. The last stands for all that are newer than we know.
using Majors = uint8_t;
bool includes(Majors majors, int major);

/// Where our own code for a function works; tools/generator/families.py decides that.
struct Route {
  Majors majors = 0;
  bool is_portable = false;      ///< It also works on our own backends.
  uint16_t needs = no_function;  ///< What it is built from.
};

// The order of the fields is that of the generated rows.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct Function {
  std::string_view name;
  Library library;
  CallKind kind;
  Version since;                   ///< The oldest surveyed release that exports it.
  Version until;                   ///< The first that no longer does.
  std::array<Majors, 3> forwards;  ///< For callers 11 to 13, where the name means the same.
  std::string_view changed;        ///< What differs between releases.
  Route adapter;
  Route fallback;
  uint16_t partner;  ///< The Get of a Set, and the reverse: they share their state.

  Component component() const { return component_of(library); }

  /// Whether programs of this major call it by this name.
  bool is_declared_in(int caller_major) const;
};

/// For a runtime function that our own code serves through a driver call.
struct DriverRoute {
  uint16_t id;
  Majors callers;
  bool works_beside_vendor;  ///< Whether NVIDIA's runtimes can use the objects of the call.
  Version driver;            ///< The CUDA release of the first driver that has the call.
};

/// Null for any other function, and for those that every runtime and driver has.
const DriverRoute* driver_route(FunctionId id, int caller_major);

/// Whether a name means the same to the caller's headers and to the loaded library.
bool has_same_abi(FunctionId id, const Version& headers, const Version& loaded);

size_t function_count();
const Function& function(FunctionId id);
std::optional<FunctionId> find_function(std::string_view symbol);
std::vector<FunctionId> members(const FunctionSet& set);

/// The symbols among `linked` that a name written in source code can stand for, in any letter
/// case. The one that today's headers give comes first: `cublasSgemm` is `cublasSgemm_v2`.
std::vector<FunctionId> symbols_for(std::string_view name, const FunctionSet& linked);

}  // namespace cublas_lazy
