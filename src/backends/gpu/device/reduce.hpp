// dot, nrm2, asum, iamax and iamin. The order of the sums follows from the length alone, so every
// run gives the same bits, whatever the stride and the alignment.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"
#include "src/backends/gpu/device/common/matrix.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct Reduce {
  using Stored = typename Config::Input;
  using Number = typename Config::Accumulator;
  static constexpr int threads = vector_threads;
  static constexpr int length = chunk_bytes / sizeof(Stored);
  static constexpr int apart = threads * length;

  using Chunks = RawChunk[chunks_in_flight];

  /// `room` elements from `first` exist. What lies past them is given as 0.
  DEVICE static void fetch(Chunks& chunks, const Matrix& vector, Index first, int room) {
    const Stored* start = address_of<Stored>(vector, 0, 0) + first * vector.row_step;
    if (is_chunked(vector) && room >= (chunks_in_flight - 1) * apart + length) {
#pragma unroll
      for (Index i = 0; i < chunks_in_flight; ++i)
        chunks[i] = *reinterpret_cast<const RawChunk*>(start + i * apart);
      return ptx::compiler_fence();
    }
#pragma unroll
    for (int i = 0; i < chunks_in_flight; ++i) {
      Vector<Stored, length> elements{};
#pragma unroll
      for (int j = 0; j < length; ++j) {
        if (i * apart + j < room) elements.at[j] = start[(i * apart + j) * vector.row_step];
      }
      chunks[i] = bit_cast<RawChunk>(elements);
    }
  }

  DEVICE static Partial reduce_elements(const Reduction& problem) {
    constexpr int in_a_block = chunks_in_flight * apart;
    Partial own{};
#pragma unroll 1
    for (Index first = ptx::block_index() * in_a_block + Index{thread_index()} * length;
         first < problem.x.rows; first += ptx::block_count() * in_a_block) {
      const auto room = static_cast<int>(minimum<Index>(problem.x.rows - first, in_a_block));
      Chunks x;
      Chunks y = {};
      fetch(x, problem.x, first, room);
      if (problem.kind == Reduction::dot) fetch(y, problem.y, first, room);
      const auto take_in = [&](Reduction::Kind kind) {
#pragma unroll
        for (int i = 0; i < chunks_in_flight * length; ++i) {
          const int place = i / length * apart + i % length;
          if (gives_index(kind) && place >= room) continue;
          const auto number_in = [&](const Chunks& chunks) {
            return to_accumulator<Number>(
                bit_cast<Vector<Stored, length>>(chunks[i / length]).at[i % length]);
          };
          accumulate(kind, own,
                     conjugated_if(kind == Reduction::dot && problem.x.is_conjugated, number_in(x)),
                     number_in(y), first + place);
        }
      };
      switch (problem.kind) {
        case Reduction::dot: take_in(Reduction::dot); break;
        case Reduction::norm: take_in(Reduction::norm); break;
        case Reduction::sum_of_magnitudes: take_in(Reduction::sum_of_magnitudes); break;
        case Reduction::greatest: take_in(Reduction::greatest); break;
        case Reduction::least: take_in(Reduction::least); break;
      }
    }
    return own;
  }

  DEVICE static void finish(const Reduction& problem, const Partial& total) {
    using Real = RealOf<Number>;
    finish_reduction(problem, total, [&](int part, double value) {
      if constexpr (sizeof(Stored) == 2) {
        if (problem.result_type != Type::f32)
          return store(*static_cast<Stored*>(problem.result), static_cast<float>(value));
      }
      static_cast<Real*>(problem.result)[part] = static_cast<Real>(value);
    });
  }

  /// Every lane of a group of `width` gets it.
  DEVICE static Partial reduced_across(int width, Reduction::Kind kind, Partial own) {
#pragma unroll 1
    for (int bits = width / 2; bits > 0; bits /= 2)
      own = reduced(kind, own, shuffle_xor(own, bits));
    return own;
  }

  KERNEL(threads, sizeof(Stored) == 2 ? 2 : 4) void run(const ReductionArguments arguments) {
    auto& partials = ptx::static_shared<Partial[threads / 32]>();
    const Reduction& problem = arguments.problem;
    const int thread = thread_index();
    if (arguments.partial_count == 0) {
      prefetch_chunks<Stored>(problem.x);
      prefetch_chunks<Stored>(problem.y);
    }
    ptx::wait_for_prior_grid();
    Partial own{};
    if (arguments.partial_count == 0) own = reduce_elements(problem);
#pragma unroll 1
    for (int i = thread; i < arguments.partial_count; i += threads)
      own = reduced(problem.kind, own, arguments.partials[i]);
    own = reduced_across(32, problem.kind, own);
    if (thread % 32 == 0) partials[thread / 32] = own;
    ptx::sync_threads();
    if (thread >= 32) return;
    own = reduced_across(threads / 32, problem.kind, partials[thread % (threads / 32)]);
    if (thread != 0) return;
    if (ptx::block_count() == 1) {
      finish(problem, own);
    } else {
      arguments.partials[ptx::block_index()] = own;
    }
  }
};

}  // namespace cublas_lazy::builtin
