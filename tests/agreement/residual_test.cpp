// Solves and factorisations are backward stable, also where the result itself means little. Each
// batch has one member of each kind of matrix.
#include "loader/base/text.hpp"
#include "tests/agreement/dense.hpp"
#include "tests/agreement/fixture.hpp"

namespace cublas_lazy::test {
namespace {

enum Kind : size_t { plain, ill_conditioned, huge, tiny, zero_column, equal_rows, kinds };

class Residual : public EachRoutine {
 protected:
  /// On both sides of each size at which another kernel or algorithm takes over.
  std::vector<int> orders() const {
    std::vector<int> fitting;
    for (const int order : {1, 3, 4, 7, 16, 19, 32, 33, 65, 130, 290}) {
      if (order <= (routine.is({"matinvBatched"}) ? 32 : largest_side())) fitting.push_back(order);
    }
    return fitting;
  }

  static double epsilon(const Trial& trial) {
    return epsilon_of(
        trial.operands.at(trial.routine.has("ap")  ? "ap"
                          : trial.routine.has("a") ? "a"
                                                   : "aarray")
            .type);
  }

  double uniform() { return static_cast<double>(random()) * 0x1p-31 - 1; }

  Dense matrix_of(size_t kind, size_t rows, size_t columns, double epsilon) {
    // Their squares overflow, or vanish.
    const double extreme = epsilon < 1e-10 ? 1e200 : 1e25;
    const double scale = kind == huge ? extreme : kind == tiny ? 1 / extreme : 1;
    Dense matrix(rows, columns);
    for (size_t column = 0; column < columns; ++column) {
      for (size_t row = 0; row < rows; ++row) {
        Number& element = matrix(row, column) = scale * Number(uniform(), uniform());
        if (kind == ill_conditioned)
          element = 1.0 / static_cast<double>(row + column + 1) + element * epsilon * 100.0;
        if (kind == zero_column && column == columns / 2) element = 0;
        if (kind == equal_rows && row == rows - 1) element = matrix(0, column);
      }
    }
    return matrix;
  }

  /// With a matrix of each kind for A.
  Trial trial_of(const Routine& called, Case sizes) {
    sizes["batchcount"] = kinds;
    Trial trial(called, random_case(called, sizes, random), random);
    Operand& a = trial.operands.at("aarray");
    for (size_t kind = 0; kind < kinds; ++kind)
      matrix_of(kind, a.shape.rows, a.shape.columns, epsilon(trial)).store(a, kind);
    trial.round();
    return trial;
  }

  static Operands outputs_of(const Trial& trial) {
    Outcome outcome = trial.run(ours());
    EXPECT_EQ(outcome.status, 0) << trial.description();
    return std::move(outcome.outputs);
  }

  static void expect_small(const Trial& trial, size_t kind, double residual, double scale) {
    const double terms =
        std::max(trial.values.at("n"), trial.routine.has("m") ? trial.values.at("m") : 0);
    EXPECT_LE(residual, (8 + terms) * epsilon(trial) * scale)
        << trial.description() << ", kind " << kind;
  }

  static void expect_info(const Trial& trial, const Operands& outputs, size_t kind) {
    // Rounding decides whether equal rows leave an exact zero.
    if (kind == equal_rows) return;
    EXPECT_EQ(outputs.at("infos").at(0, 0, kind).real(),
              kind == zero_column ? trial.values.at("n") / 2 + 1 : 0)
        << trial.description() << ", kind " << kind;
  }

  static bool is_singular(size_t kind) { return kind == zero_column || kind == equal_rows; }

  /// Factors a matrix of each kind, gives the trial those, and gives the matrices.
  Operand factor_for(Trial& trial) {
    const std::string name = routine.name.substr(0, 7) + "getrfBatched";
    const auto all = routines_where([](const Routine& one) { return one.is({"getrfBatched"}); });
    const Routine& getrf = **std::find_if(all.begin(), all.end(),
                                          [&](const Routine* one) { return one->name == name; });
    const Trial factoring = trial_of(getrf, {{"n", trial.values.at("n")}});
    const Operands factors = outputs_of(factoring);
    for (size_t kind = 0; kind < kinds; ++kind)
      Dense(factors.at("aarray"), kind).store(trial.operands.at("aarray"), kind);
    Dense(factors.at("pivots"), 0).store(trial.operands.at("pivots"), 0);
    return factoring.operands.at("aarray");
  }

  void check_lu(int order) {
    const Trial trial = trial_of(routine, {{"n", order}});
    const Operands outputs = outputs_of(trial);
    for (size_t kind = 0; kind < kinds; ++kind) {
      Dense a(trial.operands.at("aarray"), kind);
      for (size_t row = 0; row < a.rows; ++row) {
        const double pivot = outputs.at("pivots").at(0, 0, kind * a.rows + row).real();
        ASSERT_TRUE(pivot > static_cast<double>(row) && pivot <= order) << trial.description();
        a.swap_rows(row, static_cast<size_t>(pivot) - 1);
      }
      const Dense factors(outputs.at("aarray"), kind);
      const Dense lower = factors.unit_lower_triangle();
      const Dense upper = factors.upper_triangle();
      EXPECT_LE(lower.largest(), 1 + 8 * epsilon(trial))
          << trial.description() << ", kind " << kind;
      expect_small(trial, kind, (a - lower * upper).largest(), upper.largest());
      expect_info(trial, outputs, kind);
    }
  }

  void check_lu_solve(int order) {
    Trial trial = trial_of(routine, {{"n", order}, {"nrhs", size_up_to(40)}});
    const Operand matrices = factor_for(trial);
    const Operands outputs = outputs_of(trial);
    for (size_t kind = 0; !is_singular(kind); ++kind) {
      const Dense a = Dense(matrices, kind).with_operation(trial.values.at("trans"));
      const Dense x(outputs.at("barray"), kind);
      expect_small(trial, kind, (a * x - Dense(trial.operands.at("barray"), kind)).largest(),
                   (a.moduli() * x.moduli()).largest());
    }
  }

  void check_inverse(int order) {
    Trial trial = trial_of(routine, {{"n", order}});
    const Operand matrices =
        routine.has("pivots") ? factor_for(trial) : trial.operands.at("aarray");
    const Operands outputs = outputs_of(trial);
    for (size_t kind = 0; kind < kinds; ++kind) {
      expect_info(trial, outputs, kind);
      if (is_singular(kind)) continue;
      const Dense a(matrices, kind);
      const Dense x(outputs.at("carray"), kind);
      const Dense identity = Dense::identity(a.rows);
      // No method makes both small.
      expect_small(
          trial, kind, std::min((a * x - identity).largest(), (x * a - identity).largest()),
          std::max((a.moduli() * x.moduli()).largest(), (x.moduli() * a.moduli()).largest()));
    }
  }

  void check_qr(int rows, int columns) {
    const Trial trial = trial_of(routine, {{"m", rows}, {"n", columns}});
    const Operands outputs = outputs_of(trial);
    for (size_t kind = 0; kind < kinds; ++kind) {
      const Dense factors(outputs.at("aarray"), kind);
      const Dense vectors = factors.unit_lower_triangle();
      Dense product = factors.upper_triangle();
      for (size_t step = std::min(factors.rows, factors.columns); step-- > 0;) {
        Dense vector(factors.rows, 1);
        for (size_t row = 0; row < vector.rows; ++row) vector(row, 0) = vectors(row, step);
        Dense tau(1, 1);
        tau(0, 0) = outputs.at("tauarray").at(kind, 0, step);
        product = product - vector * (tau * (vector.with_operation(CUBLAS_OP_C) * product));
      }
      const Dense a(trial.operands.at("aarray"), kind);
      expect_small(trial, kind, (a - product).largest(), 2 * a.largest());
    }
  }

  void check_least_squares(int order) {
    const Trial trial = trial_of(
        routine, {{"m", order + size_up_to(20) - 1}, {"n", order}, {"nrhs", size_up_to(9)}});
    const Operands outputs = outputs_of(trial);
    for (size_t kind = 0; kind < kinds; ++kind) {
      expect_info(trial, outputs, kind);
      if (is_singular(kind)) continue;
      const Dense a(trial.operands.at("aarray"), kind);
      const Dense b(trial.operands.at("carray"), kind);
      const Dense x = Dense(outputs.at("carray"), kind).top(a.columns);
      // What is left is orthogonal to the columns of A.
      const Dense adjoint = a.with_operation(CUBLAS_OP_C);
      expect_small(trial, kind, (adjoint * (a * x - b)).largest(),
                   2 * (adjoint.moduli() * (a.moduli() * x.moduli())).largest() +
                       (adjoint.moduli() * b.moduli()).largest());
    }
  }

  /// A triangle whose solutions grow to about 1e12, written into the trial in its own storage.
  Dense steep_triangle(Trial& trial, size_t order, size_t member) {
    const auto& values = trial.values;
    Operand& a = trial.operands.at(routine.has("ap") ? "ap" : routine.has("a") ? "a" : "aarray");
    const size_t band = routine.has("k") ? static_cast<size_t>(values.at("k")) : order;
    const bool is_upper = values.at("uplo") == 1;
    const double growth = std::pow(1e12, 1.0 / static_cast<double>(order));
    Dense triangle = Dense::identity(order);
    const auto for_each_element = [&](auto visit) {
      for (size_t index = 0; index < order * order; ++index) {
        const size_t row = index % order;
        const size_t column = index / order;
        const size_t distance = is_upper ? column - row : row - column;
        if (distance > band || (distance == 0 && values.at("diag") == 1)) continue;
        visit(a.at(member, diagonal_place(routine, values, column) + row - column, 0),
              triangle(row, column), distance);
      }
    };
    for_each_element([&](Number& stored, Number /*meant*/, size_t distance) {
      stored = 0.3 * Number(uniform(), uniform()) / static_cast<double>(order);
      if (distance < 2) stored += distance == 0 ? 1 : -growth;
    });
    trial.round();
    for_each_element([](Number stored, Number& meant, size_t /*distance*/) { meant = stored; });
    return triangle.with_operation(values.at("trans"));
  }

  void check_triangular_solve(int order) {
    const int side = static_cast<int>(random() % 2);
    const int others = size_up_to(50);
    const bool is_right = routine.has("side") && side == 1;
    const bool has_m = routine.has("m") && !is_right;
    Trial trial(routine,
                random_case(routine,
                            {{"side", side},
                             {"m", has_m ? order : others},
                             {"n", has_m ? others : order},
                             {"k", size_up_to(order)},
                             {"incx", 1},
                             {"alpha", 1},
                             {"batchcount", 1}},
                            random),
                random);
    const Dense a = steep_triangle(trial, static_cast<size_t>(order), 0);
    const char* name = routine.has("x") ? "x" : routine.has("b") ? "b" : "barray";
    const int as_columns = routine.has("x") || is_right ? CUBLAS_OP_T : CUBLAS_OP_N;
    const Dense left = is_right ? a.with_operation(CUBLAS_OP_T) : a;
    const Dense x = Dense(outputs_of(trial).at(name), 0).with_operation(as_columns);
    const Dense residual = left * x - Dense(trial.operands.at(name), 0).with_operation(as_columns);
    const Dense scale = left.moduli() * x.moduli();
    double worst = 0;
    for (size_t index = 0; index < x.rows * x.columns; ++index) {
      const double share = std::abs(residual(index, 0)) / scale(index, 0).real();
      if (!(share <= worst)) worst = share;
    }
    // Element by element, which a solve by inverted blocks would not meet.
    expect_small(trial, ill_conditioned, worst, 1);
  }
};

TEST_P(Residual, IsWithinItsBound) {
  for (const int order : orders()) {
    if (routine.has("uplo")) check_triangular_solve(order);
    if (routine.is({"getrfBatched"})) check_lu(order);
    if (routine.is({"getrsBatched"})) check_lu_solve(order);
    if (routine.is({"getriBatched", "matinvBatched"})) check_inverse(order);
    if (routine.is({"gelsBatched"})) check_least_squares(order);
    if (routine.is({"geqrfBatched"}))
      check_qr(order, random() % 2 == 0 ? size_up_to(order) : order + 2);
  }
}

bool is_plain_solver(const Routine& routine) {
  return routine.solves() && routine.has("handle") && !ends_with(routine.name, "_64");
}

INSTANTIATE_TEST_SUITE_P(All, Residual, testing::ValuesIn(routines_where(is_plain_solver)),
                         name_of_routine);

}  // namespace
}  // namespace cublas_lazy::test
