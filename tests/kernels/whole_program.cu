// An ordinary CUDA program with kernels of its own. It takes the steps that its arguments name,
// and prints "name=ok" or what went wrong.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdio>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#define CHECK(call) check(static_cast<int>(call), #call)
#define EXPECT(condition) check((condition) ? 0 : -1, #condition)

__constant__ float factor;
__device__ int launches = 100;
__managed__ int shared_with_host = 7;

__global__ void scale(float* values) {
  values[threadIdx.x] *= factor;
  if (threadIdx.x == 0) ++launches;
}

__global__ void add(float* values, float amount) { values[threadIdx.x] += amount; }

__global__ void double_managed() { shared_with_host *= 2; }

namespace {

constexpr int size = 16;
constexpr int elements = size * size;

void check(int status, const char* what) {
  if (status != 0) throw std::runtime_error(std::to_string(status) + " from " + what);
}

template <class Element>
Element* upload(const std::vector<Element>& host) {
  Element* device = nullptr;
  CHECK(cudaMalloc(&device, host.size() * sizeof(Element)));
  CHECK(cudaMemcpy(device, host.data(), host.size() * sizeof(Element), cudaMemcpyHostToDevice));
  return device;
}

float* filled(float value) { return upload(std::vector<float>(elements, value)); }

bool holds(const float* device, float value) {
  std::vector<float> host(elements);
  CHECK(cudaDeviceSynchronize());
  CHECK(cudaMemcpy(host.data(), device, elements * sizeof(float), cudaMemcpyDeviceToHost));
  return host == std::vector<float>(elements, value);
}

cublasHandle_t handle() {
  static cublasHandle_t made = nullptr;
  if (made == nullptr) CHECK(cublasCreate(&made));
  return made;
}

const float one = 1;
const float zero = 0;

void launch() {
  add<<<1, elements>>>(nullptr, 0);
  CHECK(cudaGetLastError());
}

void kernel() {
  float* values = filled(1);
  const auto inner_launch = [&] {
    add<<<1, elements>>>(values, 2);
    return 4.0F;
  };
  add<<<1, elements>>>(values, inner_launch());
  CHECK(cudaGetLastError());
  EXPECT(holds(values, 7));
  add<<<1, 4096>>>(values, 1);
  EXPECT(cudaGetLastError() != cudaSuccess);
}

void variables() {
  float* values = filled(2);
  const float three = 3;
  CHECK(cudaMemcpyToSymbol(factor, &three, sizeof three));
  scale<<<1, elements>>>(values);
  EXPECT(holds(values, 6));
  int count = 0;
  CHECK(cudaMemcpyFromSymbol(&count, launches, sizeof count));
  EXPECT(count == 101);
}

void managed() {
  shared_with_host += 1;
  double_managed<<<1, 1>>>();
  CHECK(cudaDeviceSynchronize());
  EXPECT(shared_with_host == 16);
}

void properties() {
  cudaDeviceProp device;
  CHECK(cudaGetDeviceProperties(&device, 0));
  int processors = 0;
  CHECK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  EXPECT(device.multiProcessorCount == processors && device.warpSize == 32);
  cudaFuncAttributes function;
  CHECK(cudaFuncGetAttributes(&function, add));
  EXPECT(function.maxThreadsPerBlock == device.maxThreadsPerBlock && function.numRegs > 0);
}

void launch_with_attributes() {
  float* values = filled(1);
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  const cudaLaunchConfig_t configuration{1, elements, 0, nullptr, &cooperative, 1};
  CHECK(cudaLaunchKernelEx(&configuration, add, values, 2.0F));
  EXPECT(holds(values, 3));
}

/// Only when compiled for per-thread streams is the null stream the one that is being captured.
void per_thread() {
  float* values = filled(1);
  cudaGraph_t graph = nullptr;
  size_t nodes = 0;
  CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  add<<<1, elements>>>(values, 1);
  const cudaLaunchConfig_t configuration{1, elements, 0, nullptr, nullptr, 0};
  CHECK(cudaLaunchKernelEx(&configuration, add, values, 1.0F));
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  CHECK(cudaStreamGetCaptureInfo(nullptr, &status, nullptr));
  CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  CHECK(cudaGraphGetNodes(graph, nullptr, &nodes));
  EXPECT(nodes == 2 && status == cudaStreamCaptureStatusActive);
}

void wide_gemm() {
  float* product = filled(-1);
  CHECK(cublasSgemm_64(handle(), CUBLAS_OP_N, CUBLAS_OP_T, size, size, size, &one, filled(2), size,
                       filled(3), size, &zero, product, size));
  EXPECT(holds(product, 6 * size));
}

void grouped_gemm() {
  const cublasOperation_t operations[] = {CUBLAS_OP_N, CUBLAS_OP_T};
  const int sizes[] = {size, size};
  const int depths[] = {4, 8};
  const int members[] = {1, 2};
  const float alphas[] = {1, 2};
  const float betas[] = {0, 1};
  const std::vector<float*> results{filled(1), filled(1), filled(1)};
  float** inputs = upload(std::vector<float*>{filled(1), filled(2), filled(3)});
  CHECK(cublasSgemmGroupedBatched(handle(), operations, operations, sizes, sizes, depths, alphas,
                                  inputs, sizes, inputs, sizes, betas, upload(results), sizes, 2,
                                  members));
  EXPECT(holds(results[0], 4) && holds(results[1], 65) && holds(results[2], 145));
}

void lt_with_bias() {
  cublasLtHandle_t lt = nullptr;
  cublasLtMatmulDesc_t product = nullptr;
  cublasLtMatrixLayout_t layout = nullptr;
  cublasLtMatmulPreference_t preference = nullptr;
  CHECK(cublasLtCreate(&lt));
  CHECK(cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F));
  CHECK(cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, size, size, size));
  CHECK(cublasLtMatmulPreferenceCreate(&preference));
  const cublasLtEpilogue_t epilogue = CUBLASLT_EPILOGUE_BIAS;
  const float* bias = filled(5);
  const uint64_t no_workspace = 0;
  CHECK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_EPILOGUE, &epilogue,
                                       sizeof epilogue));
  CHECK(cublasLtMatmulDescSetAttribute(product, CUBLASLT_MATMUL_DESC_BIAS_POINTER, &bias,
                                       sizeof bias));
  CHECK(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                             &no_workspace, sizeof no_workspace));
#if CUBLAS_VER_MAJOR == 11
  CHECK(cublasLtMatmulPreferenceSetAttribute(preference, CUBLASLT_MATMUL_PREF_EPILOGUE_MASK,
                                             &epilogue, sizeof epilogue));
#endif
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  CHECK(cublasLtMatmulAlgoGetHeuristic(lt, product, layout, layout, layout, layout, preference, 1,
                                       &best, &found));
  EXPECT(found == 1);
  float* result = filled(-1);
  CHECK(cublasLtMatmul(lt, product, &one, filled(2), layout, filled(3), layout, &zero, result,
                       layout, result, layout, &best.algo, nullptr, 0, nullptr));
  EXPECT(holds(result, 6 * size + 5));
}

void graph() {
  float* input = filled(0);
  float* product = filled(0);
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cublasSetStream(handle(), stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  add<<<1, elements, 0, stream>>>(input, 1);
  CHECK(cublasSgemm_64(handle(), CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one, input, size,
                       input, size, &one, product, size));
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  CHECK(cudaStreamGetCaptureInfo(stream, &status, &id));
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t runnable = nullptr;
  CHECK(cudaStreamEndCapture(stream, &captured));
  CHECK(cudaGraphInstantiate(&runnable, captured, nullptr, nullptr, 0));
  EXPECT(status == cudaStreamCaptureStatusActive && holds(product, 0));
  CHECK(cudaGraphLaunch(runnable, stream));
  CHECK(cudaGraphLaunch(runnable, stream));
  EXPECT(holds(product, size * (1 + 4)));
  CHECK(cublasSetStream(handle(), nullptr));
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> steps = {
      {"launch", launch},
      {"kernel", kernel},
      {"variables", variables},
      {"managed", managed},
      {"properties", properties},
      {"launch_with_attributes", launch_with_attributes},
      {"per_thread", per_thread},
      {"wide_gemm", wide_gemm},
      {"grouped_gemm", grouped_gemm},
      {"lt_with_bias", lt_with_bias},
      {"graph", graph}};
  for (int i = 1; i < argc; ++i) {
    try {
      steps.at(argv[i])();
      std::printf("%s=ok\n", argv[i]);
    } catch (const std::exception& error) {
      std::printf("%s=%s\n", argv[i], error.what());
    }
  }
}
