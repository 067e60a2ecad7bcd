// Hopper's wgmma, by which a warpgroup adds the product of a (64 by k) and b (k by n) to its
// accumulators in the background. k is 32 bytes, and n is twice a thread's count of accumulators.
#pragma once

#include "src/backends/gpu/device/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

/// Says where an operand lies in shared memory, and how it is swizzled.
using MatrixDescriptor = unsigned long long;

/// The host writes other formats of fp8 into the PTX where they are needed.
enum class WgmmaType { f16, bf16, tf32, s8, fp8 };

DEVICE void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
DEVICE void wgmma_commit_group() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int groups_left>
DEVICE void wgmma_wait_group() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(groups_left) : "memory");
}

#define REGISTERS_64                                      \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15" \
  ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define REGISTERS_128                                                \
  REGISTERS_64                                                       \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47" \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define REGISTERS_160 \
  REGISTERS_128 ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79"
#define REGISTERS_192 \
  REGISTERS_160 ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define REGISTERS_256                                                            \
  REGISTERS_192                                                                  \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

#define FOUR(as, i) as(c[i]), as(c[(i) + 1]), as(c[(i) + 2]), as(c[(i) + 3])
#define SIXTEEN(as, i) FOUR(as, i), FOUR(as, (i) + 4), FOUR(as, (i) + 8), FOUR(as, (i) + 12)
#define OUTPUTS_64(as) SIXTEEN(as, 0), SIXTEEN(as, 16)
#define OUTPUTS_128(as) OUTPUTS_64(as), SIXTEEN(as, 32), SIXTEEN(as, 48)
#define OUTPUTS_160(as) OUTPUTS_128(as), SIXTEEN(as, 64)
#define OUTPUTS_192(as) OUTPUTS_160(as), SIXTEEN(as, 80)
#define OUTPUTS_256(as) OUTPUTS_192(as), SIXTEEN(as, 96), SIXTEEN(as, 112)

// Inline assembly takes only literal text, so each n needs a statement of its own.
#define FOR_OWN_N(statement, ...)                                  \
  static_assert((count % 32 == 0 && count <= 128) || count == 80); \
  if constexpr (count == 32) statement(64, __VA_ARGS__);           \
  if constexpr (count == 64) statement(128, __VA_ARGS__);          \
  if constexpr (count == 80) statement(160, __VA_ARGS__);          \
  if constexpr (count == 96) statement(192, __VA_ARGS__);          \
  if constexpr (count == 128) statement(256, __VA_ARGS__)

#define WGMMA(n, as, k_and_types, operands, ...)                                                \
  asm volatile(                                                                                 \
      "{.reg .pred adds; setp.ne.b32 adds, %[adds], 0;"                                         \
      "wgmma.mma_async.sync.aligned.m64n" #n k_and_types " {" REGISTERS_##n "}, " operands ";}" \
      : OUTPUTS_##n(as)                                                                         \
      : [adds] "r"(int{adds}), __VA_ARGS__)

#define FROM_SHARED(as, k_and_types, options)                                           \
  FOR_OWN_N(WGMMA, as, k_and_types, "%[a], %[b], adds" options, [a] "l"(a), [b] "l"(b), \
            [transposes_a] "n"(int{!a_is_k_major}), [transposes_b] "n"(int{!b_is_k_major}))

#define REGISTER_FENCE(n, as) asm volatile("" : OUTPUTS_##n(as))

/// Unless it `adds`, it overwrites the accumulators.
template <WgmmaType type, bool a_is_k_major, bool b_is_k_major, class Accumulator, int count>
DEVICE void wgmma(Accumulator (&c)[count], MatrixDescriptor a, MatrixDescriptor b, bool adds) {
  static_assert(type == WgmmaType::f16 || type == WgmmaType::bf16 || (a_is_k_major && b_is_k_major),
                "wgmma transposes only 16-bit numbers");
  if constexpr (type == WgmmaType::s8) {
    FROM_SHARED("+r", "k32.s32.s8.s8", "");
  } else if constexpr (type == WgmmaType::fp8) {
    FROM_SHARED("+f", "k32.f32.e4m3.e4m3", ", 1, 1");
  } else if constexpr (type == WgmmaType::f16) {
    FROM_SHARED("+f", "k16.f32.f16.f16", ", 1, 1, %[transposes_a], %[transposes_b]");
  } else if constexpr (type == WgmmaType::bf16) {
    FROM_SHARED("+f", "k16.f32.bf16.bf16", ", 1, 1, %[transposes_a], %[transposes_b]");
  } else {
    FROM_SHARED("+f", "k8.f32.tf32.tf32", ", 1, 1");
  }
}

/// A thread's share of a, for when that comes from registers.
struct Tf32Fragment {
  float at[4];
};

/// The fragment must stay as it is until the product is done.
template <int count>
DEVICE void wgmma(float (&c)[count], const Tf32Fragment& a, MatrixDescriptor b, bool adds) {
  const auto bits = [&](int i) { return __builtin_bit_cast(unsigned, a.at[i]); };
  FOR_OWN_N(WGMMA, "+f", "k8.f32.tf32.tf32", "{%[a0], %[a1], %[a2], %[a3]}, %[b], adds, 1, 1",
            [a0] "r"(bits(0)), [a1] "r"(bits(1)), [a2] "r"(bits(2)), [a3] "r"(bits(3)), [b] "l"(b));
}

/// Keeps the compiler from moving the registers' writes below a wgmma_fence, or their reads above a
/// wgmma_wait_group.
DEVICE void register_fence(Tf32Fragment& a) {
  asm volatile("" : "+f"(a.at[0]), "+f"(a.at[1]), "+f"(a.at[2]), "+f"(a.at[3]));
}

template <class Accumulator, int count>
DEVICE void register_fence(Accumulator (&c)[count]) {
  if constexpr (__is_same(Accumulator, float)) {
    FOR_OWN_N(REGISTER_FENCE, "+f");
  } else {
    FOR_OWN_N(REGISTER_FENCE, "+r");
  }
}

/// Frees a register until it is next written. Zeroing it would take an instruction.
DEVICE void leave_undefined(float& number) { asm volatile("" : "=f"(number)); }
DEVICE void leave_undefined(unsigned& number) { asm volatile("" : "=r"(number)); }

}  // namespace cublas_lazy::builtin::ptx
