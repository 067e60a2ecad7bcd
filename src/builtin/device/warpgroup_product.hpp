// Hopper's wgmma, by which four warps add a product of two blocks in shared memory to their sums.
// Compiled with WGMMA, the instruction's shape and types, and with OWN_LINES, its second size.
#pragma once

#include "src/builtin/device/tensor_instructions.hpp"

namespace cublas_lazy::builtin {

/// Describes lines that the copy engine has laid down in boxes with its 128-byte shuffle.
template <bool runs_along_k>
DEVICE unsigned long long descriptor_of(SharedAddress start, int step) {
  constexpr unsigned long long between_boxes = Index{box_lines} * box_line_bytes;
  constexpr unsigned long long between_eights = Index{8} * box_line_bytes;
  constexpr unsigned long long shuffles_128_bytes = 1ULL << 62;
  constexpr int step_bytes = runs_along_k ? 32 : 16 * box_line_bytes;
  // An address in a cluster also names the block, above the bits that are kept here.
  const unsigned place = (start & 0x3ffff) / 16 + step * step_bytes / 16;
  return shuffles_128_bytes | between_eights / 16 << 32 | between_boxes / 16 << 16 | place;
}

DEVICE void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
DEVICE void end_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int groups_left>
DEVICE void wait_for_products() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(groups_left) : "memory");
}

#define PLACES_64                                         \
  "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15" \
  ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define PLACES_128                                                   \
  PLACES_64                                                          \
  ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47" \
  ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define PLACES_192                                                   \
  PLACES_128                                                         \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define PLACES_256                                                               \
  PLACES_192                                                                     \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"

#define FOUR(as, i) as(sums[i]), as(sums[(i) + 1]), as(sums[(i) + 2]), as(sums[(i) + 3])
#define SIXTEEN(as, i) FOUR(as, i), FOUR(as, (i) + 4), FOUR(as, (i) + 8), FOUR(as, (i) + 12)
#define SUMS_64(as) SIXTEEN(as, 0), SIXTEEN(as, 16)
#define SUMS_128(as) SUMS_64(as), SIXTEEN(as, 32), SIXTEEN(as, 48)
#define SUMS_192(as) SUMS_128(as), SIXTEEN(as, 64), SIXTEEN(as, 80)
#define SUMS_256(as) SUMS_192(as), SIXTEEN(as, 96), SIXTEEN(as, 112)

#define JOIN(a, b) a##b
#define JOINED(a, b) JOIN(a, b)
#define PLACES JOINED(PLACES_, OWN_LINES)
#define SUMS(as) JOINED(SUMS_, OWN_LINES)(as)
#define START_PRODUCT(as, options)                                                     \
  asm volatile(                                                                        \
      "wgmma.mma_async.sync.aligned." WGMMA " {" PLACES "}, %[x], %[y], 1" options ";" \
      : SUMS(as)                                                                       \
      : [x] "l"(x), [y] "l"(y), [turns_x] "n"(int{!x_along_k}), [turns_y] "n"(int{!y_along_k}))

/// Adds 64 lines of x by OWN_LINES lines of y, over 32 bytes along k.
template <class Input, bool x_along_k, bool y_along_k, class Sum>
DEVICE void start_product(Sum (&sums)[OWN_LINES / 2], unsigned long long x, unsigned long long y) {
  static_assert(sizeof(Input) == 2 || (x_along_k && y_along_k),
                "only 16-bit numbers can be turned");
  if constexpr (sizeof(Input) == 1) {
    START_PRODUCT("+r", "");
  } else if constexpr (sizeof(Input) == 2) {
    START_PRODUCT("+f", ", 1, 1, %[turns_x], %[turns_y]");
  } else {
    START_PRODUCT("+f", ", 1, 1");
  }
}

/// A thread's share of x, for when that comes from registers.
struct Factors {
  float at[4];
};

/// For TF32. The factors must stay as they are until the product is done.
template <class Sum>
DEVICE void start_product(Sum (&sums)[OWN_LINES / 2], const Factors& x, unsigned long long y) {
  const auto bits = same_bits<unsigned, float>;
  asm volatile("wgmma.mma_async.sync.aligned." WGMMA " {" PLACES
               "}, {%[x0], %[x1], %[x2], %[x3]}, %[y], 1, 1, 1;"
               : SUMS("+f")
               : [x0] "r"(bits(x.at[0])), [x1] "r"(bits(x.at[1])), [x2] "r"(bits(x.at[2])),
                 [x3] "r"(bits(x.at[3])), [y] "l"(y));
}

/// Has the factors ready before the fence that begins a product.
DEVICE void hand_over(Factors& x) {
  asm volatile("" : "+f"(x.at[0]), "+f"(x.at[1]), "+f"(x.at[2]), "+f"(x.at[3]));
}

/// Keeps the compiler from using the sums before the wait for them.
template <class Sum>
DEVICE void take_over(Sum (&sums)[OWN_LINES / 2]) {
  if constexpr (__is_same(Sum, float)) {
    asm volatile("" : SUMS("+f"));
  } else {
    asm volatile("" : SUMS("+r"));
  }
}

}  // namespace cublas_lazy::builtin
