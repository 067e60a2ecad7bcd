// An algorithm's settings and capabilities.
#include "src/blas/lt/algorithm.hpp"

#include "src/blas/lt/descriptor.hpp"
#include "src/blas/lt/lt.hpp"
#include "src/blas/ops/views.hpp"

namespace cublas_lazy::lt {
namespace {

constexpr uint32_t our_tag = 0x797a616c;

/// Lt's number for a tile, which is "undefined" if not every release has one.
uint32_t number_of_tile(const blas::KernelFamily& family) {
  constexpr std::array<std::array<int, 3>, 17> tiles{{{16, 16, 5},
                                                      {8, 64, 7},
                                                      {16, 32, 8},
                                                      {32, 16, 9},
                                                      {64, 8, 10},
                                                      {32, 32, 11},
                                                      {64, 32, 13},
                                                      {64, 64, 15},
                                                      {64, 128, 17},
                                                      {128, 64, 18},
                                                      {64, 256, 19},
                                                      {128, 128, 20},
                                                      {128, 256, 23},
                                                      {256, 128, 24},
                                                      {160, 128, 30},
                                                      {192, 128, 31},
                                                      {128, 192, 32}}};
  for (const auto& [rows, columns, number] : tiles) {
    if (rows == family.tile_m && columns == family.tile_n) return static_cast<uint32_t>(number);
  }
  return CUBLASLT_MATMUL_TILE_UNDEFINED;
}

uint32_t implementation_flags_of(const blas::KernelFamily& family, const Product& product) {
  const auto flag_of = [&](const Matrix& input) -> uint32_t {
    // In the order of their flags, where the third is TF32.
    constexpr std::array types{Type::f16, Type::bf16, Type::c32,  Type::f32,
                               Type::f64, Type::i8,   Type::e4m3, Type::e5m2};
    const Type type = family.rounds_to_tf32 ? Type::c32 : blas::real_type_of(input.type);
    return 1U << (16 + (std::find(types.begin(), types.end(), type) - types.begin()));
  };
  const Type output = blas::real_type_of(product.c.type);
  const bool is_whole = output == Type::i32 || output == Type::i8;
  const uint64_t unit = !family.uses_tensor_cores ? CUBLASLT_NUMERICAL_IMPL_FLAGS_FMA
                        : is_whole                ? CUBLASLT_NUMERICAL_IMPL_FLAGS_IMMA
                        : output == Type::f64     ? CUBLASLT_NUMERICAL_IMPL_FLAGS_DMMA
                                                  : CUBLASLT_NUMERICAL_IMPL_FLAGS_HMMA;
  const uint64_t accumulator = is_whole ? CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_32I
                               : output == Type::f64
                                   ? CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_64F
                                   : CUBLASLT_NUMERICAL_IMPL_FLAGS_ACCUMULATOR_32F;
  return static_cast<uint32_t>(unit | accumulator) | flag_of(product.a) | flag_of(product.b);
}

size_t size_of_setting(unsigned number) {
  require(number <= cluster_shape, invalid, "the attribute is not known");
  return number >= inner_shape ? 2 : 4;
}

cublasStatus_t set_setting(cublasLtMatmulAlgo_t* memory,
                           cublasLtMatmulAlgoConfigAttributes_t number, const void* value,
                           size_t size) {
  StoredAlgorithm algorithm = StoredAlgorithm::in(memory, invalid);
  require(value != nullptr && size == size_of_setting(number), invalid,
          "the value is null, or its size is not the attribute's");
  require(number != CUBLASLT_ALGO_CONFIG_ID, invalid, "an algorithm's id cannot be set");
  std::memcpy(&algorithm.settings[number], value, size);
  algorithm.put_in(memory);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t get_setting(const cublasLtMatmulAlgo_t* memory,
                           cublasLtMatmulAlgoConfigAttributes_t number, void* value, size_t size,
                           size_t* written) {
  const StoredAlgorithm algorithm = StoredAlgorithm::in(memory, invalid);
  const size_t its_size = size_of_setting(number);
  give_attribute(&algorithm.settings[number], its_size, value, size, written);
  return CUBLAS_STATUS_SUCCESS;
}

uint64_t capability_of(const StoredAlgorithm& algorithm, int number) {
  // Those that only some releases name.
  constexpr int uses_tensor_cores = 8;
  constexpr int takes_pointer_arrays = 21;
  const uint32_t flags = algorithm.implementation_flags;
  switch (number) {
    case CUBLASLT_ALGO_CAP_SPLITK_SUPPORT: return algorithm.can_split;
    case CUBLASLT_ALGO_CAP_REDUCTION_SCHEME_MASK:
      return algorithm.can_split != 0 ? CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE : 0;
    case CUBLASLT_ALGO_CAP_POINTER_MODE_MASK: return algorithm.has_fused_epilogue != 0 ? 31 : 3;
    case CUBLASLT_ALGO_CAP_EPILOGUE_MASK: return algorithm.has_fused_epilogue != 0 ? 1023 : 1;
    case CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS: return flags;
    case uses_tensor_cores:
      return (flags & CUBLASLT_NUMERICAL_IMPL_FLAGS_TENSOR_OP_MASK) != 0 ? 1 : 0;
    case CUBLASLT_ALGO_CAP_STRIDED_BATCH_SUPPORT:
    case CUBLASLT_ALGO_CAP_OUT_OF_PLACE_RESULT_SUPPORT:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_A_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_B_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_C_BYTES:
    case CUBLASLT_ALGO_CAP_MIN_ALIGNMENT_D_BYTES:
    case takes_pointer_arrays: return 1;
    default: return 0;
  }
}

cublasStatus_t get_capability(const cublasLtMatmulAlgo_t* memory,
                              cublasLtMatmulAlgoCapAttributes_t number, void* value, size_t size,
                              size_t* written) {
  const StoredAlgorithm algorithm = StoredAlgorithm::in(memory, invalid);
  require(callers_constant(cublasLtMatmulAlgoCapAttributes_constants, number) != nullptr, invalid,
          "the attribute is not known");
  if (number == CUBLASLT_ALGO_CAP_TILE_IDS || number == CUBLASLT_ALGO_CAP_STAGES_IDS) {
    // These are lists, here of one, and the buffer may be longer.
    const uint32_t only = number == CUBLASLT_ALGO_CAP_TILE_IDS ? algorithm.own_tile : 0;
    give_attribute(&only, sizeof only, value, std::min(size, sizeof only), written);
  } else {
    const uint64_t answer = capability_of(algorithm, number);
    give_attribute(&answer, number == CUBLASLT_ALGO_CAP_NUMERICAL_IMPL_FLAGS ? 8 : 4, value, size,
                   written);
  }
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace

StoredAlgorithm StoredAlgorithm::in(const cublasLtMatmulAlgo_t* memory, int status) {
  static_assert(sizeof(StoredAlgorithm) <= sizeof *memory);
  require(memory != nullptr, invalid, "the algorithm is null");
  StoredAlgorithm algorithm;
  std::memcpy(&algorithm, memory, sizeof algorithm);
  require(algorithm.tag == our_tag, status,
          "the algorithm is not initialised, or was made by another library");
  return algorithm;
}

StoredAlgorithm StoredAlgorithm::of(const blas::Algorithm& algorithm, const FusedProduct& problem) {
  const blas::KernelFamily& family = algorithm.family;
  StoredAlgorithm stored{our_tag,
                         implementation_flags_of(family, problem.product),
                         {},
                         number_of_tile(family),
                         family.can_split ? 1U : 0U,
                         family.has_fused_epilogue ? 1U : 0U};
  stored.settings[id] = static_cast<uint32_t>(family.id);
  stored.settings[tile] = stored.own_tile;
  stored.settings[splits] = static_cast<uint32_t>(algorithm.splits);
  if (algorithm.splits > 1)
    stored.settings[reduction_scheme] = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
  return stored;
}

void StoredAlgorithm::put_in(cublasLtMatmulAlgo_t* memory) const {
  *memory = {};
  std::memcpy(memory, this, sizeof *this);
}

std::optional<blas::Algorithm> StoredAlgorithm::configured() const {
  const auto is_unset_or = [&](Setting setting, uint32_t own) {
    return settings[setting] == 0 || settings[setting] == own;
  };
  const bool splits_well =
      can_split != 0 && settings[reduction_scheme] == CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
  if (!is_unset_or(tile, own_tile) || settings[cluster_shape] != 0 ||
      (settings[swizzle] | settings[custom_option] | settings[stages] | settings[inner_shape]) !=
          0 ||
      (settings[splits] > 1 && !splits_well))
    return std::nullopt;
  blas::Algorithm algorithm{{}, std::max(settings[splits], 1U)};
  algorithm.family.id = static_cast<int>(settings[id]);
  return algorithm;
}

void add_algorithm_functions(FunctionTable& table) {
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoConfigSetAttribute, set_setting);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoConfigGetAttribute, get_setting);
  CUBLAS_LAZY_ADD(table, cublasLtMatmulAlgoCapGetAttribute, get_capability);
}

}  // namespace cublas_lazy::lt
