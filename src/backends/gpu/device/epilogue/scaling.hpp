// C = alpha * accumulator + beta * C, for one element.
#pragma once

#include "src/backends/gpu/device/common/operands.hpp"
#include "src/backends/gpu/device/scheduler/tile.hpp"

namespace cublas_lazy::builtin {

DEVICE float scale_at(const float* scale) {
  return scale != nullptr ? *ptx::in_global_memory(scale) : 1;
}

/// With split-K the accumulators are written as they are, and the reduction scales them.
template <class Accumulator>
struct Scaling {
  DEVICE explicit Scaling(const GemmArguments& arguments)
      : has_product(builtin::has_product<Accumulator>(arguments)),
        alpha(arguments.splits.value > 1 ? from_real<Accumulator>(1)
              : has_product              ? value_of<Accumulator, Half>(arguments.alpha)
                                         : Accumulator{}),
        beta(arguments.splits.value > 1 ? Accumulator{}
                                        : value_of<Accumulator, Half>(arguments.beta)),
        makes_diagonal_real(Parts<Accumulator>::count == 2 && arguments.has_real_diagonal) {}

  /// With those scales of fp8 that are single numbers.
  template <class Input>
  DEVICE Scaling(const GemmArguments& arguments, Input /*of_its_type*/) : Scaling(arguments) {
    if constexpr (__is_same(Input, Fp8)) {
      if (!specialisation().has_scales) return;
      const auto single = [](const SideOperand& scale) {
        return scale_at(scale.step == 0 ? static_cast<const float*>(scale.data) : nullptr);
      };
      const Epilogue& epilogue = arguments.epilogue;
      if (has_product) alpha *= single(epilogue.a_scale) * single(epilogue.b_scale);
      if (beta != 0) beta *= scale_at(epilogue.c_scale);
    }
  }

  DEVICE bool changes_nothing() const {
    return !has_product && equals(beta, 1) && !makes_diagonal_real && !specialisation().is_fused &&
           !specialisation().has_bias;
  }

  bool has_product;
  Accumulator alpha;
  Accumulator beta;
  bool makes_diagonal_real;
};

/// Calls `write` with a number of the type that C holds.
template <class Input, class Accumulator, class Write>
DEVICE void with_type_of_c(const GemmArguments& arguments, Write write) {
  [[maybe_unused]] const Storage storage =
      specialisation().is_regular ? storage_of(static_cast<Type>(specialisation().d_type))
                                  : arguments.c_storage;
  if constexpr (__is_same(Input, Half) || __is_same(Input, Bfloat16)) {
    if (storage != Storage::as_accumulator) return write(Input{});
  } else if constexpr (__is_same(Input, Fp8)) {
    if (storage == Storage::f16) return write(Half{});
    if (storage == Storage::bf16) return write(Bfloat16{});
  }
  write(Accumulator{});
}

/// Only BLAS's own four types have routines that write a triangle.
template <class Input, class Accumulator>
constexpr bool writes_triangles = __is_same(Input, Accumulator);

/// Leaves an element outside the triangle alone.
template <bool may_be_triangle, class Stored, class Accumulator>
DEVICE void write_element(const GemmArguments& arguments, Stored* c, Index row, Index column,
                          const Scaling<Accumulator>& scaling, Accumulator sum) {
  if (may_be_triangle && !is_written(arguments, row, column)) return;
  const auto as_meant = [&](Accumulator number) {
    const bool is_real = may_be_triangle && arguments.has_real_diagonal && row == column;
    return is_real ? from_real<Accumulator>(real_part(number)) : number;
  };
  Stored& place = c[row + column * arguments.c.leading_dimension];
  Stored before{};
  if (!equals(scaling.beta, 0)) before = place;
  Stored after;
  store(after, as_meant(scaling.alpha * sum +
                        scaling.beta * as_meant(to_accumulator<Accumulator>(before))));
  store_whole(&place, after);
}

}  // namespace cublas_lazy::builtin
