#include "tools/bench/gemm_shapes.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "loader/base/text.hpp"
#include "src/blas/lt/attributes.hpp"

namespace cublas_lazy::bench {
namespace {

constexpr Shape standard_shapes[] = {
    {"square", 64, 64, 64},
    {"square", 128, 128, 128},
    {"square", 256, 256, 256},
    {"square", 512, 512, 512},
    {"square", 1024, 1024, 1024},
    {"square", 2048, 2048, 2048},
    {"square", 4096, 4096, 4096},
    {"square", 8192, 8192, 8192},
    // Projections and feed-forward layers of models 768 and 4096 wide; n counts tokens.
    {"training", 2304, 8192, 768},
    {"training", 768, 8192, 3072},
    {"training", 768, 3072, 8192},
    {"training", 11008, 2048, 4096},
    {"training", 4096, 2048, 11008},
    {"decoding", 4096, 1, 4096},
    {"decoding", 12288, 8, 4096},
    {"decoding", 4096, 16, 11008},
    {"decoding", 32000, 32, 4096},
    {"decoding", 14336, 48, 4096},
    {"decoding", 2048, 4, 2048},
    {"decoding", 4096, 128, 4096},
    {"decoding", 16, 11008, 4096},
    {"long_k", 32, 32, 262144},
    {"long_k", 128, 128, 65536},
    {"long_k", 512, 512, 32768},
    {"long_k", 1024, 64, 16384},
    {"odd", 33, 65, 17},
    {"odd", 127, 127, 127},
    {"odd", 511, 513, 515},
    {"odd", 1023, 1025, 1027},
    {"odd", 4095, 4097, 4093},
    {"odd", 50257, 255, 769},
    {"odd", 3001, 7, 2999},
    {"batch", 3, 3, 3, 100000},
    {"batch", 8, 8, 8, 16384},
    {"batch", 16, 16, 16, 8192},
    {"batch", 4, 2, 512, 4096},
    {"batch", 32, 32, 32, 4096},
    {"batch", 128, 128, 128, 256},
    {"batch", 1024, 1024, 64, 32},
    {"batch", 64, 1024, 1024, 32},
    {"batch", 2048, 1, 128, 64},
    {"batch", 77, 77, 63, 96},
    {"batch", 512, 512, 512, 4}};

constexpr Shape lt_shapes[] = {{"square", 1024, 1024, 1024},  {"square", 4096, 4096, 4096},
                               {"square", 8192, 8192, 8192},  {"training", 3072, 8192, 768},
                               {"training", 768, 8192, 3072}, {"training", 11008, 2048, 4096},
                               {"decoding", 12288, 8, 4096},  {"decoding", 4096, 16, 11008},
                               {"decoding", 14336, 48, 4096}, {"decoding", 4096, 128, 4096}};

/// Its tensor cores keep fewer bits of a sum.
const Precision fp8{"fp8", {e4m3, CUDA_R_16BF, CUDA_R_32F, f32_sums}, 0x1p-16, 0, brain};

constexpr auto compute_32f_emulated = static_cast<cublasComputeType_t>(78);
const Precision emulated{
    "f32_emulated", {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, compute_32f_emulated}, single, 0, 0};

const Precision* precision_named(std::string_view name) {
  return std::find_if(std::begin(precisions), std::end(precisions),
                      [&](const Precision& precision) { return precision.name == name; });
}

std::vector<const Precision*> timed_types(bool has_rare_types) {
  const std::string_view common[] = {"f32", "tf32",         "f16", "bf16", "f64",
                                     "c32", "complex_tf32", "c64", "int8"};
  const std::string_view rare[] = {"int8_to_f32", "complex_int8"};
  std::vector<const Precision*> types;
  for (const Precision& precision : precisions) {
    if (contains(common, precision.name) || (has_rare_types && contains(rare, precision.name)))
      types.push_back(&precision);
  }
  return types;
}

/// As many as take about a millisecond.
double most_terms(const Types& types) {
  const bool is_fast = types.input == CUDA_R_16F || types.input == CUDA_R_16BF ||
                       types.compute == CUBLAS_COMPUTE_32I ||
                       types.compute == CUBLAS_COMPUTE_32F_FAST_TF32;
  if (is_fast)
    return (is_complex(types.input) ? 2e11 : 4e11) / static_cast<double>(element_size(types.input));
  return is_complex(types.input) ? 6e9 : 2.5e10;
}

/// Spread evenly over its logarithm.
int random_size(std::mt19937& random, double least, double most, int multiple) {
  const double exponent = std::uniform_real_distribution(std::log(least), std::log(most))(random);
  const auto size = static_cast<int>(std::exp(exponent));
  const int unit = size < multiple ? (size < 8 ? 1 : std::min(multiple, 8)) : multiple;
  return size / unit * unit;
}

Shape small_shape(std::mt19937& random, const Types& /*types*/) {
  const int step = random() % 3 == 0 ? 8 : 1;
  // The largest are the hardest to keep ahead of cuBLAS.
  const double least = random() % 3 == 0 ? 1 : 72;
  const auto size = [&] { return random_size(random, least, 129, step); };
  return {"small", size(), size(), size()};
}

Shape general_shape(std::mt19937& random, const Types& types, int step) {
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  const auto bytes = static_cast<double>(element_size(types.input));
  const auto size = [&](double least, double most) {
    return random_size(random, least, most, step);
  };
  const bool is_batch = one_in(4);
  const double least = one_in(4) ? 1 : !is_batch && one_in(3) ? 256 : 16;
  const auto side = [&] { return size(least == 16 && one_in(5) ? 1 : least, 16384); };
  for (;;) {
    const Shape shape{"random", side(), side(), size(least, one_in(4) ? 262144 : 8192),
                      is_batch ? random_size(random, 2, 8192, 1) : 1};
    const double m = shape.m, n = shape.n, k = shape.k;
    const double footprint = (m * k + k * n) * bytes + m * n * std::max(bytes, 4.0);
    if (m * n * k * shape.count <= most_terms(types) && footprint * shape.count <= 5e8)
      return shape;
  }
}

Shape random_shape(std::mt19937& random, const Types& types) {
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  const auto bytes = static_cast<double>(element_size(types.input));
  const int step = one_in(4) ? 1 : one_in(2) ? 16 : 64;
  const auto size = [&](double least, double most) {
    return random_size(random, least, most, step);
  };
  if (one_in(12)) return small_shape(random, types);
  if (one_in(7))
    return {"random", size(1, 40), size(1, 40), size(2, 100), random_size(random, 16, 16384, 1)};
  if (one_in(10))
    return {"random", size(1, 9), size(1, 9), size(16, 2048), random_size(random, 16, 2048, 1) * 2};
  if (one_in(5)) {
    Shape shape{"random", size(64, 16384), one_in(2) ? 1 : size(2, 128), size(64, 16384)};
    if (one_in(4)) std::swap(shape.m, shape.n);
    if (bytes * shape.m * shape.n * shape.k <= 3e10 &&
        bytes * std::max(shape.m, shape.n) * shape.k <= 5e8)
      return shape;
  }
  return general_shape(random, types, step);
}

cublasOperation_t operation(bool transposes) { return transposes ? CUBLAS_OP_T : CUBLAS_OP_N; }

/// cuBLAS takes bytes on its tensor cores in one layout only.
TimedGemm in_layout(const Shape& shape, const Precision* precision, unsigned layout) {
  if (is_int8(precision->types.input)) layout = 2;
  return {shape, precision, operation(layout / 2 == 1), operation(layout % 2 == 1)};
}

std::vector<TimedGemm> drawn(Shape (*draw)(std::mt19937&, const Types&), int for_each_type,
                             unsigned seed) {
  std::mt19937 random(seed);
  std::vector<TimedGemm> gemms;
  for (const Precision* precision : timed_types(true)) {
    for (int index = 0; index < for_each_type; ++index) {
      const Shape shape = draw(random, precision->types);
      gemms.push_back(in_layout(shape, precision, static_cast<unsigned>(random() % 4)));
    }
  }
  return gemms;
}

}  // namespace

std::string Shape::name() const {
  const auto text = [](int number) { return std::to_string(number); };
  return concat(family, "/", text(m), "x", text(n), "x", text(k),
                count > 1 ? "x" + text(count) : "");
}

std::string TimedGemm::name() const {
  const auto letter = [](cublasOperation_t op) { return op == CUBLAS_OP_N ? "n" : "t"; };
  const auto with = [&](uint32_t bit, const char* word) {
    return (epilogue & bit) != 0 ? word : "";
  };
  using namespace lt::epilogue_bit;
  return concat(precision->name, with(bias, "+bias"), with(relu, "+relu"), with(gelu, "+gelu"),
                with(aux, "+aux"), accumulates_fast ? "+fast" : "", "/", shape.name(), "/",
                letter(op_a), letter(op_b));
}

double TimedGemm::operations() const {
  return (is_complex(precision->types.input) ? 8.0 : 2.0) * shape.m * shape.n * shape.k *
         shape.count;
}

double TimedGemm::bytes() const {
  const double m = shape.m, n = shape.n, k = shape.k;
  const auto size = [](cudaDataType type) { return static_cast<double>(element_size(type)); };
  return ((m + n) * k * size(precision->types.input) + m * n * size(precision->types.output)) *
         shape.count;
}

std::vector<TimedGemm> special_gemms() {
  using namespace lt::epilogue_bit;
  std::vector<TimedGemm> gemms;
  // As a linear layer has them.
  const auto add = [&](const Precision* precision, uint32_t epilogue, bool accumulates_fast) {
    for (const Shape& shape : lt_shapes)
      gemms.push_back({shape, precision, CUBLAS_OP_T, CUBLAS_OP_N, epilogue, accumulates_fast});
  };
  for (const char* type : {"bf16", "tf32"}) {
    for (const uint32_t activation : std::array<uint32_t, 4>{0, relu, gelu, gelu | aux})
      add(precision_named(type), bias | activation, false);
  }
  for (const bool accumulates_fast : {false, true}) add(&fp8, none, accumulates_fast);
  add(&emulated, 0, false);
  return gemms;
}

std::vector<TimedGemm> standard_gemms() {
  std::vector<TimedGemm> gemms;
  for (const Precision* precision : timed_types(false)) {
    for (const Shape& shape : standard_shapes) {
      for (unsigned layout = 0; layout < (is_int8(precision->types.input) ? 1 : 4); ++layout)
        gemms.push_back(in_layout(shape, precision, layout));
    }
  }
  return gemms;
}

std::vector<TimedGemm> random_gemms(int for_each_type, unsigned seed) {
  return drawn(random_shape, for_each_type, seed);
}

std::vector<TimedGemm> small_gemms(int for_each_type, unsigned seed) {
  return drawn(small_shape, for_each_type, seed);
}

}  // namespace cublas_lazy::bench
