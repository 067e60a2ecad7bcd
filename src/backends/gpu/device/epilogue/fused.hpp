// Lt's epilogue, as ops/epilogue.hpp describes it, on sums that lie in shared memory.
//
// A warp takes a patch of 4 vectors down by 16 columns. A lane keeps its rows, and so their bias,
// and takes two of the columns. All lanes stay in step, for the shuffles.
#pragma once

#include "src/backends/gpu/device/common/lanes.hpp"
#include "src/backends/gpu/device/epilogue/fused_types.hpp"
#include "src/backends/gpu/device/epilogue/scaling.hpp"
#include "src/backends/gpu/device/ptx/approximate.hpp"

namespace cublas_lazy::builtin {

DEVICE float fast_logistic(float x) { return ptx::rcp(1 + ptx::ex2(-1.442695041F * x)); }
DEVICE double fast_logistic(double x) { return logistic(x); }

/// A rectangle of D, and its sums. Where groups of threads shared k out, there is a rectangle of
/// sums for each.
template <class Accumulator>
struct StagedSums {
  const Accumulator* first;
  int pitch;
  int partials;
  int partial_step;
  Index batch;
  Index row;
  Index column;
  int rows;
  int columns;
  int columns_in_a_sum;  ///< Of those that make up a bias gradient.
};

template <class Input, class Accumulator>
class FusedPatch {
  using Types = FusedTypes<Input, Accumulator>;
  using Real = typename Types::Real;
  static constexpr int length = fused_vector_bytes / sizeof(Real);
  using Numbers = Vector<Real, length>;
  using OfC = StoredVector<typename Types::OfC, Real, length>;
  using OfD = StoredVector<typename Types::OfD, Real, length>;
  using Activations = Gelu<Real, fast_logistic>;
  static constexpr int lanes_down = 4;
  static constexpr int lanes_across = 32 / lanes_down;
  static_assert(2 * lanes_across == patch_columns);
  static constexpr bool has_scales = __is_same(Input, Fp8);

 public:
  static constexpr int height = lanes_down * length;

  DEVICE FusedPatch(const GemmArguments& arguments, const StagedSums<Accumulator>& sums, int row,
                    int column)
      : epilogue_(arguments.epilogue),
        d_matrix_(arguments.c),
        sums_(sums),
        row_(row + thread_index() % lanes_down * length),
        column_(column + thread_index() % 32 / lanes_down),
        columns_(row_ < sums.rows ? sums.columns : 0),
        count_(how_.is_vectorised ? OfC::whole : minimum(sums.rows - row_, length)) {
    const GemmMatrix& d = arguments.c;
    c_ = cursor_in(epilogue_.c, bits_of(how_.c_type), d.is_pointer_array);
    d_ = cursor_in({d.data, d.leading_dimension, d.batch_stride}, bits_of(how_.d_type),
                   d.is_pointer_array);
    aux_ = cursor_in(epilogue_.aux, uses_mask(activation()) ? 1 : bits_of(how_.aux_type), false);
  }

  DEVICE void write(Real alpha, Real beta) {
    load_for_rows(alpha, beta);
    const bool reads_c = beta != 0;
    // All loads come first, as none could pass a store.
    Inputs inputs = fetch(0, reads_c);
    const Inputs later = fetch(1, reads_c);
#pragma unroll 1
    for (int turn = 0; turn < 2; ++turn, inputs = later) finish(turn, inputs, reads_c);
    if (how_.has_bias_gradient) write_row_sums();
    if (how_.has_amax) {
      raise_amax(epilogue_.d_amax, d_amax_);
      if (how_.has_aux) raise_amax(epilogue_.aux_amax, aux_amax_);
    }
  }

 private:
  /// The lane's two vectors in a matrix.
  struct Cursor {
    DEVICE char* at(int turn) const { return first + turn * step; }
    char* first;
    Index step;
  };

  /// What one turn reads.
  struct Inputs {
    OfC c;
    OfC aux;
    unsigned mask = 0;
  };

  DEVICE Activation activation() const { return static_cast<Activation>(how_.activation); }
  DEVICE static Type type(unsigned number) { return static_cast<Type>(number); }
  DEVICE static Index bits_of(unsigned number) { return 8 * size_of(type(number)); }
  DEVICE int column_of(int turn) const { return column_ + turn * lanes_across; }
  DEVICE bool has_row(int index) const { return count_ == OfC::whole || index < count_; }

  DEVICE void* start_of(void* data, bool is_pointer_array) const {
    if (!is_pointer_array || data == nullptr) return data;
    return ptx::in_global_memory(static_cast<void**>(data))[sums_.batch];
  }

  DEVICE Cursor cursor_in(const SideOperand& matrix, Index bits, bool is_pointer_array) const {
    void* start = start_of(matrix.data, is_pointer_array);
    const Index place =
        sums_.batch * matrix.batch_step + (sums_.column + column_) * matrix.step + sums_.row + row_;
    return {ptx::in_global_memory(static_cast<char*>(start)) + (place * bits >> 3),
            matrix.step * bits * (lanes_across / 8)};
  }

  DEVICE char* rows_in(const SideOperand& vector, Index element_bytes,
                       bool is_pointer_array = false) const {
    return ptx::in_global_memory(static_cast<char*>(start_of(vector.data, is_pointer_array))) +
           (sums_.batch * vector.batch_step + sums_.row + row_) * element_bytes;
  }

  template <class Of>
  DEVICE Numbers of_rows(const SideOperand& vector, Type its_type,
                         bool is_pointer_array = false) const {
    StoredVector<Of, Real, length> stored;
    stored.load(its_type, rows_in(vector, size_of(its_type), is_pointer_array), count_);
    return stored.numbers(its_type);
  }

  DEVICE void multiply_by(Numbers& numbers, const SideOperand& factors,
                          bool is_pointer_array = false) const {
    if (factors.step == 0) return;
    const Numbers more = of_rows<OneOf<Real>>(factors, type_named<Real>, is_pointer_array);
#pragma unroll
    for (int i = 0; i < length; ++i) numbers.at[i] *= more.at[i];
  }

  DEVICE void load_for_rows(Real alpha, Real beta) {
#pragma unroll
    for (int i = 0; i < length; ++i) {
      alphas_.at[i] = alpha;
      betas_.at[i] = beta;
      bias_.at[i] = -Real{};
    }
    if (columns_ == 0) return;
    if (how_.has_bias)
      bias_ = of_rows<typename Types::OfBias>(epilogue_.bias, type(how_.bias_type));
    if (how_.has_factor_vectors) {
      multiply_by(alphas_, epilogue_.alphas, d_matrix_.is_pointer_array);
      multiply_by(betas_, epilogue_.betas);
      if constexpr (has_scales) multiply_by(alphas_, epilogue_.a_scale);
    }
    if (has_scales && how_.has_scales) {
      d_scale_ = scale_at(epilogue_.d_scale);
      aux_scale_ = scale_at(epilogue_.aux_scale);
    }
  }

  DEVICE Inputs fetch(int turn, bool reads_c) const {
    Inputs inputs;
    if (column_of(turn) >= columns_) return inputs;
    if (reads_c) inputs.c.load(type(how_.c_type), c_.at(turn), count_);
    if (activation() == Activation::gelu_gradient)
      inputs.aux.load(type(how_.aux_type), aux_.at(turn), count_);
    if (activation() == Activation::relu_gradient)
      inputs.mask = static_cast<unsigned char>(*aux_.at(turn));
    return inputs;
  }

  DEVICE Numbers sums_at(int column) const {
    using Sums = Vector<Accumulator, length>;
    const Accumulator* first = sums_.first + (column * sums_.pitch + row_);
    Sums sums = *reinterpret_cast<const Sums*>(first);
#pragma unroll 1
    for (int partial = 1; partial < sums_.partials; ++partial) {
      const Sums more = *reinterpret_cast<const Sums*>(first += sums_.partial_step);
#pragma unroll
      for (int i = 0; i < length; ++i) sums.at[i] += more.at[i];
    }
    Numbers numbers;
#pragma unroll
    for (int i = 0; i < length; ++i) {
      if constexpr (__is_same(Accumulator, unsigned)) {
        numbers.at[i] = static_cast<Real>(static_cast<int>(sums.at[i]));
      } else {
        numbers.at[i] = sums.at[i];
      }
    }
    return numbers;
  }

  /// The activation's input.
  DEVICE Numbers scaled(int column, const Inputs& inputs, bool reads_c) const {
    Numbers numbers = sums_at(column);
    if (has_scales && how_.has_factor_vectors && epilogue_.b_scale.step != 0) {
      const float scale =
          scale_at(static_cast<const float*>(epilogue_.b_scale.data) +
                   sums_.batch * epilogue_.b_scale.batch_step + sums_.column + column);
#pragma unroll
      for (Real& number : numbers.at) number *= scale;
    }
#pragma unroll
    for (int i = 0; i < length; ++i) numbers.at[i] = alphas_.at[i] * numbers.at[i] + bias_.at[i];
    if (reads_c) {
      const Numbers c = inputs.c.numbers(type(how_.c_type));
#pragma unroll
      for (int i = 0; i < length; ++i) numbers.at[i] += betas_.at[i] * c.at[i];
    }
    return numbers;
  }

  DEVICE void activate(Numbers& numbers, const Inputs& inputs) const {
    if (activation() == Activation::relu) {
#pragma unroll
      for (Real& number : numbers.at) number = passes_relu(number) ? number : 0;
    } else if (activation() == Activation::gelu) {
#pragma unroll
      for (Real& number : numbers.at) number = Activations::of(number);
    } else if (activation() == Activation::relu_gradient) {
      const unsigned bits = inputs.mask >> row_ % 8;
#pragma unroll
      for (int i = 0; i < length; ++i) numbers.at[i] = (bits >> i & 1) != 0 ? numbers.at[i] : 0;
    } else if (activation() == Activation::gelu_gradient) {
      const Numbers aux = inputs.aux.numbers(type(how_.aux_type));
#pragma unroll
      for (int i = 0; i < length; ++i) numbers.at[i] *= Activations::derivative_at(aux.at[i]);
    }
  }

  /// The first lane of each byte writes it. Bits past the last row stay as they are.
  DEVICE void write_mask(int turn, const Numbers& numbers) const {
    unsigned bits = 0;
#pragma unroll
    for (int i = 0; i < length; ++i) bits |= unsigned{passes_relu(numbers.at[i])} << i;
    if constexpr (length < 8) bits |= ptx::shuffle_xor(bits, 1) << length;
    if (column_of(turn) >= columns_ || row_ % 8 != 0) return;
    auto* byte = reinterpret_cast<unsigned char*>(aux_.at(turn));
    if (const int rows = sums_.rows - row_; rows < 8)
      bits = (bits & ((1U << rows) - 1)) | (*byte >> rows << rows);
    *byte = static_cast<unsigned char>(bits);
  }

  /// Magnitudes are ordered as their bits are, and NaN comes last.
  DEVICE void note_amax_and_scale(Numbers& numbers, unsigned& amax, Real scale) const {
    if constexpr (has_scales) {
#pragma unroll
      for (int i = 0; i < length; ++i) {
        if (has_row(i)) amax = maximum(amax, bit_cast<unsigned>(numbers.at[i]) & 0x7fffffffU);
        numbers.at[i] *= scale;
      }
    }
  }

  DEVICE void finish(int turn, const Inputs& inputs, bool reads_c) {
    const bool is_inside = column_of(turn) < columns_;
    Numbers numbers{};
    if (is_inside) numbers = scaled(column_of(turn), inputs, reads_c);
    if (how_.has_aux && activation() == Activation::relu) write_mask(turn, numbers);
    if (!is_inside) return;
    if (how_.has_aux && activation() == Activation::gelu) {
      Numbers aux = numbers;
      note_amax_and_scale(aux, aux_amax_, aux_scale_);
      OfD::write(type(how_.aux_type), aux_.at(turn), count_, aux);
    }
    activate(numbers, inputs);
#pragma unroll
    for (int i = 0; i < length; ++i) row_sums_.at[i] += numbers.at[i];
    note_amax_and_scale(numbers, d_amax_, d_scale_);
    OfD::write(type(how_.d_type), d_.at(turn), count_, numbers);
  }

  /// To a padded matrix with a column for each patch across D, which a reduction adds up.
  DEVICE void write_row_sums() {
#pragma unroll 1
    for (int lanes = lanes_down; lanes < 32; lanes *= 2) {
#pragma unroll
      for (Real& sum : row_sums_.at) sum += shuffle_xor(sum, lanes);
    }
    if (thread_index() % 32 >= lanes_down || columns_ == 0) return;
    const Index patch = (sums_.column + column_) / sums_.columns_in_a_sum;
    Real* first = reinterpret_cast<Real*>(rows_in(epilogue_.bias, sizeof(Real)));
    *reinterpret_cast<Numbers*>(first + patch * epilogue_.bias.step) = row_sums_;
  }

  /// A maximum is the same in any order, so this atomic keeps results repeatable.
  DEVICE static void raise_amax(float* place, unsigned amax) {
    if (!has_scales || place == nullptr) return;
#pragma unroll 1
    for (int lanes = 1; lanes < 32; lanes *= 2) amax = maximum(amax, ptx::shuffle_xor(amax, lanes));
    if (thread_index() % 32 == 0) ptx::raise_to(reinterpret_cast<unsigned*>(place), amax);
  }

  const Specialisation how_ = specialisation();
  const Epilogue& epilogue_;
  const GemmMatrix& d_matrix_;
  const StagedSums<Accumulator>& sums_;
  int row_;  ///< This and the next are the lane's first, in the rectangle.
  int column_;
  int columns_;  ///< 0 for a lane below the last row.
  int count_;    ///< Of its rows, as StoredVector takes it.
  Cursor c_;
  Cursor d_;
  Cursor aux_;
  Numbers alphas_;
  Numbers betas_;
  Numbers bias_;
  Numbers row_sums_{};
  Real d_scale_ = 1;
  Real aux_scale_ = 1;
  unsigned d_amax_ = 0;
  unsigned aux_amax_ = 0;
};

/// So many whole warps call this together.
template <class Input, class Accumulator>
DEVICE void write_fused(const GemmArguments& arguments, const Scaling<Accumulator>& scaling,
                        const StagedSums<Accumulator>& sums, int warps) {
  using Patch = FusedPatch<Input, Accumulator>;
  // With sums of int8 the scalars are f32 here, and `scaling` has their bits.
  constexpr auto real = bit_cast<typename FusedTypes<Input, Accumulator>::Real, Accumulator>;
  if (sums.rows <= 0) return;
  const int down = (sums.rows + Patch::height - 1) / Patch::height;
  int row = thread_index() / 32 % warps;
#pragma unroll 1
  for (int column = 0; column < sums.columns; column += patch_columns, row -= down) {
#pragma unroll 1
    for (; row < down; row += warps)
      Patch(arguments, sums, row * Patch::height, column)
          .write(real(scaling.alpha), real(scaling.beta));
  }
}

}  // namespace cublas_lazy::builtin
