#include "tests/routines/shapes.hpp"

#include <algorithm>

#include "loader/base/text.hpp"

namespace cublas_lazy::test {
namespace {

struct Extent {
  int rows;
  int columns;
};

int value_or(const Case& values, const std::string& name, int otherwise) {
  const auto found = values.find(name);
  return found != values.end() ? found->second : otherwise;
}

Extent stored(const Case& values, const char* operation, int rows, int columns) {
  return value_or(values, operation, 0) == 0 ? Extent{rows, columns} : Extent{columns, rows};
}

int order_of(const Case& values) { return values.at(value_or(values, "side", 1) == 0 ? "m" : "n"); }

Extent extent_of_matrix(const Routine& routine, const Case& values, char letter) {
  const int n = values.at("n");
  const int m = routine.has("m") ? values.at("m") : n;
  const int k = value_or(values, "k", 0);
  const bool has_k = routine.has("k");
  if (letter != 'a' && routine.has("nrhs")) return {m, values.at("nrhs")};
  if (letter == 'c') return {m, n};
  if (routine.has("transa")) {
    return letter == 'a' ? stored(values, "transa", m, has_k ? k : n)
                         : stored(values, "transb", has_k ? k : m, n);
  }
  if (has_k) return routine.has("ldc") ? stored(values, "trans", n, k) : Extent{k + 1, n};
  if (routine.has("kl")) return {values.at("kl") + values.at("ku") + 1, n};
  if (letter == 'a' && routine.has("side") && routine.has("uplo"))
    return {order_of(values), order_of(values)};
  return {m, n};
}

int length_of_vector(const Routine& routine, const Case& values, char letter) {
  if (routine.has("side")) return order_of(values);
  if (!routine.has("m")) return values.at("n");
  const bool runs_down = (letter == 'y') == (value_or(values, "trans", 1) == 0);
  return values.at(runs_down ? "m" : "n");
}

Shape shape(int rows, int columns, int pitch) {
  const auto at_least_one = [](int size) { return static_cast<size_t>(std::max(size, 1)); };
  return {at_least_one(rows), at_least_one(columns), at_least_one(std::abs(pitch))};
}

}  // namespace

Shape shape_of(const Routine& routine, const Case& values, const std::string& operand) {
  const std::string letter = operand.substr(0, 1);
  const int batch = value_or(values, "batchcount", 1);
  if (operand == "ap") return shape(1, order_of(values) * (order_of(values) + 1) / 2, 1);
  if (operand == "tauarray") return shape(1, std::min(values.at("m"), values.at("n")), 1);
  if (operand == "pivots") return shape(1, values.at("n") * batch, 1);
  if (operand == "infos") return shape(1, batch, 1);
  if (operand == "param") return shape(1, 5, 1);
  if (operand != letter && operand != letter + "array") return shape(1, 1, 1);
  if (letter == "x" || letter == "y")
    return shape(1, length_of_vector(routine, values, letter[0]), values.at("inc" + letter));
  const Extent extent = extent_of_matrix(routine, values, letter[0]);
  return shape(extent.rows, extent.columns, values.at("ld" + letter));
}

bool is_batched(const Routine& routine, const Parameter& operand) {
  return operand.indirections == 2 || routine.has("stride" + operand.name);
}

void fit_strides(const Routine& routine, Case& values, int padding) {
  for (const Parameter& parameter : routine.parameters) {
    const std::string& name = parameter.name;
    if (starts_with(name, "ld")) {
      values[name] = std::max(extent_of_matrix(routine, values, name.back()).rows, 1) + padding;
    } else if (starts_with(name, "stride")) {
      const Shape member = shape_of(routine, values, name.substr(name.size() - 1));
      values[name] = static_cast<int>(member.columns * member.pitch) + padding;
    }
  }
}

size_t diagonal_place(const Routine& routine, const Case& values, size_t column) {
  const bool is_upper = value_or(values, "uplo", 0) == 1;
  if (routine.has("ap")) {
    const auto order = static_cast<size_t>(order_of(values));
    return is_upper ? column * (column + 3) / 2 : column * (2 * order - column + 1) / 2;
  }
  const size_t start = column * static_cast<size_t>(values.at("lda"));
  const bool is_band = routine.has("k") && !routine.has("ldc");
  return start + (!is_band ? column : is_upper ? static_cast<size_t>(values.at("k")) : 0);
}

}  // namespace cublas_lazy::test
