// Threads, blocks and their memory.
//
// This folder holds every intrinsic and all inline PTX, as NVIDIA's headers would tie the kernels
// to one toolkit's version of PTX. Keep logic out of it: the emulator replaces it with a host twin.
#pragma once

#include "src/blas/ops/operands.hpp"

#define DEVICE __attribute__((device, always_inline)) inline
#define KERNEL(threads, resident_blocks) \
  __attribute__((global, launch_bounds(threads, resident_blocks))) static

namespace cublas_lazy::builtin::ptx {

/// The mask tells the compiler that it is small and positive, which makes divisions shifts.
DEVICE int thread_index() { return __nvvm_read_ptx_sreg_tid_x() & 1023; }
DEVICE Index block_index() { return __nvvm_read_ptx_sreg_ctaid_x(); }
DEVICE Index block_count() { return __nvvm_read_ptx_sreg_nctaid_x(); }
DEVICE unsigned block_y() { return static_cast<unsigned>(__nvvm_read_ptx_sreg_ctaid_y()); }
DEVICE unsigned block_z() { return static_cast<unsigned>(__nvvm_read_ptx_sreg_ctaid_z()); }
DEVICE void sync_threads() { __syncthreads(); }

/// All three, read anew, so that no register has to keep what an earlier read led to.
DEVICE void reread_block(unsigned (&block)[3]) {
  asm volatile("mov.u32 %0, %%ctaid.x; mov.u32 %1, %%ctaid.y; mov.u32 %2, %%ctaid.z;"
               : "=r"(block[0]), "=r"(block[1]), "=r"(block[2]));
}

/// Atomically. Gives the value before.
DEVICE unsigned increment(unsigned* counter) {
  return static_cast<unsigned>(__nvvm_atom_add_gen_i(reinterpret_cast<int*>(counter), 1));
}

/// Atomically, in global memory.
DEVICE void raise_to(unsigned* place, unsigned least) {
  asm volatile("red.max.u32 [%0], %1;" ::"l"(place), "r"(least) : "memory");
}

/// Gives zeros unless it `is_wanted`. The compiler would split such a load into its words.
DEVICE void load_16_bytes_if(bool is_wanted, unsigned (&to)[4], const void* from) {
  to[0] = to[1] = to[2] = to[3] = 0;
  asm volatile("{.reg .pred p; setp.ne.b32 p, %5, 0; @p ld.global.v4.u32 {%0,%1,%2,%3}, [%4];}"
               : "+r"(to[0]), "+r"(to[1]), "+r"(to[2]), "+r"(to[3])
               : "l"(from), "r"(int{is_wanted})
               : "memory");
}

/// The bits of the Specialisation. The host finds this instruction by its parentheses.
DEVICE unsigned specialisation_bits() {
  unsigned bits = 0;
  asm("mov.b32 %0, (0);" : "=r"(bits));
  return bits;
}

/// With programmatic dependent launch, a kernel starts before the one ahead of it has ended. It
/// calls this before it touches global memory. Before Hopper it is a mark for the host to replace.
DEVICE void wait_for_prior_grid() {
#if CAPABILITY >= 90
  asm volatile("griddepcontrol.wait;" ::: "memory");
#else
  asm volatile("{.reg .b32 prior_grid;}" ::: "memory");
#endif
}

/// Lets the next kernel start, and come as far as its wait.
DEVICE void release_next_grid() {
#if CAPABILITY >= 90
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// It needs no wait for the prior grid, since every access goes through L2.
DEVICE void prefetch_to_l2(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Keeps the compiler from merging the accesses before it with those of another branch, which
/// would split vector loads and delay prefetches.
DEVICE void compiler_fence() { asm volatile("" ::: "memory"); }

/// Tells the compiler that a pointer is to global memory, and not possibly to shared.
template <class Value>
DEVICE Value* in_global_memory(Value* pointer) {
  using Global = __attribute__((address_space(1))) Value*;
  // NOLINTNEXTLINE(performance-no-int-to-ptr,modernize-avoid-c-style-cast)
  return (Value*)(Global)(unsigned long long)pointer;
}

/// Hides the sum from the compiler, which would keep a pointer for each step of an unrolled loop.
template <class Value>
DEVICE void advance(Value*& pointer, Index step) {
  pointer += step;
  asm volatile("" : "+l"(pointer));
  pointer = in_global_memory(pointer);
}

/// Moves a value to another register: adding -0 changes nothing else.
DEVICE void move_to_new_register(float& number) {
  asm volatile("add.rn.f32 %0, %0, 0f80000000;" : "+f"(number));
}

// NOLINTBEGIN(bugprone-dynamic-static-initializers): shared memory is never initialised.
/// The block's one variable of this type in shared memory.
template <class Value, int alignment = alignof(Value)>
static DEVICE Value& static_shared() {
  alignas(alignment) __attribute__((shared)) Value value;
  return value;
}

/// The shared memory whose size the launch gives.
template <int alignment>
DEVICE char* dynamic_shared() {
  static_assert(alignment == 128 || alignment == 1024);
  extern __attribute__((shared, aligned(128))) char aligned_to_128[];
  extern __attribute__((shared, aligned(1024))) char aligned_to_1024[];
  return alignment == 128 ? aligned_to_128 : aligned_to_1024;
}
// NOLINTEND(bugprone-dynamic-static-initializers)

/// An offset into shared memory, as instructions take it.
using SharedAddress = unsigned;

DEVICE SharedAddress shared_address(const void* pointer) {
  unsigned long long address = 0;
  asm("cvta.to.shared.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return static_cast<SharedAddress>(address);
}

}  // namespace cublas_lazy::builtin::ptx
