// cp.async: copies from global to shared memory in the background. From capability 8.0.
#pragma once

#include "src/backends/gpu/device/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

/// Both addresses are aligned to `bytes`. Only copies of 16 can bypass L1.
template <int bytes>
DEVICE void cp_async_if(bool is_wanted, SharedAddress to, const char* from) {
#define CP_ASYNC(cache)                                                  \
  asm volatile("{.reg .pred p; setp.ne.b32 p, %3, 0; @p cp.async." cache \
               ".shared.global [%0], [%1], %2;}" ::"r"(to),              \
               "l"(from), "n"(bytes), "r"(int{is_wanted})                \
               : "memory")
  // NOLINTNEXTLINE(bugprone-branch-clone): it cannot compare assembly.
  if constexpr (bytes == 16) {
    CP_ASYNC("cg");
  } else {
    CP_ASYNC("ca");
  }
#undef CP_ASYNC
}

/// Unless it `reads`, it writes zeros. It goes through L1, which is faster for thin operands.
template <int bytes>
DEVICE void cp_async_or_zero(bool reads, SharedAddress to, const char* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(to), "l"(from), "n"(bytes),
               "r"(reads ? bytes : 0)
               : "memory");
}

DEVICE void cp_async_commit_group() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int groups_left>
DEVICE void cp_async_wait_group() {
  asm volatile("cp.async.wait_group %0;" ::"n"(groups_left) : "memory");
}

}  // namespace cublas_lazy::builtin::ptx
