// The operands that a Trial starts with.
#include <cmath>
#include <numeric>

#include "loader/base/text.hpp"
#include "tests/agreement/trial.hpp"

namespace cublas_lazy::test {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

class OperandMaker {
 public:
  OperandMaker(const Routine& routine, const Case& values, const Parameter& parameter,
               std::mt19937& random)
      : routine_(routine), values_(values), parameter_(parameter), random_(random) {}

  Operand make() {
    const std::string& name = parameter_.name;
    const cudaDataType type = type_of(parameter_, values_);
    // A 64-bit index takes two elements.
    const size_t parts =
        name == "result" ? std::max<size_t>(parameter_.size / size_of(type), 1) : 1;
    Shape shape = shape_of(routine_, values_, name);
    shape.columns *= parts;
    const auto members =
        static_cast<size_t>(is_batched(routine_, parameter_) ? values_.at("batchcount") : 1);
    size_t step = routine_.has("stride" + name) ? static_cast<size_t>(values_.at("stride" + name))
                                                : shape.columns * shape.pitch + random_() % 2 * 3;
    size_t first = random_() % 4 == 0 ? parts : 0;
    // NVIDIA's batched GEMM needs its pointers aligned.
    if (parameter_.indirections == 2 && routine_.has("transa")) {
      step = (step + 7) / 8 * 8;
      first *= 8;
    }
    // Often none, so that memcheck sees a read past the end.
    const size_t guards_after = random_() % 2 * 3;
    Operand operand{type, shape, members, step, first, {}};
    operand.elements.assign(first + (members - 1) * step + shape.elements() + guards_after,
                            unused());
    for (size_t member = 0; member < members; ++member) fill(operand, member);
    return operand;
  }

 private:
  int value_or(const char* name, int otherwise) const {
    return routine_.has(name) ? values_.at(name) : otherwise;
  }

  Number unused() const {
    const bool is_whole = epsilon_of(type_of(parameter_, values_)) == 0;
    return parameter_.is_output || is_whole ? Number(guard_value, guard_value)
                                            : Number(not_a_number, not_a_number);
  }

  double uniform() { return static_cast<double>(random_()) * 0x1p-31 - 1; }
  Number number() { return {uniform(), uniform()}; }

  bool is_a() const { return contains(std::array{"a", "ap", "aarray"}, parameter_.name); }

  /// Whether it is the operand that `uplo` speaks of.
  bool is_triangle() const {
    if (!routine_.has("uplo") || parameter_.name == "ap") return false;
    const bool updates_c = routine_.has("k") && routine_.has("ldc");
    return updates_c ? parameter_.name == "c" : is_a();
  }

  bool is_used(const Shape& shape, size_t row, size_t column) const {
    const bool is_upper = value_or("uplo", 0) == 1;
    if (is_a() && (routine_.has("kl") || (routine_.has("k") && !routine_.has("ldc")))) {
      const int above = value_or("ku", is_upper ? value_or("k", 0) : 0);
      const auto meant = static_cast<int>(row + column) - above;
      return meant >= 0 && meant < value_or("m", static_cast<int>(shape.columns));
    }
    return !is_triangle() || (is_upper ? row <= column : row >= column);
  }

  /// Whether BLAS only writes it.
  bool is_overwritten() const {
    if (!parameter_.is_output || routine_.has("x1")) return false;
    if (routine_.has("beta")) return values_.at("beta") == 0 || routine_.is({"geam"});
    return routine_.is({"dgmm", "tpttr", "trttp", "getriBatched", "matinvBatched"}) ||
           (routine_.is({"trmm"}) && parameter_.name == "c");
  }

  Number small_element(size_t index) {
    const std::string& name = parameter_.name;
    const int value = values_.at(name);
    // The result of herkx must be Hermitian, and cuBLAS makes use of that on the diagonal.
    if (name == "alpha" && routine_.is({"herkx"})) return value;
    if (name == "alpha" || name == "beta")
      return std::abs(value) < 2 ? Number(value) : Number(0.3 * value, -0.7);
    if (name == "pivots" && !parameter_.is_output) {
      const auto order = static_cast<size_t>(values_.at("n"));
      return static_cast<double>(index % order + 1 + random_() % (order - index % order));
    }
    if (name == "pivots" || name == "info" || name == "infos" || name == "result")
      return guard_value;
    if (name == "param" && index == 0) return value;
    if (name == "d1" || name == "d2") return std::exp2(uniform() * 4);
    return number();
  }

  void fill(Operand& operand, size_t member) {
    const Shape& shape = operand.shape;
    const bool is_matrix_or_vector =
        parameter_.name.size() == 1 || ends_with(parameter_.name, "array") || is_a();
    const bool is_divisor = is_a() && routine_.solves();
    const double order = std::max(value_or("m", 1), value_or("n", 1));
    const double scale =
        is_divisor ? 0.4 / std::sqrt(std::min<double>(order, value_or("k", INT32_MAX) + 1.0)) : 1;
    const bool starts_as_nan = is_matrix_or_vector && is_overwritten();
    for (size_t column = 0; column < shape.columns; ++column) {
      for (size_t row = 0; row < shape.rows; ++row) {
        if (!is_used(shape, row, column)) continue;
        operand.at(member, row, column) = !is_matrix_or_vector ? small_element(column)
                                          : starts_as_nan      ? Number(not_a_number, not_a_number)
                                                               : scale * number();
      }
    }
    if (is_a() && (is_divisor || routine_.has("diag"))) set_diagonal(operand, member);
    if (is_a() && routine_.is({"getrfBatched", "matinvBatched"})) shuffle_rows(operand, member);
  }

  void set_diagonal(Operand& operand, size_t member) {
    const int order = routine_.has("side") ? values_.at(values_.at("side") == 0 ? "m" : "n")
                                           : std::min(values_.at("n"), value_or("m", INT32_MAX));
    for (size_t column = 0; column < static_cast<size_t>(order); ++column) {
      const Number large(std::copysign(2.5, uniform()) + uniform() / 2, uniform());
      operand.at(member, diagonal_place(routine_, values_, column), 0) =
          value_or("diag", 0) == 1 ? unused() : large;
    }
  }

  void shuffle_rows(Operand& operand, size_t member) {
    for (size_t row = 1; row < operand.shape.rows; ++row) {
      const size_t other = random_() % (row + 1);
      for (size_t column = 0; column < operand.shape.columns; ++column)
        std::swap(operand.at(member, row, column), operand.at(member, other, column));
    }
  }

  const Routine& routine_;
  const Case& values_;
  const Parameter& parameter_;
  std::mt19937& random_;
};

}  // namespace

Trial::Trial(const Routine& its_routine, Case its_values, std::mt19937& random)
    : routine(its_routine), values(std::move(its_values)) {
  for (const Parameter& parameter : routine.parameters) {
    const bool is_whole_number =
        parameter.indirections == 0 && (!parameter.type || parameter.type == CUDA_R_32I);
    if (!is_whole_number && values.at(parameter.name) != null)
      operands.emplace(parameter.name, OperandMaker(routine, values, parameter, random).make());
  }
  round();
}

}  // namespace cublas_lazy::test
