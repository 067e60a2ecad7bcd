// Finding algorithms: by their types, or by the planner's estimate for one product.
#include "src/blas/lt/algorithm.hpp"
#include "src/blas/lt/lt.hpp"
#include "src/blas/lt/matmul_request.hpp"
#include "src/blas/ops/backend.hpp"

namespace cublas_lazy::lt {
namespace {

using LayoutHandle = cublasLtMatrixLayout_t;
using Result = cublasLtMatmulHeuristicResult_t;

/// The product as Matmul would see it, if its matrices lay at addresses with these alignments.
FusedProduct imagined(const void* operation, const FourOf<const void*>& layouts,
                      const FourOf<uint64_t>& alignments) {
  MatmulRequest request(operation, layouts, {});
  Product& product = request.problem.product;
  const auto place = [](Matrix& matrix, uint64_t alignment) {
    const uint64_t bits = alignment | 256U;
    const uint64_t address =
        std::max(bits & (~bits + 1), static_cast<uint64_t>(size_of(matrix.type)));
    matrix.data = reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
  };
  place(product.a, alignments[0]);
  place(product.b, alignments[1]);
  place(product.c, alignments[3]);
  // An empty product still needs an algorithm to be given.
  product.c.rows = product.a.rows = std::max<Index>(product.c.rows, 1);
  product.c.columns = product.b.columns = std::max<Index>(product.c.columns, 1);
  product.batch_count = std::max<Index>(product.batch_count, 1);
  return request.by_columns();
}

/// Fills in all but the algorithm.
void describe(const blas::Alternative& alternative, Result& result) {
  result.workspaceSize = static_cast<size_t>(alternative.workspace_bytes);
  result.state = CUBLAS_STATUS_SUCCESS;
  result.wavesCount = alternative.waves;
}

/// What a preference lets through.
class Filter {
 public:
  Filter(const Descriptor& preference, const Result& first) : preference_(preference) {
    const uint64_t mode = preference.bits(of_preference::search_mode);
    if (mode > CUBLASLT_SEARCH_LIMITED_BY_ALGO_ID)
      preference.refuse(of_preference::search_mode, "the mode is not known", invalid);
    if (mode == CUBLASLT_SEARCH_LIMITED_BY_ALGO_ID)
      only_id_ = StoredAlgorithm::in(&first.algo, invalid).settings[id];
  }

  bool lets_through(const blas::Alternative& alternative, const StoredAlgorithm& stored) const {
    using namespace of_preference;
    const auto waves = preference_.get<float>(most_waves);
    const bool forbids_tensor_cores = !preference_.has_default(math_mode_mask) &&
                                      preference_.bits(math_mode_mask) == CUBLAS_DEFAULT_MATH;
    return only_id_.value_or(stored.settings[id]) == stored.settings[id] &&
           (stored.implementation_flags & ~preference_.bits(implementation_mask)) == 0 &&
           (stored.settings[reduction_scheme] & ~preference_.bits(reduction_scheme_mask)) == 0 &&
           !(forbids_tensor_cores && alternative.algorithm.family.uses_tensor_cores) &&
           !(waves > 0 && alternative.waves > waves);
  }

 private:
  const Descriptor& preference_;
  std::optional<uint32_t> only_id_;
};

/// The stream would tell of a smaller share of the device, which the planner does not ask about.
template <class... Stream>
cublasStatus_t get_heuristic(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                             LayoutHandle a, LayoutHandle b, LayoutHandle c, LayoutHandle d,
                             cublasLtMatmulPreference_t preference_handle, int wanted,
                             Result* results, int* count, Stream... /*stream*/) {
  using namespace of_preference;
  require_handle(handle);
  const Descriptor preference(preference_kind, preference_handle);
  require(wanted > 0 && results != nullptr && count != nullptr, invalid,
          "no result is asked for, or an output is null");
  const FusedProduct problem =
      imagined(operation, {a, b, c, d},
               {preference.bits(alignment_of_a), preference.bits(alignment_of_b),
                preference.bits(alignment_of_c), preference.bits(alignment_of_d)});
  const Filter filter(preference, results[0]);
  const blas::Queue queue{nullptr,
                          blas::Workspace{nullptr, preference.get<size_t>(workspace_bytes)}};

  int found = 0;
  // Frameworks ask before every product, and for one result. Listing them all takes longer.
  for (const bool lists_all : {false, true}) {
    if (lists_all ? found == wanted : wanted > 1) continue;
    for (const blas::Alternative& one :
         blas::backend().lt().alternatives(problem, lists_all, queue)) {
      const StoredAlgorithm stored = StoredAlgorithm::of(one.algorithm, problem);
      if (found == wanted || !filter.lets_through(one, stored)) continue;
      results[found] = {};
      stored.put_in(&results[found].algo);
      describe(one, results[found++]);
    }
  }
  for (int unused = found; unused < wanted; ++unused)
    results[unused].state = CUBLAS_STATUS_NOT_INITIALIZED;
  *count = found;
  require(found > 0, unsupported, "the preference rules out every algorithm");
  return CUBLAS_STATUS_SUCCESS;
}

/// Autotuners ask this of many that do not suit, so that is an answer and not logged as an error.
template <class... Stream>
cublasStatus_t check_algorithm(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                               LayoutHandle a, LayoutHandle b, LayoutHandle c, LayoutHandle d,
                               const cublasLtMatmulAlgo_t* algorithm, Result* result,
                               Stream... /*stream*/) {
  require_handle(handle);
  require_blas_output(result);
  const StoredAlgorithm stored = StoredAlgorithm::in(algorithm, invalid);
  const FusedProduct problem = imagined(operation, {a, b, c, d}, {});
  const blas::Queue queue{nullptr, blas::Workspace{nullptr, SIZE_MAX}};
  const std::optional<blas::Algorithm> configured = stored.configured();
  const std::optional<blas::Alternative> alternative =
      configured ? blas::backend().lt().if_it_suits(problem, *configured, queue) : std::nullopt;
  if (!alternative) return CUBLAS_STATUS_NOT_SUPPORTED;
  describe(*alternative, *result);
  return CUBLAS_STATUS_SUCCESS;
}

std::vector<blas::KernelFamily> families_for(const Types& types) {
  if (objection_to(types)) return {};
  return blas::backend().lt().families_for(empty_product_of(types));
}

cublasStatus_t get_ids(cublasLtHandle_t handle, cublasComputeType_t compute, cudaDataType scale,
                       cudaDataType a, cudaDataType b, cudaDataType c, cudaDataType d, int wanted,
                       int* ids, int* count) {
  require_handle(handle);
  require(wanted > 0 && ids != nullptr && count != nullptr, invalid,
          "no id is asked for, or an output is null");
  int found = 0;
  for (const blas::KernelFamily& family : families_for({compute, scale, a, b, c, d})) {
    if (found < wanted) ids[found++] = family.id;
  }
  *count = found;
  return found > 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t initialise_algorithm(cublasLtHandle_t handle, cublasComputeType_t compute,
                                    cudaDataType scale, cudaDataType a, cudaDataType b,
                                    cudaDataType c, cudaDataType d, int its_id,
                                    cublasLtMatmulAlgo_t* algorithm) {
  require_handle(handle);
  require_blas_output(algorithm);
  const Types types{compute, scale, a, b, c, d};
  for (const blas::KernelFamily& family : families_for(types)) {
    if (family.id != its_id) continue;
    StoredAlgorithm::of({family, 1}, empty_product_of(types)).put_in(algorithm);
    return CUBLAS_STATUS_SUCCESS;
  }
  reject(unsupported,
         "these types have no algorithm of this id; cublasLtMatmulAlgoGetIds lists theirs");
}

}  // namespace

void add_heuristics(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoGetHeuristic, get_heuristic<>);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoCheck, check_algorithm<>);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoGetIds, get_ids);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoInit, initialise_algorithm);
#if CUBLAS_LAZY_BLAS_HEADERS >= 130501
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoGetHeuristicForStream, get_heuristic<cudaStream_t>);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoCheckForStream, check_algorithm<cudaStream_t>);
#endif
}

}  // namespace cublas_lazy::lt
