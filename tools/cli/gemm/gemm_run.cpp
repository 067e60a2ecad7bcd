#include "tools/cli/gemm/gemm_run.hpp"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include <functional>
#include <memory>
#include <stdexcept>

#include "loader/base/text.hpp"
#include "loader/os/os.hpp"
#include "src/bridge/bridge.hpp"

namespace cublas_lazy::cli {
namespace {

void check(cudaError_t error, const char* call) {
  if (error == cudaSuccess) return;
  throw std::runtime_error(concat(call, " failed with ", cudaGetErrorName(error)));
}

void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(concat(call, " failed with ", bridge::status_name(status)));
}

template <class Pointer, auto destroy>
struct Destroyer {
  using pointer = Pointer;
  void operator()(Pointer resource) const { destroy(resource); }
};

template <class Pointer, auto destroy>
using Owned = std::unique_ptr<void, Destroyer<Pointer, destroy>>;

struct Type {
  const char* name;
  GemmResult (*run)(const Type&, const GemmOptions&);
  cudaDataType input;
  cudaDataType output;
  cublasComputeType_t compute;
  /// The bits that rounding keeps: in the inputs or the result, and in the sums. 0 where it is
  /// exact.
  int result_bits;
  int sum_bits;
};

double error_bound(const Type& type, int k) {
  if (type.sum_bits == 0) return 0;
  // Rounding errors grow with the root of k. Tensor cores truncate, and that grows with k itself.
  const bool may_truncate = type.result_bits < type.sum_bits;
  const double growth = 2 * std::sqrt(k) + (may_truncate ? k / 8.0 : 0);
  return 2 * std::ldexp(1, -type.result_bits) + growth * std::ldexp(1, -type.sum_bits);
}

template <class T>
constexpr bool is_complex = std::is_same_v<T, cuComplex> || std::is_same_v<T, cuDoubleComplex>;

template <class T>
auto widen(T value) {
  if constexpr (is_complex<T>) {
    return std::complex<double>(value.x, value.y);
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<double>(value);
  } else {
    return static_cast<double>(static_cast<float>(value));
  }
}

template <class T>
T random_element(std::mt19937_64& engine) {
  std::uniform_real_distribution<double> uniform(-1, 1);
  if constexpr (is_complex<T>) {
    using Part = decltype(T::x);
    return {static_cast<Part>(uniform(engine)), static_cast<Part>(uniform(engine))};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return static_cast<T>(uniform(engine) * (std::is_integral_v<T> ? 127 : 1));
  } else {
    return T(static_cast<float>(uniform(engine)));
  }
}

/// A matrix on the device with its copy on the host, indexed after `op`.
template <class T>
class Matrix {
 public:
  Matrix(int rows, int columns, const std::string& letter)
      : op_(letter == "N"   ? CUBLAS_OP_N
            : letter == "T" ? CUBLAS_OP_T
                            : CUBLAS_OP_C) {
    if (op_ != CUBLAS_OP_N) std::swap(rows, columns);
    // cuBLAS wants int8 columns to start at multiples of four bytes.
    const int64_t padded = sizeof(T) == 1 ? (rows + int64_t{3}) / 4 * 4 : rows;
    leading_dimension_ = static_cast<int>(std::clamp<int64_t>(padded, 1, INT32_MAX));
    const size_t count = static_cast<size_t>(leading_dimension_) * static_cast<size_t>(columns);
    if (count > os::host_memory().total / 3 / sizeof(T)) {
      throw std::runtime_error(concat("a ", rows, " by ", columns,
                                      " matrix is too large to verify in this host's memory"));
    }
    void* memory = nullptr;
    check(cudaMalloc(&memory, std::max<size_t>(count, 1) * sizeof(T)), "cudaMalloc");
    device_.reset(memory);
    host_.resize(count);
  }

  void randomise(std::mt19937_64& engine) {
    for (T& element : host_) element = random_element<T>(engine);
    check(cudaMemcpy(data(), host_.data(), bytes(), cudaMemcpyHostToDevice), "cudaMemcpy");
  }

  /// With NaN, so that an element left unwritten cannot pass.
  void poison() { check(cudaMemset(data(), 0xff, bytes()), "cudaMemset"); }

  void download() {
    check(cudaMemcpy(host_.data(), data(), bytes(), cudaMemcpyDeviceToHost), "cudaMemcpy");
  }

  auto operator()(int64_t row, int64_t column) const {
    if (op_ != CUBLAS_OP_N) std::swap(row, column);
    const auto value = widen(host_[static_cast<size_t>(row + column * leading_dimension_)]);
    if constexpr (is_complex<T>) {
      if (op_ == CUBLAS_OP_C) return std::conj(value);
    }
    return value;
  }

  T* data() const { return static_cast<T*>(device_.get()); }
  int leading_dimension() const { return leading_dimension_; }
  cublasOperation_t op() const { return op_; }

 private:
  size_t bytes() const { return host_.size() * sizeof(T); }

  cublasOperation_t op_;
  int leading_dimension_;
  Owned<void*, cudaFree> device_;
  std::vector<T> host_;
};

template <class Work>
double seconds_for(int runs, Work work) {
  const auto record = [] {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "cudaEventCreate");
    Owned<cudaEvent_t, cudaEventDestroy> owned(event);
    check(cudaEventRecord(event, nullptr), "cudaEventRecord");
    return owned;
  };
  const auto start = record();
  for (int run = 0; run < runs; ++run) work();
  const auto end = record();
  check(cudaEventSynchronize(end.get()), "the GEMM");
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.get(), end.get()), "cudaEventElapsedTime");
  return milliseconds / 1e3 / runs;
}

/// `typed_gemm` is cublasSgemm or one of its kind, which every release has; or null for GemmEx.
template <class Input, class Output, class Scalar, auto typed_gemm = nullptr>
GemmResult run_as(const Type& type, const GemmOptions& options) {
  const int m = options.m;
  const int n = options.n;
  const int k = options.k;
  cublasHandle_t raw_handle = nullptr;
  check(cublasCreate(&raw_handle), "cublasCreate");
  const Owned<cublasHandle_t, cublasDestroy> handle(raw_handle);

  Matrix<Input> a(m, k, options.transa);
  Matrix<Input> b(k, n, options.transb);
  Matrix<Output> c(m, n, "N");
  std::mt19937_64 engine(options.seed);
  a.randomise(engine);
  b.randomise(engine);

  Scalar one{};
  const Scalar zero{};
  if constexpr (is_complex<Scalar>) {
    one.x = 1;
  } else {
    one = 1;
  }
  const auto multiply = [&] {
    if constexpr (std::is_null_pointer_v<decltype(typed_gemm)>) {
      check(cublasGemmEx(handle.get(), a.op(), b.op(), m, n, k, &one, a.data(), type.input,
                         a.leading_dimension(), b.data(), type.input, b.leading_dimension(), &zero,
                         c.data(), type.output, c.leading_dimension(), type.compute,
                         CUBLAS_GEMM_DEFAULT),
            "cublasGemmEx");
    } else {
      check(typed_gemm(handle.get(), a.op(), b.op(), m, n, k, &one, a.data(), a.leading_dimension(),
                       b.data(), b.leading_dimension(), &zero, c.data(), c.leading_dimension()),
            "the GEMM");
    }
  };

  // The first call loads kernels, so a second one tells how many runs to time.
  constexpr double time_to_spend = 0.2;
  multiply();
  GemmResult result;
  result.runs = options.repeat;
  if (result.runs == 0) {
    result.runs =
        static_cast<int>(std::clamp(time_to_spend / seconds_for(1, multiply), 1.0, 1000.0));
  }
  c.poison();
  result.seconds = seconds_for(result.runs, multiply);
  c.download();

  result.deviation =
      deviation_of_product<decltype(c(0, 0))>(m, n, k, std::cref(a), std::cref(b), std::cref(c));
  result.bound = error_bound(type, k);
  result.operations = (is_complex<Input> ? 8.0 : 2.0) * m * n * k;
  return result;
}

constexpr Type types[] = {
    {"f32", run_as<float, float, float, cublasSgemm>, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F,
     24, 24},
    {"f64", run_as<double, double, double, cublasDgemm>, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F,
     52, 52},
    {"f16", run_as<__half, __half, float>, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, 11, 24},
    {"bf16", run_as<__nv_bfloat16, __nv_bfloat16, float>, CUDA_R_16BF, CUDA_R_16BF,
     CUBLAS_COMPUTE_32F, 8, 24},
    {"tf32", run_as<float, float, float>, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, 10,
     24},
    {"int8", run_as<int8_t, int32_t, int32_t>, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, 0, 0},
    {"c32", run_as<cuComplex, cuComplex, cuComplex, cublasCgemm>, CUDA_C_32F, CUDA_C_32F,
     CUBLAS_COMPUTE_32F, 24, 24},
    {"c64", run_as<cuDoubleComplex, cuDoubleComplex, cuDoubleComplex, cublasZgemm>, CUDA_C_64F,
     CUDA_C_64F, CUBLAS_COMPUTE_64F, 52, 52},
};

}  // namespace

std::vector<std::string> gemm_type_names() {
  std::vector<std::string> names;
  for (const Type& type : types) names.emplace_back(type.name);
  return names;
}

GemmResult run_gemm(const GemmOptions& options) {
  for (const Type& type : types) {
    if (options.type == type.name) return type.run(type, options);
  }
  throw std::runtime_error("unknown type " + options.type);
}

}  // namespace cublas_lazy::cli
