// One operand of the portable GEMM, on its way through registers to shared memory. Its "lines" are
// the rows of op(A) or the columns of op(B).
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

/// In shared memory, complex numbers are planar. Interleaved, they would be loaded into registers
/// that have a bank conflict in every other product.
template <class Accumulator>
struct Planes {
  using Real = Accumulator;
  static constexpr int count = 1;
  DEVICE static Real& part(Accumulator& number, int /*plane*/) { return number; }
};

template <class Part>
struct Planes<Complex<Part>> {
  using Real = Part;
  static constexpr int count = 2;
  DEVICE static Real& part(Complex<Part>& number, int plane) {
    return plane == 0 ? number.real : number.imaginary;
  }
};

/// How neighbours lie in registers, while they are on their way from memory.
template <class Input, int length>
struct Held {
  using Numbers = Vector<Input, length>;
  DEVICE static Input number_of(Input held) { return held; }
  DEVICE static Input from(Input number) { return number; }
};

/// Each is whole, since taking a wider word apart would wait for its load.
template <int length>
struct Held<Complex<signed char>, length> {
  using Number = Complex<signed char>;
  struct Numbers {
    unsigned short at[length];
  };
  DEVICE static Number number_of(unsigned short held) { return bit_cast<Number>(held); }
  DEVICE static unsigned short from(Number number) { return bit_cast<unsigned short>(number); }
};

/// Brings slices of `side` lines by `depth` in, whichever way the operand lies in memory.
template <class Input, class Accumulator, int side, int depth, int threads>
class PortableOperand {
 public:
  static constexpr int pitch = side + 4;  ///< Avoids bank conflicts in a transposing store.
  using Real = typename Planes<Accumulator>::Real;
  static constexpr int planes = Planes<Accumulator>::count;
  using Slice = Real[planes][depth][pitch];

  DEVICE PortableOperand(const GemmMatrix& matrix, const Tile& tile, Index first_line, int lines,
                         bool is_e5m2)
      : is_e5m2_(is_e5m2),
        is_k_major_(matrix.is_k_major),
        is_conjugated_(matrix.is_conjugated),
        lines_(lines),
        leading_(matrix.leading_dimension) {
    const Index line = first_line + own_line();
    const Index k = tile.first_k + own_k();
    next_ = matrix_of<Input>(matrix, tile.batch) +
            (is_k_major_ ? line * leading_ + k : k * leading_ + line);
    is_inside_ = own_line() + (is_k_major_ ? line_of(passes - 1) + 1 : vector_length) <= lines;
    is_vectorised_ =
        is_inside_ && is_aligned<alignof(InputVector)>(next_, leading_ * Index{sizeof(Input)});
  }

  /// `k_left` counts from the start of this slice. What lies past it is zero. Lines past the edge
  /// may hold anything, since they reach no element that is written.
  DEVICE void fetch(int k_left) {
    if (is_vectorised_ && k_left >= depth) {
#pragma unroll
      for (int pass = 0; pass < passes; ++pass)
        held_[pass] = *reinterpret_cast<const InputVector*>(start_of(pass));
      ptx::compiler_fence();
    } else if (is_inside_ && k_left >= depth) {
#pragma unroll
      for (int i = 0; i < passes * vector_length; ++i)
        held_[i / vector_length].at[i % vector_length] =
            Holding::from(start_of(i / vector_length)[i % vector_length]);
      ptx::compiler_fence();
    } else if (own_line() < lines_) {
#pragma unroll
      for (int pass = 0; pass < passes; ++pass) {
        const int room = elements_inside(pass, k_left - own_k(), lines_ - own_line());
#pragma unroll
        for (int i = 0; i < vector_length; ++i)
          held_[pass].at[i] = Holding::from(i < room ? start_of(pass)[i] : Input{});
      }
    }
    next_ += is_k_major_ ? depth : depth * leading_;
  }

  /// Of the slice after the next.
  DEVICE void prefetch() const {
    const Index ahead = depth * (is_k_major_ ? 1 : leading_);
#pragma unroll
    for (int pass = 0; pass < passes; ++pass) {
      if (is_inside_) ptx::prefetch_to_l2(start_of(pass) + ahead);
    }
  }

  DEVICE void store(Slice& slice) const {
    // Each plane's vectors, one for each pass.
    Vector<Real, vector_length> vectors[planes * passes];
#pragma unroll
    for (int i = 0; i < planes * passes * vector_length; ++i) {
      const int vector = i / vector_length;
      Accumulator number =
          widened(Holding::number_of(held_[vector % passes].at[i % vector_length]));
      vectors[vector].at[i % vector_length] = Planes<Accumulator>::part(number, vector / passes);
    }
    Real* own = &slice[0][own_k()][own_line()];
    if (is_k_major_) {
#pragma unroll
      for (int i = 0; i < planes * passes * vector_length; ++i) {
        const int vector = i / vector_length;
        const int k = vector / passes * depth + k_of(vector % passes) + i % vector_length;
        own[k * pitch + line_of(vector % passes)] = vectors[vector].at[i % vector_length];
      }
    } else {
#pragma unroll
      for (Index vector = 0; vector < Index{planes} * passes; ++vector)
        *reinterpret_cast<Vector<Real, vector_length>*>(own + vector * slab * pitch) =
            vectors[vector];
      ptx::compiler_fence();
    }
  }

  /// Four neighbouring lines at one step along k.
  DEVICE static void read(const Slice& slice, int k, int line, Accumulator* four) {
#pragma unroll
    for (int plane = 0; plane < planes; ++plane) {
      const auto parts = *reinterpret_cast<const Vector<Real, 4>*>(&slice[plane][k][line]);
#pragma unroll
      for (int i = 0; i < 4; ++i) Planes<Accumulator>::part(four[i], plane) = parts.at[i];
    }
  }

 private:
  static constexpr int vector_length =
      minimum<int>(16 / sizeof(Accumulator), (side * depth) / threads);
  static constexpr int slab =
      threads * vector_length / side;  ///< How far along k one pass reaches.
  static constexpr int passes = depth / slab;
  static_assert(threads >= side && passes * slab == depth);
  using Holding = Held<Input, vector_length>;
  using InputVector = typename Holding::Numbers;

  // In a K-major operand, neighbouring threads read neighbouring vectors of one line, and a pass
  // may not reach every line.
  static constexpr int vectors_side_by_side = minimum(4, depth / vector_length);
  static constexpr int lines_in_a_pass = minimum(side, threads / vectors_side_by_side);
  static constexpr int passes_over_lines = side / lines_in_a_pass;
  DEVICE static constexpr int line_of(int pass) {
    return pass % passes_over_lines * lines_in_a_pass;
  }
  DEVICE static constexpr int k_of(int pass) {
    return pass / passes_over_lines * passes_over_lines * slab;
  }

  DEVICE Accumulator widened(Input number) const {
    if constexpr (__is_same(Input, Fp8)) {
      return to_float(number, is_e5m2_);
    } else {
      return conjugated_if(is_conjugated_, to_accumulator<Accumulator>(number));
    }
  }

  DEVICE int own_line() const {
    const int thread = thread_index();
    return is_k_major_ ? thread / vectors_side_by_side % lines_in_a_pass
                       : thread * vector_length % side;
  }
  DEVICE int own_k() const {
    const int thread = thread_index();
    const int vector = thread % vectors_side_by_side +
                       thread / (vectors_side_by_side * lines_in_a_pass) * vectors_side_by_side;
    return is_k_major_ ? vector * vector_length : thread * vector_length / side;
  }

  DEVICE const Input* start_of(int pass) const {
    const Index apart = (is_k_major_ ? lines_in_a_pass : slab) * leading_;
    const Index further = is_k_major_ ? 1 : leading_;
    return next_ + pass % passes_over_lines * apart + k_of(pass) * further;
  }

  /// How many elements of a pass's vector lie within the matrix. Not clamped to its length, or to
  /// 0.
  DEVICE int elements_inside(int pass, int k_room, int line_room) const {
    if (is_k_major_) return line_of(pass) < line_room ? k_room - k_of(pass) : 0;
    return pass * slab < k_room ? line_room : 0;
  }

  bool is_e5m2_;
  bool is_k_major_;
  bool is_conjugated_;
  int lines_;
  Index leading_;
  InputVector held_[passes]{};
  const Input* next_;
  bool is_inside_;
  bool is_vectorised_;
};

}  // namespace cublas_lazy::builtin
