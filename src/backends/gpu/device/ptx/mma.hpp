// ldmatrix and mma, which the 32 threads of a warp execute together. ldmatrix needs capability 7.5,
// and an mma 8.0 unless it says otherwise.
#pragma once

#include "src/backends/gpu/device/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

/// Loads four matrices of 8 by 8 pairs of bytes. Each lane gives the address of one row.
template <bool transposes>
DEVICE void ldmatrix_x4(unsigned (&to)[4], SharedAddress from) {
  // NOLINTNEXTLINE(bugprone-branch-clone): it cannot compare assembly.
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

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and string literals.
#define DEFINE_MMA(name, Accumulator, constraint, shape_and_types)                        \
  DEVICE void name(Accumulator(&c)[4], const unsigned(&a)[4], unsigned b0, unsigned b1) { \
    asm("mma.sync.aligned." shape_and_types                                               \
        " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"                          \
        : constraint(c[0]), constraint(c[1]), constraint(c[2]), constraint(c[3])          \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_MMA(mma_m16n8k16_f16, float, "+f", "m16n8k16.row.col.f32.f16.f16.f32")
DEFINE_MMA(mma_m16n8k16_bf16, float, "+f", "m16n8k16.row.col.f32.bf16.bf16.f32")
DEFINE_MMA(mma_m16n8k8_tf32, float, "+f", "m16n8k8.row.col.f32.tf32.tf32.f32")
DEFINE_MMA(mma_m16n8k32_s8, unsigned, "+r", "m16n8k32.row.col.s32.s8.s8.s32")
#undef DEFINE_MMA

/// From capability 7.0. Each of four groups of 8 lanes computes a product of its own.
template <bool a_is_k_major, bool b_is_k_major>
DEVICE void mma_m8n8k4_f16(float* c, const unsigned* a, const unsigned* b) {
#define MMA(layouts)                                                                        \
  asm("mma.sync.aligned.m8n8k4." layouts                                                    \
      ".f32.f16.f16.f32 {%0,%1,%2,%3,%4,%5,%6,%7}, {%8,%9}, {%10,%11}, "                    \
      "{%0,%1,%2,%3,%4,%5,%6,%7};"                                                          \
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]), "+f"(c[4]), "+f"(c[5]), "+f"(c[6]), \
        "+f"(c[7])                                                                          \
      : "r"(a[0]), "r"(a[1]), "r"(b[0]), "r"(b[1]))
  if constexpr (a_is_k_major && b_is_k_major) MMA("row.col");
  if constexpr (a_is_k_major && !b_is_k_major) MMA("row.row");
  if constexpr (!a_is_k_major && b_is_k_major) MMA("col.col");
  if constexpr (!a_is_k_major && !b_is_k_major) MMA("col.row");
#undef MMA
}

// These two are from capability 7.5.
DEVICE void mma_m16n8k8_f16(float* c, const unsigned* a, unsigned b) {
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(b));
}

DEVICE void mma_m8n8k16_s8(unsigned* c, unsigned a, unsigned b) {
  asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
      : "+r"(c[0]), "+r"(c[1])
      : "r"(a), "r"(b));
}

/// Before Hopper it takes two of m8n8k4, which Hopper runs at half the rate.
DEVICE void mma_m16n8k4_f64(double& c0, double& c1, double& c2, double& c3, double a0, double a1,
                            double b) {
#if CAPABILITY >= 90
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(c0), "+d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a0), "d"(a1), "d"(b));
#else
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
      : "+&d"(c0), "+&d"(c1), "+d"(c2), "+d"(c3)
      : "d"(a0), "d"(a1), "d"(b));
#endif
}

/// From capability 9.0.
DEVICE void mma_m16n8k8_f64(double (&c)[4], const double (&a)[4], double b0, double b1) {
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b0), "d"(b1));
}

}  // namespace cublas_lazy::builtin::ptx
