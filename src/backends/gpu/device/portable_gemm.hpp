// GEMM for every card.
#pragma once

#include "src/backends/gpu/device/epilogue/staged.hpp"
#include "src/backends/gpu/device/mainloop/portable.hpp"
#include "src/backends/gpu/device/scheduler/prefetch.hpp"

namespace cublas_lazy::builtin {

/// One by one. A vector store would dictate the accumulators' registers, and cause bank conflicts
/// with the fragments' registers in the mainloop.
template <class Real>
DEVICE void stage_one(Real& place, Real sum) {
  *static_cast<volatile Real*>(&place) = sum;
}

template <class Real>
DEVICE void stage_one(Complex<Real>& place, Complex<Real> sum) {
  stage_one(place.real, sum.real);
  stage_one(place.imaginary, sum.imaginary);
}

template <class Number>
DEVICE void stage_two(Number* place, Number first, Number second) {
  stage_one(place[0], first);
  stage_one(place[1], second);
}

/// Here single stores would have 8-way bank conflicts, so copies are stored as a vector.
DEVICE void stage_two(Complex<float>* place, Complex<float> first, Complex<float> second) {
  Vector<float, 4> vector{{first.real, first.imaginary, second.real, second.imaginary}};
#pragma unroll
  for (float& part : vector.at) ptx::move_to_new_register(part);
  *reinterpret_cast<Vector<float, 4>*>(place) = vector;
}

template <class Config, class Mainloop = PortableMainloop<Config>>
struct PortableGemm {
  using Accumulator = typename Config::Accumulator;
  using Rectangle = Staged<Accumulator, Config::tile_m, Mainloop::threads_across * 4,
                           Mainloop::A::pitch, Config::threads, Mainloop::groups>;

  union SharedStorage {
    typename Mainloop::Stage stages[Mainloop::stages];
    Accumulator staged[Mainloop::groups][Rectangle::columns][Rectangle::pitch];
  };

  KERNEL(Config::threads, Config::resident_blocks) void run(const GemmArguments arguments) {
    constexpr int subtile_m = Config::subtile_m;
    auto& shared = ptx::static_shared<SharedStorage, 16>();
    constexpr bool may_be_triangle = writes_triangles<typename Config::Input, Accumulator>;
    // As tile_grid_of counts them.
    const bool counts_only_triangle = may_be_triangle && Config::tile_m == Config::tile_n &&
                                      arguments.written != Written::all &&
                                      arguments.m == arguments.n;
    const Tile tile =
        tile_of_block(arguments, Config::tile_m, Config::tile_n, counts_only_triangle);
    prefetch_inputs(arguments, Config::threads);
    ptx::wait_for_prior_grid();
    if (may_be_triangle && is_skipped(arguments, tile)) return;
    typename Mainloop::Accumulators accumulators = {};
    if (has_product<Accumulator>(arguments))
      Mainloop::run(accumulators, arguments, tile, shared.stages);
    ptx::compiler_fence();
    const Scaling<Accumulator> scaling(arguments, typename Config::Input{});
    if (scaling.changes_nothing()) return;

#pragma unroll 1
    for (int pass = 0; pass < Config::subtile_n / 4; ++pass) {
      // Every thread stages four of its columns.
      ptx::sync_threads();
#pragma unroll
      for (int i = 0; i < subtile_m * Config::subtile_n; i += 2) {
        if (const int column = i / subtile_m; column / 4 == pass)
          stage_two(&shared.staged[Mainloop::group()][Mainloop::own_column(column % 4)]
                                  [Mainloop::own_row(i % subtile_m)],
                    accumulators[column][i % subtile_m], accumulators[column][i % subtile_m + 1]);
      }
      ptx::sync_threads();
      write_staged_or_masked<typename Config::Input>(
          arguments, tile, scaling,
          Rectangle{&shared.staged[0][0][0], 0, pass * Rectangle::columns});
    }
  }
};

}  // namespace cublas_lazy::builtin
