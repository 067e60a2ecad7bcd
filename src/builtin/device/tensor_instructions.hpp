// The instructions of capability 8.0 that the tensor-core kernels are made of.
#pragma once

#include "src/builtin/device/cuda.hpp"

namespace cublas_lazy::builtin {

/// An offset into shared memory, as these instructions take it.
using SharedAddress = unsigned;

DEVICE SharedAddress shared_address(const void* pointer) {
  unsigned long long address = 0;
  asm("cvta.to.shared.u64 %0, %1;" : "=l"(address) : "l"(pointer));
  return static_cast<SharedAddress>(address);
}

/// Copies 16 aligned bytes in the background.
DEVICE void start_copy(SharedAddress to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
}

DEVICE void end_group_of_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int groups_left>
DEVICE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(groups_left) : "memory");
}

/// A warp's share of 16 lines of an operand by 32 bytes along k. As an A it is used whole; as a B
/// it is two operands of 8 lines, one in each half of the registers.
template <class Input>
struct Fragment {
  unsigned at[4];
};

template <>
struct Fragment<double> {
  double at[2];
};

template <bool transposes>
DEVICE void load_matrices(unsigned (&to)[4], SharedAddress from) {
  if constexpr (transposes) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(from)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(from)
                 : "memory");
  }
}

DEVICE unsigned to_tf32(unsigned bits) {
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(same_bits<float>(bits)));
  return bits;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and string literals.
#define DEFINE_MULTIPLY(Input, Sum, constraint, shape_and_types)                             \
  DEVICE void multiply(Sum(&sums)[4], const Fragment<Input>& a, const Fragment<Input>& b,    \
                       Index half) {                                                         \
    asm("mma.sync.aligned." shape_and_types                                                  \
        " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                             \
        : constraint(sums[0]), constraint(sums[1]), constraint(sums[2]), constraint(sums[3]) \
        : "r"(a.at[0]), "r"(a.at[1]), "r"(a.at[2]), "r"(a.at[3]), "r"(b.at[2 * half]),       \
          "r"(b.at[2 * half + 1]));                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Each adds to 16 rows by 8 columns of C.
DEFINE_MULTIPLY(Half, float, "+f", "m16n8k16.row.col.f32.f16.f16.f32")
DEFINE_MULTIPLY(BrainFloat, float, "+f", "m16n8k16.row.col.f32.bf16.bf16.f32")
DEFINE_MULTIPLY(float, float, "+f", "m16n8k8.row.col.f32.tf32.tf32.f32")
DEFINE_MULTIPLY(signed char, unsigned, "+r", "m16n8k32.row.col.s32.s8.s8.s32")

DEVICE void multiply(double (&sums)[4], const Fragment<double>& a, const Fragment<double>& b,
                     Index half) {
#if CAPABILITY >= 90
  // There the older shape runs at half the rate.
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a.at[0]), "d"(a.at[1]), "d"(b.at[half]));
#else
#pragma unroll
  for (Index i = 0; i < 2; ++i) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(sums[2 * i]), "+d"(sums[2 * i + 1])
        : "d"(a.at[i]), "d"(b.at[half]));
  }
#endif
}

}  // namespace cublas_lazy::builtin
