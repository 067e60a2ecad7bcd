#include "src/blas/lt/matmul_request.hpp"

#include "src/blas/api/handle.hpp"

namespace cublas_lazy::lt {
namespace {

void refuse_what_is_not_computed(const Descriptor& operation) {
  using namespace of_operation;
  operation.refuse_all_but({compute_type,
                            scale_type,
                            pointer_mode,
                            transa,
                            transb,
                            epilogue,
                            bias,
                            bias_batch_stride,
                            aux,
                            aux_leading_dimension,
                            aux_batch_stride,
                            alpha_vector_batch_stride,
                            sm_count_target,
                            a_scale,
                            b_scale,
                            c_scale,
                            d_scale,
                            d_amax,
                            aux_type,
                            aux_scale,
                            aux_amax,
                            fast_accumulation,
                            bias_type,
                            a_scale_mode,
                            b_scale_mode,
                            emulation,
                            batch_invariance});
  if (!operation.has_default(batch_invariance) && operation.bits(batch_invariance) != 0)
    operation.refuse(batch_invariance, "the plan, and so the rounding, depends on the sizes");
  // These settings only permit or steer emulation.
  const void* settings = operation.get<const void*>(emulation);
  if (settings == nullptr) return;
  const Descriptor of_settings(emulation_kind, settings);
  if (!of_settings.has_default(of_emulation::bit_count_pointer))
    of_settings.refuse(of_emulation::bit_count_pointer, "nothing would write the number of bits");
}

}  // namespace

MatmulRequest::MatmulRequest(const void* operation_descriptor, const FourOf<const void*>& layouts,
                             const FourOf<const void*>& matrices)
    : operation(operation_kind, operation_descriptor),
      a(layouts[0], matrices[0]),
      b(layouts[1], matrices[1]),
      c(layouts[2], matrices[2], true),
      d(layouts[3], matrices[3]),
      types{operation.get<cublasComputeType_t>(of_operation::compute_type),
            operation.get<cudaDataType>(of_operation::scale_type),
            a.type,
            b.type,
            c.type,
            d.type},
      pointer_mode(operation.get<PointerMode>(of_operation::pointer_mode)),
      epilogue_bits(operation.get<uint32_t>(of_operation::epilogue)),
      problem(empty_product_of(types)) {
  refuse_what_is_not_computed(operation);
  // Some programs add the bit of the default epilogue to another.
  if (epilogue_bits > epilogue_bit::none) epilogue_bits &= ~epilogue_bit::none;
  Product& product = problem.product;
  product.a = a.operated(operation, of_operation::transa);
  product.b = b.operated(operation, of_operation::transb);
  product.c = d.matrix;
  product.batch_count = d.batch_count;
  require_extent("op(A)", product.a, d.matrix.rows, product.a.columns);
  require_extent("op(B)", product.b, product.a.columns, d.matrix.columns);
  require_extent("C", c.matrix, d.matrix.rows, d.matrix.columns);
  require(c.is_by_rows == d.is_by_rows, invalid, "C and D must have one order");
  for (const Layout* input : {&a, &b, &c}) input->require_batch_like(d);
  if (std::optional<CallError> objection = objection_to(types))
    reject(objection->status, objection->what, std::move(objection->details));

  problem.allows_fast_accumulation = operation.bits(of_operation::fast_accumulation) != 0;
  problem.multiprocessors = std::max(operation.get<int32_t>(of_operation::sm_count_target), 0);
  describe_epilogue(*this);
}

FusedProduct MatmulRequest::by_columns() const {
  if (!d.is_by_rows) return problem;
  FusedProduct transposed = problem;
  transposed.product = blas::transposed(problem.product);
  std::swap(transposed.epilogue.a_scale, transposed.epilogue.b_scale);
  return transposed;
}

void require_handle(cublasLtHandle_t handle) {
  blas::state_of(reinterpret_cast<cublasHandle_t>(handle));
}

}  // namespace cublas_lazy::lt
