#include "src/bridge/blas/remembered.hpp"

#include <map>
#include <string_view>

#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "src/core/signatures.hpp"

namespace cublas_lazy::bridge {
namespace {

struct Memory {
  os::Mutex mutex;
  std::map<const void*, std::map<int, uint64_t>> owners;
  std::atomic<bool> is_in_use{false};
};

Shared<Memory> shared_memory("remembered settings");

/// Goes between a slot and its function, which ends or starts the life of its first argument.
template <auto& slot, class Pointer = decltype(slot.target())>
struct Forgetting;

template <auto& slot, class Owner, class... Rest>
struct Forgetting<slot, cublasStatus_t (*)(Owner, Rest...)> {
  static inline std::atomic<void*> next{nullptr};

  static cublasStatus_t call(Owner owner, Rest... rest) noexcept {
    if (Memory& memory = shared_memory.get(); memory.is_in_use) {
      const std::lock_guard lock(memory.mutex);
      memory.owners.erase(owner);
    }
    return reinterpret_cast<cublasStatus_t (*)(Owner, Rest...)>(next.load())(owner, rest...);
  }

  static void* ahead_of(void* function) {
    shared_memory.get();  // Here it may throw.
    next = function;
    return reinterpret_cast<void*>(&call);
  }
};

}  // namespace

void* forgetting_first(std::string_view name, void* function) {
  if (function == nullptr) return nullptr;
#define CUBLAS_LAZY_FORGET_IN(ending) \
  if (name == #ending) return Forgetting<slot_##ending>::ahead_of(function)
  CUBLAS_LAZY_FORGET_IN(cublasDestroy_v2);
  CUBLAS_LAZY_FORGET_IN(cublasXtDestroy);
  CUBLAS_LAZY_FORGET_IN(cublasLtMatmulDescDestroy);
  CUBLAS_LAZY_FORGET_IN(cublasLtMatmulDescInit_internal);
  CUBLAS_LAZY_FORGET_IN(cublasLtMatmulPreferenceDestroy);
  CUBLAS_LAZY_FORGET_IN(cublasLtMatmulPreferenceInit_internal);
  return function;
}

void remember(const void* owner, int key, uint64_t value) {
  Memory& memory = shared_memory.get();
  const std::lock_guard lock(memory.mutex);
  memory.is_in_use = true;
  memory.owners[owner][key] = value;
}

std::optional<uint64_t> recall(const void* owner, int key) {
  Memory& memory = shared_memory.get();
  if (!memory.is_in_use) return std::nullopt;
  const std::lock_guard lock(memory.mutex);
  const auto settings = memory.owners.find(owner);
  if (settings == memory.owners.end()) return std::nullopt;
  const auto found = settings->second.find(key);
  return found != settings->second.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace cublas_lazy::bridge
