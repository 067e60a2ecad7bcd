// Lt's products. The sums of a panel of columns come from GEMM, and are finished in f64.
#include <utility>
#include <vector>

#include "src/backends/cpu/elements.hpp"
#include "src/backends/cpu/loops.hpp"

namespace cublas_lazy::cpu {
namespace {

constexpr Index panel_width = 256;

Matrix member_as_matrix(Matrix matrix, Index batch) {
  matrix.data = start_of_member(matrix, batch);
  matrix.is_pointer_array = false;
  return matrix;
}

/// An input as GEMM takes it, which fp8 is only when widened.
class WidenedInput {
 public:
  explicit WidenedInput(const Matrix& input)
      : input_(input),
        widened_(is_fp8(input.type) ? static_cast<size_t>(input.rows * input.columns) : 0) {}

  Matrix member(Index batch) {
    const Matrix stored = member_as_matrix(input_, batch);
    if (!is_fp8(stored.type)) return stored;
    const Matrix wide =
        blas::dense(widened_.data(), Type::f32, stored.rows, stored.columns, stored.rows);
    compute(MatrixMap{MatrixMap::sum,
                      wide,
                      stored,
                      {},
                      blas::constant(Type::f32, 1),
                      blas::constant(Type::f32, 0)});
    return wide;
  }

 private:
  const Matrix& input_;
  std::vector<float> widened_;
};

class Finisher {
 public:
  explicit Finisher(const FusedProduct& problem)
      : epilogue_(problem.epilogue),
        d_(problem.product.c),
        c_(d_),
        alphas_(blas::alphas_as_matrix(epilogue_, d_)),
        alpha_(blas::value_of<double>(problem.product.alpha)),
        beta_(blas::value_of<double>(problem.product.beta)),
        has_product_(alpha_ != 0 && problem.product.a.columns > 0),
        row_sums_(static_cast<size_t>(d_.rows)) {
    if (epilogue_.c.data == nullptr) return;
    c_.data = epilogue_.c.data;
    c_.type = epilogue_.c_type;
    c_.column_step = epilogue_.c.step;
    c_.batch_step = epilogue_.c.batch_step;
  }

  bool has_product() const { return has_product_; }

  void finish(Index batch, Index row, Index column, double sum) {
    double number = 0;
    if (has_product_) {
      number = alpha_ * (alphas_.data != nullptr ? AnyRealElements(alphas_, batch)(row, 0) : 1) *
               factor(epilogue_.a_scale, Type::f32, batch, row) *
               factor(epilogue_.b_scale, Type::f32, batch, column) * sum;
    }
    if (epilogue_.has_bias) number += factor(epilogue_.bias, epilogue_.bias_type, batch, row);
    if (beta_ != 0) {
      number += beta_ * factor(epilogue_.betas, alphas_.type, batch, row) *
                scale(epilogue_.c_scale) * AnyRealElements(c_, batch)(row, column);
    }
    number =
        activated(number, batch * epilogue_.aux.batch_step + column * epilogue_.aux.step + row);
    row_sums_[static_cast<size_t>(row)] += number;
    raise(d_amax_, number);
    AnyRealElements(d_, batch).set(row, column, number * scale(epilogue_.d_scale));
  }

  void end_member(Index batch) {
    for (Index row = 0; row < d_.rows && epilogue_.has_bias_gradient; ++row) {
      blas::store_real(epilogue_.bias.data, epilogue_.bias_type,
                       batch * epilogue_.bias.batch_step + row,
                       std::exchange(row_sums_[static_cast<size_t>(row)], 0));
    }
    if (epilogue_.d_amax != nullptr) blas::store_real(epilogue_.d_amax, Type::f32, 0, d_amax_);
    if (epilogue_.aux_amax != nullptr)
      blas::store_real(epilogue_.aux_amax, Type::f32, 0, aux_amax_);
  }

 private:
  static double scale(const float* place) { return place != nullptr ? *place : 1; }

  static double factor(const SideOperand& vector, Type type, Index batch, Index index) {
    if (vector.data == nullptr) return 1;
    return blas::load_real(vector.data, type, batch * vector.batch_step + index * vector.step);
  }

  /// NaN stays.
  static void raise(double& amax, double number) {
    if (amax == amax && !(modulus(number) <= amax)) amax = modulus(number);
  }

  double activated(double input, Index place_in_aux) {
    using Activations = Gelu<double, logistic>;
    void* aux = epilogue_.aux.data;
    const auto mask = [&]() -> auto& {
      return static_cast<unsigned char*>(aux)[place_in_aux >> 3];
    };
    const unsigned bit = 1U << (place_in_aux & 7);
    switch (epilogue_.activation) {
      case Activation::relu:
        if (epilogue_.has_aux)
          mask() = static_cast<unsigned char>(passes_relu(input) ? mask() | bit : mask() & ~bit);
        return passes_relu(input) ? input : 0;
      case Activation::gelu:
        if (epilogue_.has_aux) {
          raise(aux_amax_, input);
          blas::store_real(aux, epilogue_.aux_type, place_in_aux,
                           input * scale(epilogue_.aux_scale));
        }
        return Activations::of(input);
      case Activation::relu_gradient: return (mask() & bit) != 0 ? input : 0;
      case Activation::gelu_gradient:
        return input *
               Activations::derivative_at(blas::load_real(aux, epilogue_.aux_type, place_in_aux));
      default: return input;
    }
  }

  const Epilogue& epilogue_;
  const Matrix& d_;
  Matrix c_;
  Matrix alphas_;
  double alpha_;
  double beta_;
  bool has_product_;
  std::vector<double> row_sums_;
  double d_amax_ = 0;
  double aux_amax_ = 0;
};

}  // namespace

void matmul(const FusedProduct& problem, const SystemBlas& system) {
  const Product& product = problem.product;
  const Matrix& d = product.c;
  if (is_complex(d.type) || d.type == Type::i32) return matmul(product, system);

  // All memory is taken first, so that running out cannot leave D half written.
  Finisher finisher(problem);
  WidenedInput a(product.a);
  WidenedInput b(product.b);
  const Type type = d.type == Type::f64 ? Type::f64 : d.type == Type::i8 ? Type::i32 : Type::f32;
  std::vector<double> room(static_cast<size_t>(d.rows * std::min(d.columns, panel_width)));
  for (Index batch = 0; batch < product.batch_count; ++batch) {
    Product panel{blas::constant(type, 1), {}, {}, blas::constant(type, 0), {}};
    if (finisher.has_product()) panel.a = a.member(batch);
    const Matrix whole_b = finisher.has_product() ? b.member(batch) : product.b;
    for (Index first = 0; first < d.columns; first += panel_width) {
      const Range columns{first, std::min(first + panel_width, d.columns)};
      panel.b = blas::columns_of(whole_b, columns);
      panel.c = blas::dense(room.data(), type, d.rows, columns.end - first, d.rows);
      if (finisher.has_product()) matmul(panel, system);
      const AnyRealElements sums(panel.c, 0);
      for_each_stored(panel.c, [&](Index row, Index column) {
        finisher.finish(batch, row, first + column, sums(row, column));
      });
    }
    finisher.end_member(batch);
  }
}

}  // namespace cublas_lazy::cpu
