// Whether the numbers suit emulation shows only on the device. So both the emulated and the native
// product are queued, and a kernel gives one of them the scalars that make it return at once.
#include "src/backends/gpu/gemm/emulation.hpp"

#include "src/backends/gpu/gemm/gemm.hpp"
#include "src/backends/gpu/gemm/geometry.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"
#include "src/backends/gpu/launch/scratch.hpp"
#include "src/blas/ops/views.hpp"

namespace cublas_lazy::builtin {
namespace {

constexpr int bf16_bytes = 2;
constexpr Index split_k_bytes = Index{4} << 20;

/// A split-K would add the parts in another order, and a product with 1 would then not be exact.
blas::Queue without_scratch(cudaStream_t stream) { return {stream, {{nullptr, 0}}, true}; }

}  // namespace

bool EmulatedGemm::takes(const GemmCall& native) {
  const GemmFacts& facts = native.facts();
  const double elements = static_cast<double>(facts.m + facts.n) * static_cast<double>(facts.k) *
                          static_cast<double>(facts.batch_count);
  return facts.precision == Precision::f32 && native.device().tier >= Tier::tensor &&
         !facts.is_fused && !facts.is_triangle && facts.k > 0 && facts.k < 1 << 27 &&
         std::min(facts.m, facts.n) > 32 && elements < 0x1p32;
}

EmulatedGemm::EmulatedGemm(const Product& problem, const GemmCall& native, const blas::Queue& queue)
    : problem_(problem),
      native_(native),
      queue_(queue),
      depth_(emulating_products * scratch_pitch(native.facts().k, bf16_bytes)) {
  const GemmFacts& facts = native.facts();
  const auto bytes_of = [&](size_t input) {
    return facts.lines_of(input) * facts.batch_count_of(input) * depth_ * bf16_bytes;
  };
  offsets_ = offsets_of_areas<4>({bytes_of(0), bytes_of(1), sizeof(EmulationState), split_k_bytes});
}

StoredBatch EmulatedGemm::parts_of(size_t input, char* scratch) const {
  const Index lines = native_.facts().lines_of(input);
  const Index count = native_.facts().batch_count_of(input);
  return {
      {scratch + offsets_[input], depth_, count > 1 ? depth_ * lines : 0, false, true, false, 0},
      depth_,
      lines,
      count,
      bf16_bytes};
}

FusedProduct EmulatedGemm::product_of_parts(char* scratch) const {
  const auto matrix_of = [&](size_t input) {
    const StoredBatch parts = parts_of(input, scratch);
    Matrix matrix = blas::dense(parts.matrix.data, Type::bf16, depth_, parts.columns, depth_);
    matrix.batch_step = parts.matrix.batch_stride;
    return matrix;
  };
  FusedProduct emulated{problem_};
  emulated.product.a = blas::transposed(matrix_of(0));
  emulated.product.b = matrix_of(1);
  emulated.promotes_bf16_sums = true;
  return emulated;
}

double EmulatedGemm::time() const {
  // Four more launches, and promotion's share.
  constexpr double start = 10;
  constexpr double slower_by = 1.2;
  // Planning looks only at the alignment of an address.
  alignas(cache_line_bytes) static char anywhere = 0;
  const GemmCall call(product_of_parts(&anywhere), without_scratch(queue_.stream));
  const double moved_bytes = static_cast<double>(offsets_[2]) * 1.5;
  return start + moved_bytes / 1e3 / call.device().rates.memory_bytes_per_ns +
         slower_by * call.time_of(call.best_plan());
}

bool EmulatedGemm::queue() const {
  const Launcher launcher(queue_.stream);
  if (scratch_bytes() > launcher.device().scratch_bytes) return false;
  const Kernel splitter = launcher.load("portable_split_f32_f32");
  const Kernel chooser = launcher.load("portable_choose_emulation_f32");
  const Scratch scratch(launcher.generation(), queue_, scratch_bytes());
  if (scratch.data() == nullptr) return false;

  auto* state = reinterpret_cast<EmulationState*>(scratch.data() + offsets_[2]);
  check(driver::cuMemsetD8Async(state, 0, sizeof *state, queue_.stream),
        "the scratch memory cannot be written");
  const EmulationArguments arguments{
      native_.packing_into({parts_of(0, scratch.data()), parts_of(1, scratch.data())}), state};
  launcher.launch(splitter, {{blocks_of(arguments.packing), 1, 1}, vector_threads}, &arguments);
  launcher.launch(chooser, {{1, 1, 1}, 1}, &arguments);
  const auto queue_with_scalars = [&](FusedProduct fused, const float* scalars,
                                      const blas::Queue& its_queue) {
    fused.product.alpha.on_device = scalars;
    fused.product.beta.on_device = scalars + 1;
    fused.product.allows_emulation = false;
    queue_gemm(fused, std::nullopt, its_queue);
  };
  queue_with_scalars(product_of_parts(scratch.data()), state->scalars[0],
                     without_scratch(queue_.stream));
  queue_with_scalars({problem_}, state->scalars[1],
                     {queue_.stream, {{scratch.data() + offsets_[3], split_k_bytes}}, true});
  return true;
}

}  // namespace cublas_lazy::builtin
