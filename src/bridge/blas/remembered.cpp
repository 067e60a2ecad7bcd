#include "src/bridge/blas/remembered.hpp"

#include <map>
#include <mutex>

#include "loader/os/published.hpp"
#include "src/core/bind.hpp"
#include "src/core/signatures.hpp"

namespace cublas_lazy::bridge {
namespace {

struct Memory {
  std::mutex mutex;
  std::map<const void*, std::map<int, uint64_t>> owners;
};

Published<Memory> published_memory;

void forget(const void* owner) {
  Memory& memory = *published_memory.get();
  const std::lock_guard lock(memory.mutex);
  memory.owners.erase(owner);
}

/// Goes between a slot and its function, which ends or starts the life of its first argument.
template <auto& slot, class Pointer = decltype(slot.target())>
struct Forgetting;

template <auto& slot, class Owner, class... Rest>
struct Forgetting<slot, cublasStatus_t (*)(Owner, Rest...)> {
  static inline std::atomic<void*> next{nullptr};

  static cublasStatus_t call(Owner owner, Rest... rest) noexcept {
    forget(owner);
    return reinterpret_cast<cublasStatus_t (*)(Owner, Rest...)>(next.load())(owner, rest...);
  }

  static void install(const char* name) {
    if (next != nullptr) return;
    next = address_if_served(name);
    if (next != nullptr) slot.point_at(call);
  }
};

}  // namespace

void remember(const void* owner, int key, uint64_t value) {
  Memory& memory = published_memory.get_or_make([] { return std::make_unique<Memory>(); });
  // Until something is remembered, these slots point straight at the library and cost nothing.
#define CUBLAS_LAZY_FORGET_IN(name) Forgetting<slot_##name>::install(#name)
  CUBLAS_LAZY_FORGET_IN(cublasDestroy_v2);
  CUBLAS_LAZY_FORGET_IN(cublasLtMatmulDescDestroy);
  CUBLAS_LAZY_FORGET_IN(cublasLtMatmulDescInit_internal);
  CUBLAS_LAZY_FORGET_IN(cublasLtMatmulPreferenceDestroy);
  CUBLAS_LAZY_FORGET_IN(cublasLtMatmulPreferenceInit_internal);
  const std::lock_guard lock(memory.mutex);
  memory.owners[owner][key] = value;
}

std::optional<uint64_t> recall(const void* owner, int key) {
  Memory* memory = published_memory.get();
  if (memory == nullptr) return std::nullopt;
  const std::lock_guard lock(memory->mutex);
  const auto settings = memory->owners.find(owner);
  if (settings == memory->owners.end()) return std::nullopt;
  const auto found = settings->second.find(key);
  return found != settings->second.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace cublas_lazy::bridge
