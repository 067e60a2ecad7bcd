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

/// Copies aligned bytes in the background. Only 16 at once can go past the first cache.
template <int bytes>
DEVICE void start_copy_if(bool is_wanted, SharedAddress to, const char* from) {
#define START_COPY(cache)                                                \
  asm volatile("{.reg .pred p; setp.ne.b32 p, %3, 0; @p cp.async." cache \
               ".shared.global [%0], [%1], %2;}" ::"r"(to),              \
               "l"(from), "n"(bytes), "r"(int{is_wanted})                \
               : "memory")
  if constexpr (bytes == 16) {
    START_COPY("cg");
  } else {
    START_COPY("ca");
  }
#undef START_COPY
}

DEVICE void end_group_of_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

template <int groups_left>
DEVICE void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(groups_left) : "memory");
}

/// A warp's share of 16 lines of an operand at one step along k. As an A it is used whole; as a B
/// it is two operands of 8 lines, one in each half of the registers.
template <class Input>
struct Fragment {
  unsigned at[4];
};

template <>
struct Fragment<double> {
  double at[2];
};

template <class Real>
struct Fragment<Pair<Real>> {
  Pair<Real> at[2];
};

/// With integers, which leaves the unit for f64 to the products.
DEVICE double negated_if(bool is_wanted, double number) {
  using Bits = unsigned long long;
  return same_bits<double>(same_bits<Bits>(number) ^ Bits{is_wanted} << 63);
}

DEVICE float negated_if(bool is_wanted, float number) {
  return same_bits<float>(same_bits<unsigned>(number) ^ unsigned{is_wanted} << 31);
}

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

DEVICE float to_tf32(float number) {
  return same_bits<float>(to_tf32(same_bits<unsigned>(number)));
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

/// The real and the imaginary parts of 4 numbers along k are the 8 terms of a real product.
DEVICE void multiply(Pair<float> (&sums)[4], const Fragment<Pair<float>>& a,
                     const Fragment<Pair<float>>& b, Index half) {
  const auto bits = same_bits<unsigned, float>;
  const Fragment<float> parts_of_a{
      {bits(a.at[0].real), bits(a.at[1].real), bits(a.at[0].imaginary), bits(a.at[1].imaginary)}};
  const auto add = [&](float Pair<float>::*part, float by_reals, float by_imaginaries) {
    float parts[4] = {sums[0].*part, sums[1].*part, sums[2].*part, sums[3].*part};
    multiply(parts, parts_of_a, {{bits(by_reals), bits(by_imaginaries)}}, 0);
#pragma unroll
    for (int i = 0; i < 4; ++i) sums[i].*part = parts[i];
  };
  add(&Pair<float>::real, b.at[half].real, negated_if(true, b.at[half].imaginary));
  add(&Pair<float>::imaginary, b.at[half].imaginary, b.at[half].real);
}

/// `a` is of two rows, 8 apart; each has two sums.
DEVICE void multiply_doubles(double& s0, double& s1, double& s2, double& s3, double a0, double a1,
                             double b) {
#if CAPABILITY >= 90
  // There the older shape runs at half the rate.
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(s0), "+d"(s1), "+d"(s2), "+d"(s3)
      : "d"(a0), "d"(a1), "d"(b));
#else
  asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%4}, {%6}, {%0,%1};"
      "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%2,%3}, {%5}, {%6}, {%2,%3};"
      : "+&d"(s0), "+&d"(s1), "+d"(s2), "+d"(s3)
      : "d"(a0), "d"(a1), "d"(b));
#endif
}

DEVICE void multiply(double (&sums)[4], const Fragment<double>& a, const Fragment<double>& b,
                     Index half) {
  multiply_doubles(sums[0], sums[1], sums[2], sums[3], a.at[0], a.at[1], b.at[half]);
}

DEVICE void multiply(Pair<double> (&sums)[4], const Fragment<Pair<double>>& a,
                     const Fragment<Pair<double>>& b, Index half) {
  using Part = double Pair<double>::*;
  constexpr Part real = &Pair<double>::real;
  constexpr Part imaginary = &Pair<double>::imaginary;
  const auto add = [&](Part of_sums, Part of_a, double of_b) {
    multiply_doubles(sums[0].*of_sums, sums[1].*of_sums, sums[2].*of_sums, sums[3].*of_sums,
                     a.at[0].*of_a, a.at[1].*of_a, of_b);
  };
  add(real, real, b.at[half].real);
  add(imaginary, real, b.at[half].imaginary);
  add(real, imaginary, negated_if(true, b.at[half].imaginary));
  add(imaginary, imaginary, b.at[half].real);
}

}  // namespace cublas_lazy::builtin
