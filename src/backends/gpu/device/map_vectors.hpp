// axpy, scal, copy, swap and the rotations.
#pragma once

#include "src/backends/gpu/device/common/matrix.hpp"
#include "src/blas/ops/rotations.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct MapVectors {
  using Stored = typename Config::Input;
  using Number = typename Config::Accumulator;
  static constexpr int threads = vector_threads;

  /// The units are chunks or single elements, and those from `first` to `end` are mapped.
  template <class Unit>
  DEVICE static void map(const VectorMap& problem, const VectorFormula<Number>& formula,
                         Index first, Index end) {
    const VectorMap::Kind kind = problem.kind;
    constexpr int in_a_block = threads * chunks_in_flight;
    first += ptx::block_index() * in_a_block + thread_index();
    const auto room = static_cast<int>(minimum<Index>(end - first, in_a_block));
    if (first >= end) return;
    const Index x_step = problem.x.row_step;
    const Index y_step = problem.y.row_step;
    auto* x = reinterpret_cast<Unit*>(address_of<Stored>(problem.x, 0, 0)) + first * x_step;
    auto* y = reinterpret_cast<Unit*>(address_of<Stored>(problem.y, 0, 0)) + first * y_step;
    Unit of_x[chunks_in_flight] = {};
    Unit of_y[chunks_in_flight] = {};
#pragma unroll
    for (int i = 0; i < chunks_in_flight; ++i) {
      if (i * threads < room && reads_x(kind)) of_x[i] = x[x_step * i * threads];
      if (i * threads < room && reads_y(kind)) of_y[i] = y[y_step * i * threads];
    }
#pragma unroll
    for (int i = 0; i < chunks_in_flight; ++i) {
      if (i * threads >= room) continue;
      if (only_moves(kind)) {
        const Unit held = of_x[i];
        of_x[i] = of_y[i];
        of_y[i] = held;
      } else {
        apply(kind, formula, of_x[i], of_y[i]);
      }
      if (writes_x(kind)) x[x_step * i * threads] = of_x[i];
      y[y_step * i * threads] = of_y[i];
    }
  }

  template <class Unit>
  DEVICE static void apply(VectorMap::Kind kind, const VectorFormula<Number>& formula, Unit& x,
                           Unit& y) {
    constexpr int length = __is_same(Unit, Stored) ? 1 : chunk_bytes / sizeof(Stored);
    auto of_x = bit_cast<Vector<Stored, length>>(x);
    auto of_y = bit_cast<Vector<Stored, length>>(y);
    const auto apply_as = [&](VectorMap::Kind known) {
#pragma unroll
      for (int i = 0; i < length; ++i) {
        auto one = to_accumulator<Number>(of_x.at[i]);
        auto other = to_accumulator<Number>(of_y.at[i]);
        formula.apply(known, one, other);
        if (writes_x(known)) store(of_x.at[i], one);
        store(of_y.at[i], other);
      }
    };
    if (kind == VectorMap::add) {
      apply_as(VectorMap::add);
    } else if (kind == VectorMap::scale) {
      apply_as(VectorMap::scale);
    } else {
      apply_as(VectorMap::rotate);
    }
    x = bit_cast<Unit>(of_x);
    y = bit_cast<Unit>(of_y);
  }

  KERNEL(threads, 3) void run(const VectorMap problem) {
    constexpr int length = chunk_bytes / sizeof(Stored);
    if (reads_x(problem.kind)) prefetch_chunks<Stored>(problem.x);
    if (reads_y(problem.kind)) prefetch_chunks<Stored>(problem.y);
    prefetch(problem.scalars[0]);
    prefetch(problem.scalars[1]);
    ptx::wait_for_prior_grid();
    const VectorFormula<Number> formula(
        problem, [](const Scalar& scalar) { return value_of<Number, Stored>(scalar); });
    if (formula.changes_nothing(problem.kind)) return;
    const Index chunks =
        is_chunked(problem.x) && is_chunked(problem.y) ? problem.y.rows / length : 0;
    map<RawChunk>(problem, formula, 0, chunks);
    map<Stored>(problem, formula, chunks * length, problem.y.rows);
  }
};

/// rotg and rotmg, for operands on the device.
template <class Config>
struct MakeRotation {
  using Stored = typename Config::Input;
  using Real = typename Config::Accumulator;

  DEVICE static Real load(const void* memory, int index) {
    return to_accumulator<Real>(static_cast<const Stored*>(memory)[index]);
  }

  DEVICE static void store(void* memory, int index, Real value) {
    builtin::store(static_cast<Stored*>(memory)[index], value);
  }

  KERNEL(1, 1) void run(const RotationSetup setup) {
    RotationMaker<Real, MakeRotation>::make(setup);
  }
};

}  // namespace cublas_lazy::builtin
