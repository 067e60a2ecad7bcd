#include "tests/lt/reference.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace cublas_lazy::test {
namespace {

namespace bit = lt::epilogue_bit;

struct Format {
  double precision;  ///< Half of the last place, relative to the number.
  double least_step;
  double least = -HUGE_VAL;
  double greatest = HUGE_VAL;
};

Format format_of(cudaDataType type) {
  if (type == e4m3) return {0x1p-4, 0x1p-9, -448, 448};
  if (type == e5m2) return {0x1p-3, 0x1p-16, -57344, 57344};
  if (type == CUDA_R_8I) return {0, 1, -128, 127};
  if (type == CUDA_R_16F) return {0x1p-11, 0x1p-24};
  if (type == CUDA_R_16BF) return {0x1p-8, 0};
  if (type == CUDA_R_32I || type == bits) return {0, 0};
  return {type == CUDA_R_64F || type == CUDA_C_64F ? 0x1p-53 : 0x1p-24, 0};
}

constexpr double root_of_2_over_pi = 0.7978845608028654;
constexpr double cubic = 0.044715;

double tanh_in_gelu(double x) { return std::tanh(root_of_2_over_pi * (x + cubic * x * x * x)); }

}  // namespace

Reference::Reference(const Problem& problem, bool is_for_nvidia)
    : problem_(problem), operands_(problem.operands) {
  const bool is_double = format_of(problem.types.d).precision == 0x1p-53;
  precision_ = is_double ? 0x1p-51 : 0x1p-22;
  gelu_precision_ = !is_for_nvidia ? 4 * precision_ : is_double ? 0x1p-26 : 0x1p-11;
  if (is_for_nvidia) precision_ = std::max(precision_, 2 * format_of(problem.types.c).precision);
  rounding_of_sums_ =
      is_for_nvidia && problem.types.d == CUDA_R_8I && problem.epilogue != bit::none ? 0.5 : 0;
  for (size_t role = 0; role < roles; ++role) {
    for (const Number value : operands_[role].values)
      expected_[role].push_back({role >= d_amax ? 0 : value, 0});
  }

  for (int batch = 0; batch < problem.batch_count; ++batch) {
    for (int row = 0; row < problem.m; ++row) expect_row(batch, row);
    if (problem.has(bit::sums_of_a | bit::sums_of_b))
      sum_input(problem.has(bit::sums_of_a) ? a : b, batch);
  }
}

void Reference::expect_row(int batch, int row) {
  Inexact sum{};
  for (int column = 0; column < problem_.n; ++column) {
    const Inexact result = activated(before_activation(batch, row, column), batch, row, column);
    sum = {sum.value + result.value,
           sum.error + result.error + 4 * precision_ * std::abs(result.value) + rounding_of_sums_};
    expect_scaled(d, operands_[d].place(batch, row, column), result, d_scale, d_amax);
  }
  if (problem_.has(bit::bias_gradient)) expect(bias, operands_[bias].place(batch, row), sum);
}

Reference::Inexact Reference::before_activation(int batch, int row, int column) const {
  Number sum;
  for (int k = 0; k < problem_.k; ++k) {
    sum += operands_[a].operated(problem_.transa, batch, row, k) *
           operands_[b].operated(problem_.transb, batch, k, column);
  }
  const auto scalar = [&](const Operand& given) {
    return given.values.size() > 1 ? given.at(batch, row)
           : given.values.empty()  ? 0
                                   : given.values[0];
  };
  const std::array<Number, 3> terms{
      scalar(operands_[alpha]) * operands_[a_scale].factor(batch, row) *
          operands_[b_scale].factor(batch, column) * sum,
      scalar(operands_[beta]) * operands_[c_scale].factor(0, 0) *
          operands_[problem_.is_in_place ? d : c].at(batch, row, column),
      problem_.has(bit::bias) ? operands_[bias].at(batch, row) : 0};
  Inexact total{0, rounding_of_sums_};
  for (const Number term : terms)
    total = {total.value + term, total.error + precision_ * std::abs(term)};
  // Rounding to int8 saturates.
  if (rounding_of_sums_ != 0) total.error += std::max(std::abs(terms[0] + terms[1]) - 127, 0.0);
  return total;
}

Reference::Inexact Reference::activated(Inexact input, int batch, int row, int column) {
  const double x = input.value.real();
  const bool has_aux = problem_.has(bit::aux);
  const size_t place = operands_[aux].place(batch, row, column);
  if (problem_.has(bit::relu)) {
    const bool is_in_doubt = x != 0 ? std::abs(x) <= input.error : rounding_of_sums_ != 0;
    if (has_aux) expected_[aux][place] = {x >= 0 ? 1 : 0, is_in_doubt ? 1.0 : 0.0};
    return {std::max(x, 0.0), input.error};
  }
  if (problem_.has(bit::gelu)) {
    if (has_aux) expect_scaled(aux, place, input, aux_scale, aux_amax);
    return {x / 2 * (1 + tanh_in_gelu(x)), 1.2 * input.error + gelu_precision_ * std::abs(x)};
  }
  if (!problem_.has(bit::relu_gradient | bit::gelu_gradient)) return input;
  const double z = operands_[aux].values[place].real();
  if (problem_.has(bit::relu_gradient)) return {x * z, input.error * z};
  const double t = tanh_in_gelu(z);
  const double slope =
      (1 + t) / 2 + z / 2 * (1 - t * t) * root_of_2_over_pi * (1 + 3 * cubic * z * z);
  return {x * slope, 1.2 * input.error + 8 * gelu_precision_ * std::abs(x)};
}

void Reference::expect(Role role, size_t place, Inexact number) {
  const Format format = format_of(operands_[role].type);
  number.value.real(std::clamp(number.value.real(), format.least, format.greatest));
  number.error +=
      std::max(format.precision * (std::abs(number.value) + number.error), format.least_step / 2);
  expected_[role][place] = number;
}

void Reference::expect_scaled(Role role, size_t place, Inexact number, Role scale, Role amax) {
  for (Inexact& greatest : expected_[amax]) {
    greatest = {std::max(greatest.value.real(), std::abs(number.value)),
                std::max(greatest.error, number.error + precision_ * std::abs(number.value))};
  }
  const double factor = operands_[scale].factor(0, 0);
  if (factor != 1) number.error += precision_ * std::abs(number.value);
  expect(role, place, {number.value * factor, number.error * factor});
}

void Reference::sum_input(Role input, int batch) {
  for (int line = 0; line < operands_[bias].rows; ++line) {
    Number sum;
    for (int k = 0; k < problem_.k; ++k) {
      sum += input == a ? operands_[a].operated(problem_.transa, batch, line, k)
                        : operands_[b].operated(problem_.transb, batch, k, line);
    }
    expect(bias, operands_[bias].place(batch, line), {sum, 0});
  }
}

std::string Reference::first_fault_in(const Contents& found) const {
  for (size_t role = 0; role < roles; ++role) {
    for (size_t place = 0; place < expected_[role].size(); ++place) {
      const auto [value, error] = expected_[role][place];
      if (std::abs(found[role][place] - value) <= error) continue;
      std::ostringstream text;
      text.precision(10);
      text << "operand " << role << " has " << found[role][place] << " at " << place << ", and not "
           << value << " within " << error;
      return text.str();
    }
  }
  return {};
}

}  // namespace cublas_lazy::test
