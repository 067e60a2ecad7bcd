/* An ordinary cuBLAS program. Nothing in it knows of cublas_lazy; only the link line differs:
 *
 *   cc sgemm.c -lcublas_lazy -ldl -lpthread -lm     in place of     cc sgemm.c -lcublas -lcudart
 */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { M = 96, N = 64, K = 80 };

#define CHECK(call) check((int)(call), #call)

static void check(int status, const char* call) {
  if (status == 0) return;
  fprintf(stderr, "%s failed with status %d\n", call, status);
  exit(EXIT_FAILURE);
}

static float* copy_to_device(const float* matrix, int rows, int columns) {
  void* device = NULL;
  CHECK(cudaMalloc(&device, sizeof(float) * (size_t)rows * (size_t)columns));
  CHECK(cublasSetMatrix(rows, columns, sizeof(float), matrix, rows, device, rows));
  return (float*)device;
}

int main(void) {
  /* Small whole numbers, so that the product is exact and can be compared with ==. */
  static float a[M * K], b[K * N], c[M * N];
  for (int i = 0; i < M * K; ++i) a[i] = (float)(i % 7 - 3);
  for (int i = 0; i < K * N; ++i) b[i] = (float)(i % 11 - 5);

  cublasHandle_t handle = NULL;
  CHECK(cublasCreate(&handle));
  float* device_a = copy_to_device(a, M, K);
  float* device_b = copy_to_device(b, K, N);
  float* device_c = copy_to_device(c, M, N);

  const float alpha = 1;
  const float beta = 0;
  CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, M, N, K, &alpha, device_a, M, device_b, K,
                    &beta, device_c, M));
  CHECK(cudaMemcpy(c, device_c, sizeof c, cudaMemcpyDeviceToHost));

  int wrong = 0;
  for (int j = 0; j < N; ++j) {
    for (int i = 0; i < M; ++i) {
      float expected = 0;
      for (int p = 0; p < K; ++p) expected += a[i + p * M] * b[p + j * K];
      wrong += c[i + j * M] != expected;
    }
  }

  int version = 0;
  CHECK(cublasGetVersion(handle, &version));
  printf("cuBLAS version %d: %d of %d elements are wrong\n", version, wrong, M * N);

  CHECK(cudaFree(device_a));
  CHECK(cudaFree(device_b));
  CHECK(cudaFree(device_c));
  CHECK(cublasDestroy(handle));
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
