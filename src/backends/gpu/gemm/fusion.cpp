#include "src/backends/gpu/gemm/fusion.hpp"

#include <cstdint>

#include "src/backends/gpu/gemm/geometry.hpp"
#include "src/backends/gpu/launch/edit_ptx.hpp"

namespace cublas_lazy::builtin {
namespace {

bool has_whole_vectors(const FusedProduct& problem) {
  const Matrix& d = problem.product.c;
  const Epilogue& epilogue = problem.epilogue;
  const Type real = d.type == Type::f64 ? Type::f64 : Type::f32;
  const Index length = fused_vector_bytes / size_of(real);
  const auto is_aligned = [&](const SideOperand& operand, Type type, bool is_matrix) {
    const Index elements = std::min(length, chunk_bytes / size_of(type));
    return reinterpret_cast<intptr_t>(operand.data) % (elements * size_of(type)) == 0 &&
           (!is_matrix || d.columns == 1 || operand.step % elements == 0) &&
           (problem.product.batch_count == 1 || operand.batch_step % elements == 0);
  };
  const auto has_aligned = [&](const SideOperand& vector) {
    return vector.step == 0 || is_aligned(vector, real, false);
  };
  return !d.is_pointer_array && d.rows % length == 0 &&
         is_aligned({d.data, d.column_step, d.batch_step}, d.type, true) &&
         is_aligned(epilogue.c, epilogue.c_type, true) &&
         (!epilogue.has_aux || uses_mask(epilogue.activation) ||
          is_aligned(epilogue.aux, epilogue.aux_type, true)) &&
         (!epilogue.has_bias || is_aligned(epilogue.bias, epilogue.bias_type, false)) &&
         has_aligned(epilogue.alphas) && has_aligned(epilogue.betas) &&
         has_aligned(epilogue.a_scale);
}

unsigned number_of(Type type) { return static_cast<unsigned>(type); }

/// For a kernel that writes whole chunks of that type, if it gains from knowing so.
Specialisation as_regular(Specialisation how, const GemmKernel& kernel, Type written) {
  how.is_regular = kernel.method == Method::vector || kernel.uses_wgmma();
  if (how.is_regular && size_of(written) == 2) how.d_type = number_of(written) & 15U;
  return how;
}

}  // namespace

Fusion::Fusion(const FusedProduct& problem) : d_type_(problem.product.c.type) {
  const Product& product = problem.product;
  const Epilogue& epilogue = problem.epilogue;
  of_inputs_.a_is_e5m2 = product.a.type == Type::e5m2;
  of_inputs_.b_is_e5m2 = product.b.type == Type::e5m2;
  of_inputs_.promotes_sums =
      problem.promotes_bf16_sums || (is_fp8(product.a.type) && !problem.allows_fast_accumulation);

  Specialisation whole{};
  whole.has_bias = epilogue.has_bias;
  whole.has_scales = epilogue.a_scale.data != nullptr || epilogue.b_scale.data != nullptr ||
                     epilogue.c_scale != nullptr || epilogue.d_scale != nullptr ||
                     epilogue.aux_scale != nullptr;
  whole.activation = static_cast<unsigned>(epilogue.activation) & 7U;
  whole.has_bias_gradient = epilogue.has_bias_gradient;
  whole.has_aux = epilogue.has_aux;
  whole.has_factor_vectors = epilogue.alphas.step != 0 || epilogue.betas.step != 0 ||
                             epilogue.a_scale.step != 0 || epilogue.b_scale.step != 0;
  whole.has_amax = epilogue.d_amax != nullptr || epilogue.aux_amax != nullptr;
  const bool is_converted = size_of(d_type_) == 1;
  // The scale and the amax of D come only with a D of 8 bits.
  has_only_bias_and_single_scales_ = epilogue.activation == Activation::none &&
                                     !whole.has_factor_vectors && epilogue.c.data == nullptr &&
                                     !is_converted;
  const bool has_plain_aux = epilogue.activation == Activation::gelu && !is_fp8(product.a.type) &&
                             epilogue.aux_type == d_type_ && has_whole_vectors(problem);
  fits_registers_ = !is_gradient(epilogue.activation) && !whole.has_factor_vectors &&
                    !whole.has_amax && !is_converted && (!epilogue.has_aux || has_plain_aux);
  if (has_only_bias_and_single_scales_ && !whole.has_bias && !whole.has_scales) return;

  whole.is_fused = 1;
  whole.is_vectorised = has_whole_vectors(problem);
  whole.c_type = number_of(epilogue.c_type) & 15U;
  whole.d_type = number_of(product.c.type) & 15U;
  if (whole.has_aux) whole.aux_type = number_of(epilogue.aux_type) & 15U;
  if (whole.has_bias) whole.bias_type = number_of(epilogue.bias_type) & 15U;
  whole_ = whole;
}

Specialisation Fusion::for_gemm(const GemmFacts& facts, const Plan& plan) const {
  const GemmKernel& kernel = *plan.kernel;
  const bool is_in_registers = kernel.holds_real_columns() && facts.stores_directly;
  Specialisation how{};
  if (plan.splits == 1 &&
      (is_in_registers ||
       (has_only_bias_and_single_scales_ && (kernel.holds_real_columns() || !whole_.has_bias)))) {
    how.has_bias = whole_.has_bias;
    how.bias_type = whole_.bias_type;
    how.has_scales = whole_.has_scales;
    how.activation = whole_.activation;
    how.has_aux = whole_.has_aux;
  } else if (plan.splits == 1) {
    how = whole_;
  }
  const bool is_regular = kernel.method == Method::vector
                              ? reads_whole_chunks(facts)
                              : plan.splits > 1 || facts.stores_directly;
  if (is_regular && !how.is_fused)
    how = as_regular(how, kernel, plan.splits > 1 ? Type::f32 : d_type_);
  how.has_structured_a = facts.shape_of_a != ShapeOfA::general;
  how.a_is_e5m2 = of_inputs_.a_is_e5m2;
  how.b_is_e5m2 = of_inputs_.b_is_e5m2;
  how.promotes_sums = (kernel.uses_wgmma() ||
                       (kernel.method == Method::tensor && kernel.precision == Precision::bf16)) &&
                      of_inputs_.promotes_sums;
  return how;
}

std::vector<Specialisation> plain_specialisations_of(const GemmKernel& kernel) {
  const Type narrowest = kernel.precision == Precision::f16    ? Type::f16
                         : kernel.precision == Precision::bf16 ? Type::bf16
                                                               : Type::f32;
  std::vector<Specialisation> all(1);
  for (const Type written : {Type::f32, narrowest}) {
    const Specialisation how = as_regular({}, kernel, written);
    if (bits_of(how) != bits_of(all.back())) all.push_back(how);
  }
  if (kernel.is_wide()) all.emplace_back().has_structured_a = 1;
  return all;
}

}  // namespace cublas_lazy::builtin
