// Householder QR, in shared memory if the matrix fits. In each step the first warp of a team makes
// the reflector, and then each group of its threads reflects a column.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"
#include "src/backends/gpu/device/common/matrix.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct FactorQr {
  using Number = typename Config::Input;
  using Real = RealOf<Number>;
  static constexpr int threads = vector_threads;
  static constexpr int in_flight = 4;

  /// By `width` lanes. Leaves the vector in the column, with its leading 1.
  DEVICE static Reflector<Number> make_reflector(Number* column, int length, int lane, int width) {
    Real largest = 0;
#pragma unroll 2
    for (int row = lane; row < length; row += width)
      largest = maximum(largest, sum_of_parts(column[row]));
    const Rescaling<Real> rescaling(sum_across(width, largest));
    Real squares = 0;
#pragma unroll 2
    for (int row = lane + 1; row < length; row += width)
      squares += squared_modulus(rescaling.there * column[row]);
    const Reflector<Number> reflector(column[0], sum_across(width, squares), rescaling);
    ptx::sync_warp();
#pragma unroll 1
    for (int row = lane; row < length; row += width)
      column[row] = row == 0 ? from_real<Number>(1) : reflector.normalised(column[row]);
    return reflector;
  }

  DEVICE static void reflect(Number* column, const Number* vector, int length, Number tau, int lane,
                             int width) {
    Number dot{};
#pragma unroll in_flight
    for (int row = lane; row < length; row += width)
      dot = plus_product(dot, conjugated_if(true, vector[row]), column[row]);
    const Number factor = -(conjugated_if(true, tau) * sum_across(width, dot));
#pragma unroll 1
    for (int first = lane; first < length; first += in_flight * width) {
      Number elements[in_flight] = {};
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        if (const int row = first + i * width; row < length)
          elements[i] = plus_product(column[row], vector[row], factor);
      }
#pragma unroll
      for (int i = 0; i < in_flight; ++i) {
        if (const int row = first + i * width; row < length) column[row] = elements[i];
      }
    }
  }

  /// `column_at` counts on from the columns of a to those of b.
  template <class ColumnAt>
  DEVICE static void factor(const QrArguments& arguments, Index batch, bool exists, Number& tau,
                            ColumnAt column_at) {
    const QrFactorisation& problem = arguments.problem;
    const auto rows = static_cast<int>(problem.a.rows);
    const auto columns = static_cast<int>(problem.a.columns + problem.b.columns);
    const int own = thread_index() & (arguments.team - 1);
    const int groups = arguments.team / arguments.group;
    const int own_group = own / arguments.group;
    int first_zero = 0;
#pragma unroll 1
    for (int step = 0; step < minimum<Index>(rows, problem.a.columns); ++step) {
      Number* vector = column_at(step) + step;
      Number diagonal{};
      if (own < 32) {
        const auto reflector =
            make_reflector(vector, rows - step, own, minimum(arguments.team, 32));
        diagonal = reflector.diagonal;
        if (own == 0) tau = reflector.tau;
      }
      ptx::sync_threads();
      const Number own_tau = tau;
#pragma unroll 1
      for (int first = step + 1; first < columns; first += groups) {
        const int column = first + own_group;
        const int length = column < columns && !equals(own_tau, 0) ? rows - step : 0;
        reflect(column_at(minimum(column, columns - 1)) + step, vector, length, own_tau,
                own & (arguments.group - 1), arguments.group);
      }
      ptx::sync_threads();
      if (own != 0) continue;
      *vector = diagonal;
      if (first_zero == 0 && equals(diagonal, 0)) first_zero = step + 1;
      if (exists && problem.taus.data != nullptr)
        *address_of<Number>(problem.taus, batch, step) = own_tau;
    }
    if (own == 0 && exists && problem.infos != nullptr) problem.infos[batch] = first_zero;
  }

  KERNEL(threads, 3) void run(const QrArguments arguments) {
    const QrFactorisation& problem = arguments.problem;
    const int teams = threads / arguments.team;
    const int team = thread_index() / arguments.team;
    const Index batch = minimum(ptx::block_index() * teams + team, problem.batch_count - 1);
    const bool exists = batch == ptx::block_index() * teams + team;
    const auto of_a = static_cast<int>(problem.a.columns);
    auto* a = address_of<Number>(problem.a, batch, 0);
    auto* b = address_of<Number>(problem.b, batch, 0);
    const Index a_step = problem.a.column_step;
    const Index b_step = problem.b.column_step;
    const auto in_memory = [=](int column) {
      return ptx::in_global_memory(column < of_a ? a + column * a_step
                                                 : b + (column - of_a) * b_step);
    };
    auto* taus = reinterpret_cast<Number*>(ptx::dynamic_shared<128>());
    if (arguments.pitch == 0) return factor(arguments, batch, exists, taus[team], in_memory);

    const auto rows = static_cast<unsigned>(problem.a.rows);
    const auto columns = static_cast<unsigned>(problem.a.columns + problem.b.columns);
    Number* copy = taus + teams + team * static_cast<int>(columns) * arguments.pitch;
    const auto in_copy = [&](int column) { return copy + column * arguments.pitch; };
    const auto for_each_element = [&](auto visit) {
#pragma unroll 4
      for (unsigned i = thread_index() & (arguments.team - 1); i < rows * columns;
           i += arguments.team) {
        const auto column = static_cast<int>(i / rows);
        visit(in_memory(column) + i % rows, in_copy(column) + i % rows);
      }
    };
    for_each_element([](const Number* original, Number* copied) { *copied = *original; });
    ptx::sync_threads();
    factor(arguments, batch, exists, taus[team], in_copy);
    ptx::sync_threads();
    if (exists)
      for_each_element([](Number* original, const Number* copied) { *original = *copied; });
  }
};

}  // namespace cublas_lazy::builtin
