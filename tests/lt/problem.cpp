#include "tests/lt/problem.hpp"

#include <algorithm>
#include <sstream>

namespace cublas_lazy::test {
namespace {

using namespace lt::epilogue_bit;
using bench::is_complex;
using lt::PointerMode;

// Lt's pointer arrays and outer scales came with 12.9. Our own Lt has those of its headers' major.
constexpr bool has_newer_modes = CUBLAS_VER_MAJOR >= 12;

bool is_fp8(cudaDataType type) { return type == e4m3 || type == e5m2; }

/// Makes the operands of a problem whose modes are chosen.
class Filler {
 public:
  Filler(Problem& problem, std::mt19937& random, bool is_ragged, bool varies)
      : problem_(problem),
        types_(problem.types),
        random_(random),
        is_ragged_(is_ragged),
        varies_(varies) {}

  void fill() {
    fill_matrices();
    fill_scalars();
    fill_epilogue();
    if (is_fp8(types_.a)) fill_scales();
  }

 private:
  int below(int count) { return static_cast<int>(random_() % static_cast<unsigned>(count)); }
  bool sometimes(int one_in) { return varies_ && below(one_in) == 0; }

  Number small(cudaDataType type) {
    const bool is_whole = bench::is_int8(type) || type == CUDA_R_32I;
    const auto part = [&] { return (below(9) - 4) * (is_whole ? 1 : 0.5); };
    return type == bits ? below(2) : Number(part(), is_complex(type) ? part() : 0);
  }

  Operand& make(Role role, cudaDataType type, int rows, int columns, bool is_by_rows = false) {
    Operand& made = problem_.operands[role] = {type, rows, columns, is_by_rows, 0, 0, 0, {}};
    const int unit = type == bits ? 128 : is_ragged_ ? 1 : 16;
    const int length = std::max(is_by_rows ? columns : rows, 1);
    made.leading_dimension = ((length + unit - 1) / unit + (sometimes(2) ? 1 : 0)) * int64_t{unit};
    made.stride = made.leading_dimension * std::max(is_by_rows ? rows : columns, 1) +
                  (sometimes(2) ? unit : 0);
    made.offset = is_ragged_ && type != bits ? below(3) : 0;
    made.values.resize(static_cast<size_t>(made.offset + made.stride * problem_.batch_count));
    for (Number& value : made.values) value = small(type);
    return made;
  }

  void make_single(Role role, cudaDataType type, Number value) {
    problem_.operands[role] = {type, 1, 1, false, 0, 0, 0, {value}};
  }

  void make_factors(Role role, cudaDataType type, int count, bool has_stride) {
    Operand& factors = make(role, type, count, 1);
    if (!has_stride) factors.stride = 0;
    for (Number& value : factors.values) value = (1 + below(4)) * 0.125;
  }

  bool allows_row_order() const {
    return problem_.pointer_mode < PointerMode::vectors &&
           (problem_.epilogue == none || problem_.epilogue == relu || problem_.epilogue == gelu);
  }

  void fill_matrices() {
    const auto input = [&](Role role, cudaDataType type, cublasOperation_t operation, int rows,
                           int columns) {
      if (operation != CUBLAS_OP_N) std::swap(rows, columns);
      Operand& made = make(role, type, rows, columns,
                           (is_ragged_ || bench::element_size(type) > 1) && sometimes(4));
      if (sometimes(8)) made.stride = 0;
    };
    input(a, types_.a, problem_.transa, problem_.m, problem_.k);
    input(b, types_.b, problem_.transb, problem_.k, problem_.n);
    const bool is_by_rows = allows_row_order() && sometimes(3);
    make(d, types_.d, problem_.m, problem_.n, is_by_rows);
    if (problem_.is_in_place) return;
    Operand& made = make(c, types_.c, problem_.m, problem_.n, is_by_rows);
    if (sometimes(8)) made.leading_dimension = 0;
  }

  void fill_scalars() {
    const bool is_whole = types_.scale == CUDA_R_32I;
    const double imaginary = is_complex(types_.scale) ? 0.5 : 0;
    const PointerMode mode = problem_.pointer_mode;
    make_single(alpha, types_.scale, sometimes(12) ? 0 : Number(is_whole ? -3 : 0.125, imaginary));
    make_single(beta, types_.scale,
                sometimes(2)   ? 0
                : sometimes(3) ? 1
                               : Number(is_whole ? 2 : -0.5, imaginary));
    if (mode >= PointerMode::vectors)
      make_factors(alpha, types_.scale, problem_.m,
                   mode == PointerMode::alpha_vector_and_host_beta);
    if (mode == PointerMode::vectors) make_factors(beta, types_.scale, problem_.m, false);
    if (mode == PointerMode::alpha_vector_and_beta_0) problem_.operands[beta] = {};
  }

  void fill_epilogue() {
    if (problem_.has(lt::epilogue_bit::bias | bias_gradient | sums_of_a | sums_of_b)) {
      const cudaDataType with_fp8 = types_.c == CUDA_R_16F ? CUDA_R_16F : CUDA_R_16BF;
      const cudaDataType type = is_fp8(types_.a)        ? with_fp8
                                : types_.d == CUDA_R_8I ? CUDA_R_32F
                                                        : types_.d;
      Operand& made = make(Role::bias, type, problem_.has(sums_of_b) ? problem_.n : problem_.m, 1);
      if (problem_.has(lt::epilogue_bit::bias) && sometimes(2)) made.stride = 0;
    }
    if (!problem_.has(lt::epilogue_bit::aux)) return;
    const bool is_narrow = types_.d == e4m3 && types_.c == CUDA_R_16F && sometimes(2);
    make(Role::aux,
         problem_.has(relu | relu_gradient) ? bits
         : is_narrow                        ? e4m3
                                            : types_.c,
         problem_.m, problem_.n);
  }

  void fill_scales() {
    const auto perhaps = [&](Role role, double value) {
      if (!sometimes(3)) make_single(role, CUDA_R_32F, value);
    };
    perhaps(a_scale, 0.75);
    perhaps(b_scale, 3);
    if (problem_.has_outer_scales) {
      make_factors(a_scale, CUDA_R_32F, problem_.m, false);
      make_factors(b_scale, CUDA_R_32F, problem_.n, false);
    }
    if (sometimes(3)) make_single(c_scale, CUDA_R_32F, 1.5);
    if (!is_fp8(types_.d)) return;
    // Large enough for some results to saturate.
    perhaps(d_scale, sometimes(4) ? 160 : 2.5);
    perhaps(d_amax, 1000);
    if (!is_fp8(problem_.operands[Role::aux].type)) return;
    perhaps(aux_scale, 0.375);
    perhaps(aux_amax, 1000);
  }

  Problem& problem_;
  const LtTypes& types_;
  std::mt19937& random_;
  bool is_ragged_;
  bool varies_;
};

uint32_t random_epilogue(const LtTypes& types, std::mt19937& random) {
  constexpr uint32_t with_bias = lt::epilogue_bit::bias;
  constexpr uint32_t with_aux = lt::epilogue_bit::aux;
  std::vector<uint32_t> choices(4, none);
  if (is_complex(types.d) || types.d == CUDA_R_32I) return none;
  choices.insert(choices.end(), 3, with_bias);
  for (const uint32_t activation : {relu, gelu}) {
    for (const uint32_t more : {0U, with_bias, with_aux, with_bias | with_aux})
      choices.push_back(activation | more);
  }
  for (const uint32_t gradient : {relu_gradient | with_aux, gelu_gradient | with_aux}) {
    if (!is_fp8(types.d)) choices.insert(choices.end(), {gradient, gradient | bias_gradient});
  }
  if (bench::element_size(types.a) > 1) choices.insert(choices.end(), {sums_of_a, sums_of_b});
  return choices[random() % choices.size()];
}

}  // namespace

const std::vector<LtTypes>& all_lt_types() {
  constexpr auto f16 = CUDA_R_16F, bf16 = CUDA_R_16BF, f32 = CUDA_R_32F, f64 = CUDA_R_64F;
  constexpr auto c32 = CUDA_C_32F, c64 = CUDA_C_64F, i8 = CUDA_R_8I, i32 = CUDA_R_32I;
  constexpr auto in_f32 = CUBLAS_COMPUTE_32F;
  static const std::vector<LtTypes> all{
      {{in_f32, f32, f32, f32, f32, f32}, "f32"},
      {{CUBLAS_COMPUTE_32F_FAST_TF32, f32, f32, f32, f32, f32}, "tf32"},
      {{CUBLAS_COMPUTE_64F, f64, f64, f64, f64, f64}, "f64"},
      {{in_f32, c32, c32, c32, c32, c32}, "c32"},
      {{CUBLAS_COMPUTE_64F, c64, c64, c64, c64, c64}, "c64"},
      {{CUBLAS_COMPUTE_16F, f16, f16, f16, f16, f16}, "half"},
      {{in_f32, f32, f16, f16, f16, f16}, "f16"},
      {{in_f32, f32, f16, f16, f32, f32}, "f16_f32"},
      {{in_f32, f32, bf16, bf16, bf16, bf16}, "bf16"},
      {{in_f32, f32, bf16, bf16, f32, f32}, "bf16_f32"},
      {{CUBLAS_COMPUTE_32I, f32, i8, i8, i8, i8}, "i8"},
      {{CUBLAS_COMPUTE_32I, i32, i8, i8, i32, i32}, "i8_i32"},
      {{in_f32, f32, i8, i8, f32, f32}, "i8_f32"},
      {{in_f32, f32, e4m3, e4m3, bf16, bf16}, "e4m3_bf16"},
      {{in_f32, f32, e4m3, e5m2, f16, f16}, "e4m3_e5m2_f16"},
      {{in_f32, f32, e5m2, e4m3, f32, f32}, "e5m2_e4m3_f32"},
      {{in_f32, f32, e4m3, e4m3, f16, e4m3}, "e4m3"},
      {{in_f32, f32, e5m2, e4m3, bf16, e5m2}, "e5m2"}};
  return all;
}

const LtTypes& lt_types(const std::string& name) {
  const std::vector<LtTypes>& all = all_lt_types();
  return *std::find_if(all.begin(), all.end(),
                       [&](const LtTypes& types) { return types.name == name; });
}

size_t Operand::place(int batch, int row, int column) const {
  if (is_by_rows) std::swap(row, column);
  return static_cast<size_t>(offset + batch * stride + row + column * leading_dimension);
}

Number Operand::operated(int operation, int batch, int row, int column) const {
  if (operation == CUBLAS_OP_N) return at(batch, row, column);
  return operation == CUBLAS_OP_C ? std::conj(at(batch, column, row)) : at(batch, column, row);
}

double Operand::factor(int batch, int index) const {
  return values.empty() ? 1 : at(batch, values.size() > 1 ? index : 0).real();
}

Problem::Problem(const LtTypes& its_types, int rows, int columns, int depth, uint32_t its_epilogue)
    : types(its_types), m(rows), n(columns), k(depth), epilogue(its_epilogue) {
  std::mt19937 random(7);
  Filler(*this, random, false, false).fill();
}

Problem::Problem(const LtTypes& its_types, int side, std::mt19937& random)
    : types(its_types), epilogue(random_epilogue(its_types, random)) {
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  const bool is_ragged = one_in(3);
  const auto size = [&](int most) {
    const int any = 1 + static_cast<int>(random() % static_cast<unsigned>(most));
    return is_ragged ? any : (any + 15) / 16 * 16;
  };
  m = size(side);
  n = size(side);
  k = one_in(20) ? 0 : size(one_in(3) ? std::min(6 * side, 1024) : side);
  batch_count = one_in(3) ? 2 : 1;
  if (is_ragged || bench::element_size(types.a) > 1) {
    transa = static_cast<cublasOperation_t>(random() % 3);
    transb = static_cast<cublasOperation_t>(random() % 3);
  }
  const bool takes_vectors = types.scale == CUDA_R_32F || types.scale == CUDA_R_64F;
  pointer_mode =
      static_cast<PointerMode>(takes_vectors && one_in(4) ? 2 + random() % 3 : random() % 2);
  uses_pointer_arrays = has_newer_modes && epilogue == none && one_in(3);
  if (uses_pointer_arrays && pointer_mode >= PointerMode::vectors)
    pointer_mode = PointerMode::alpha_vector_and_host_beta;
  is_in_place = types.c == types.d && one_in(3);
  has_outer_scales =
      has_newer_modes && is_fp8(types.a) && batch_count == 1 && one_in(4) && !uses_pointer_arrays;
  accumulates_fast = is_fp8(types.a) && one_in(2);
  Filler(*this, random, is_ragged, true).fill();
}

std::string Problem::describe() const {
  std::ostringstream text;
  text << types.name << " " << m << "x" << n << "x" << k << " batch " << batch_count << " ops "
       << transa << transb << " epilogue " << epilogue << " pointer mode "
       << static_cast<int>(pointer_mode) << (uses_pointer_arrays ? " arrays" : "")
       << (is_in_place ? " in place" : "") << (has_outer_scales ? " outer" : "")
       << (accumulates_fast ? " fast" : "") << ";";
  for (size_t role = 0; role < roles; ++role) {
    const Operand& one = operands[role];
    if (one.values.size() == 1) text << " " << role << "=" << one.values[0].real();
    if (one.values.size() > 1)
      text << " " << role << (one.is_by_rows ? "r" : "c") << one.leading_dimension << "/"
           << one.stride << "+" << one.offset;
  }
  return text.str();
}

}  // namespace cublas_lazy::test
