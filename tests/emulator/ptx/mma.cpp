// The fragments are laid out as the PTX ISA gives them for each shape.
#include "tests/emulator/ptx/mma.hpp"

#include <cstring>
#include <numeric>
#include <tuple>

#include "tests/emulator/ptx/cvt.hpp"

namespace cublas_lazy::builtin::ptx {
namespace {

/// A warp is 8 groups of 4 lanes.
int group() { return thread_index() % 32 / 4; }
int lane_in_group() { return thread_index() % 4; }

template <class Operands>
Operands& exchange() {
  static_assert(sizeof(Operands) <= emulator::warp_exchange_bytes);
  return *static_cast<Operands*>(emulator::warp_exchange());
}

template <class Number, int depth>
struct Operands {
  Number a[16][depth];
  Number b[8][depth];

  /// A lane has two neighbouring columns of C, in two rows that lie 8 apart.
  void add_product_to(Number* c, int count = 4) const {
    emulator::sync_warp();
    for (int i = 0; i < count; ++i) {
      const Number* row = a[group() + i / 2 * 8];
      const Number* column = b[lane_in_group() * 2 + i % 2];
      c[i] = std::inner_product(row, row + depth, column, c[i]);
    }
  }
};

/// Each register holds `packed` neighbours along k, the first in its low bits.
template <int packed, class Number, class Decode>
void mma(Number (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1, Decode decode) {
  auto& operands = exchange<Operands<Number, 8 * packed>>();
  const auto unpack = [&](unsigned bits, Number* line, int half_of_k) {
    for (int i = 0; i < packed; ++i)
      line[(half_of_k * 4 + lane_in_group()) * packed + i] = decode(bits >> (i * 32 / packed));
  };
  for (int i = 0; i < 4; ++i) unpack(a[i], operands.a[group() + i % 2 * 8], i / 2);
  unpack(b0, operands.b[group()], 0);
  unpack(b1, operands.b[group()], 1);
  operands.add_product_to(c);
}

float as_float(unsigned bits) {
  float number = 0;
  std::memcpy(&number, &bits, sizeof number);
  return number;
}

float f16_in(const unsigned* registers, int index) {
  return f16_to_f32(static_cast<unsigned short>(registers[index / 2] >> (index % 2 * 16)));
}

}  // namespace

void load_matrices(unsigned (&to)[4], SharedAddress from, bool transposes) {
  auto& matrices = exchange<unsigned short[4][8][8]>();
  const int lane = thread_index() % 32;
  std::memcpy(matrices[lane / 8][lane % 8], emulator::shared_at(from, 16), 16);
  emulator::sync_warp();
  for (int i = 0; i < 4; ++i) {
    const auto element = [&](int column) -> unsigned {
      return transposes ? matrices[i][column][group()] : matrices[i][group()][column];
    };
    to[i] = element(2 * lane_in_group()) | element(2 * lane_in_group() + 1) << 16U;
  }
}

void quad_pair_mma(float* c, const unsigned* a, const unsigned* b, bool a_is_k_major,
                   bool b_is_k_major) {
  // Lanes 0 to 3 and 16 to 19 are the first pair. The later four have the later lines.
  const int later = thread_index() % 32 / 16 * 4;
  const int lane = lane_in_group();
  auto& operands = exchange<Operands<float, 4>[4]>()[group() % 4];
  for (int i = 0; i < 4; ++i) {
    (a_is_k_major ? operands.a[later + lane][i] : operands.a[later + i][lane]) = f16_in(a, i);
    (b_is_k_major ? operands.b[later + lane][i] : operands.b[later + i][lane]) = f16_in(b, i);
  }
  emulator::sync_warp();
  for (int i = 0; i < 8; ++i) {
    const float* row = operands.a[later + (lane & 1) + (i & 2)];
    c[i] = std::inner_product(row, row + 4, operands.b[(i & 4) + (lane & 2) + (i & 1)], c[i]);
  }
}

void mma_m16n8k8_f16(float* c, const unsigned* a, unsigned b) {
  auto& operands = exchange<Operands<float, 8>>();
  for (int i = 0; i < 4; ++i)
    operands.a[group() + i / 2 * 8][lane_in_group() * 2 + i % 2] = f16_in(a, i);
  for (int i = 0; i < 2; ++i) operands.b[group()][lane_in_group() * 2 + i] = f16_in(&b, i);
  operands.add_product_to(c);
}

void mma_m8n8k16_s8(unsigned* c, unsigned a, unsigned b) {
  auto& operands = exchange<Operands<unsigned, 16>>();
  for (int i = 0; i < 4; ++i) {
    const auto byte_of = [&](unsigned four) {
      return static_cast<unsigned>(int{static_cast<signed char>(four >> (i * 8))});
    };
    operands.a[group()][lane_in_group() * 4 + i] = byte_of(a);
    operands.b[group()][lane_in_group() * 4 + i] = byte_of(b);
  }
  operands.add_product_to(c, 2);
}

void mma_m16n8k16_f16(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  mma<2>(c, a, b0, b1, [](unsigned bits) { return f16_to_f32(static_cast<unsigned short>(bits)); });
}

void mma_m16n8k16_bf16(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  mma<2>(c, a, b0, b1, [](unsigned bits) { return as_float(bits << 16U); });
}

void mma_m16n8k8_tf32(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  mma<1>(c, a, b0, b1, [](unsigned bits) { return as_float(bits & ~0x1fffU); });
}

void mma_m16n8k32_s8(unsigned (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  mma<4>(c, a, b0, b1,
         [](unsigned bits) { return static_cast<unsigned>(int{static_cast<signed char>(bits)}); });
}

void mma_m16n8k4_f64(double& c0, double& c1, double& c2, double& c3, double a0, double a1,
                     double b) {
  auto& operands = exchange<Operands<double, 4>>();
  operands.a[group()][lane_in_group()] = a0;
  operands.a[group() + 8][lane_in_group()] = a1;
  operands.b[group()][lane_in_group()] = b;
  double c[4] = {c0, c1, c2, c3};
  operands.add_product_to(c);
  std::tie(c0, c1, c2, c3) = std::tie(c[0], c[1], c[2], c[3]);
}

}  // namespace cublas_lazy::builtin::ptx
