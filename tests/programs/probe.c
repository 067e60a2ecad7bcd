/* Makes the calls that its arguments name, in order, and prints a line of "name=result" for each.
 */
#include <cublasLt.h>
#include <cublas_lazy/compat.h>
#include <cublas_lazy/cublas_lazy.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifndef _WIN32
#include <sys/wait.h>
#endif

static cublasHandle_t handle;
static const char* argument; /* What follows the colon in the current command. */

static void print_text(const char* text) { printf("%s", text != NULL ? text : "(null)"); }

static void create(void) { printf("%d", cublasCreate(&handle)); }

static void sgemm(void) {
  const float alpha = 6, a = 7, b = 9, beta = 11;
  float c[12] = {0};
  printf("%d", cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_C, 3, 4, 5, &alpha, &a, 8, &b, 10, &beta,
                           c, 12));
  for (int i = 0; i < 12; ++i) printf(" %g", c[i]);
}

static void gemm_ex(void) {
  printf("%d", cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, 0, 0, 0, NULL, NULL, CUDA_R_32F, 1,
                            NULL, CUDA_R_32F, 1, NULL, NULL, CUDA_R_32F, 1, CUBLAS_COMPUTE_32F,
                            CUBLAS_GEMM_DEFAULT));
}

/* The argument is the type of the matrices. Only a fake driver survives their addresses. */
static void typed_product(void) {
  int type_number = 0;
  int side = 1;
  int depth = 1;
  sscanf(argument, "%d,%d,%d", &type_number, &side, &depth);
  const cudaDataType type = (cudaDataType)type_number;
  static _Alignas(16) double numbers[3] = {1.0001, 0, 1.0001};
  printf("%d", cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, depth, numbers, numbers,
                            type, side, numbers, type, depth, numbers, numbers + 2, type, side,
                            type == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                            CUBLAS_GEMM_DEFAULT));
}

/* For the fake of cuBLAS 10, which adds. Prints how many members did not get all three calls. */
static void large_batches(void) {
  enum { COUNT = 140000 };
  static short a[COUNT], b[2 * COUNT], c[3 * COUNT];
  static void* members[3][COUNT];
  for (size_t i = 0; i < COUNT; ++i) {
    a[i] = (short)(i % 101);
    b[2 * i] = (short)(i % 7);
    members[0][i] = a + i;
    members[1][i] = b + 2 * i;
    members[2][i] = c + 3 * i;
  }
  const cublasOperation_t op = CUBLAS_OP_N;
  const cudaDataType f16 = CUDA_R_16F;
  cublasGemmStridedBatchedEx(handle, op, op, 1, 1, 1, a, a, f16, 1, 1, b, f16, 1, 2, a, c, f16, 1,
                             3, COUNT, CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT);
  cublasGemmBatchedEx(handle, op, op, 1, 1, 1, a, (const void**)members[0], f16, 1,
                      (const void**)members[1], f16, 1, a, members[2], f16, 1, COUNT,
                      CUBLAS_COMPUTE_16F, CUBLAS_GEMM_DEFAULT);
  /* Only C++ has its declaration. */
  int cublasHgemmStridedBatched(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                                void*, void*, int, long long, void*, int, long long, void*, void*,
                                int, long long, int);
  cublasHgemmStridedBatched(handle, op, op, 1, 1, 1, a, a, 1, 1, b, 1, 2, a, c, 1, 3, COUNT);
  int wrong = 0;
  for (size_t i = 0; i < COUNT; ++i) wrong += c[3 * i] != 3 * (a[i] + b[2 * i]);
  printf("%d", wrong);
}

static void use_device(void) { printf("%d", cudaSetDevice(atoi(argument))); }

static void set_workspace(void) { printf("%d", cublasSetWorkspace(handle, NULL, 0)); }

static void version(void) {
  int parts[3] = {-1, -1, -1};
  cublasStatus_t status = cublasGetProperty(MAJOR_VERSION, &parts[0]);
  if (status == CUBLAS_STATUS_SUCCESS) status = cublasGetProperty(MINOR_VERSION, &parts[1]);
  if (status == CUBLAS_STATUS_SUCCESS) status = cublasGetProperty(PATCH_LEVEL, &parts[2]);
  if (status == CUBLAS_STATUS_SUCCESS) printf("%d.%d.%d", parts[0], parts[1], parts[2]);
  if (status != CUBLAS_STATUS_SUCCESS) printf("status %d", status);
}

static void packed_versions(void) {
  printf("%zu %zu", cublasLtGetVersion(), cublasGetCudartVersion());
}

static void status_text(void) {
  const cublasStatus_t status = (cublasStatus_t)atoi(argument);
  printf("%s: %s", cublasGetStatusName(status), cublasGetStatusString(status));
}

static void lt_layout(void) {
  cublasLtMatrixLayout_t layout = NULL;
  printf("%d", cublasLtMatrixLayoutCreate(&layout, CUDA_R_32F, 2, 2, 2));
  if (layout != NULL) cublasLtMatrixLayoutDestroy(layout);
}

/* The argument is the matrices' type, and then "own" for an algorithm that uses tensor cores. */
static void lt_product(void) {
  cublasLtMatmulDesc_t product = NULL;
  cublasLtMatrixLayout_t layout = NULL;
  const cublasLtMatmulAlgo_t own = {{1}};
  cublasLtMatmulDescCreate(&product, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  cublasLtMatrixLayoutCreate(&layout, (cudaDataType)atoi(argument), 2, 2, 2);
  const int large = 65536;
  if (strstr(argument, "batch") != NULL)
    cublasLtMatrixLayoutSetAttribute(layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &large,
                                     sizeof large);
  printf("%d", cublasLtMatmul((cublasLtHandle_t)&own, product, NULL, NULL, layout, NULL, layout,
                              NULL, NULL, layout, NULL, layout,
                              strstr(argument, "own") != NULL ? &own : NULL, NULL, 0, NULL));
  cublasLtMatmulDescDestroy(product);
  cublasLtMatrixLayoutDestroy(layout);
}

/* The status, and the mode that the handle then has. */
static void math_mode(void) {
  cublasMath_t mode = CUBLAS_DEFAULT_MATH;
  printf("%d ", cublasSetMathMode(handle, (cublasMath_t)atoi(argument)));
  cublasGetMathMode(handle, &mode);
  printf("%d", mode);
}

/* Sets the target if there is an argument. */
static void sm_count(void) {
  int count = -1;
  if (*argument != '\0') cublasSetSmCountTarget(handle, atoi(argument));
  const cublasStatus_t status = cublasGetSmCountTarget(handle, &count);
  printf("%d %d", status, count);
}

static void destroy(void) { printf("%d", cublasDestroy(handle)); }

static void lt_logger(void) { printf("%d", cublasLtLoggerSetLevel(0)); }

static void allocate(void) {
  static void* memory;
  printf("%d", cudaMalloc(&memory, *argument != '\0' ? (size_t)atol(argument) : 16));
}

static void runtime_version(void) {
  int number = -1;
  const cudaError_t error = cudaRuntimeGetVersion(&number);
  printf("%d %d", error, number);
}

static void driver_version(void) {
  int number = -1;
  const cudaError_t error = cudaDriverGetVersion(&number);
  printf("%d %d", error, number);
}

static void error_text(void) { print_text(cudaGetErrorString((cudaError_t)atoi(argument))); }

static void last_error(void) {
  printf("%d", strcmp(argument, "peek") == 0 ? cudaPeekAtLastError() : cudaGetLastError());
}

/* Its struct differs in every major. */
static void trim_pool(void) { printf("%d", cudaMemPoolTrimTo(NULL, 0)); }

static void new_graph(void) {
  cudaGraph_t graph = NULL;
  printf("%d", cudaGraphCreate(&graph, 0));
}

static void unmap_graphics(void) { printf("%d", cudaGraphicsUnmapResources(0, NULL, NULL)); }

static void choose_device(void) {
  static struct cudaDeviceProp wanted;
  int device = -1;
  const cudaError_t error = cudaChooseDevice(&device, &wanted);
  printf("%d %d", error, device);
}

/* Leaves the GPU with less than a mebibyte. */
static void fill_gpu(void) {
  void* memory = NULL;
  int blocks = 0;
  for (size_t size = (size_t)1 << 34; size >= 4096; size /= 2) {
    while (cudaMalloc(&memory, size) == cudaSuccess) ++blocks;
  }
  cudaGetLastError();
  printf("%d", blocks > 0);
}

static void backend(void) { printf("%d %d", cublas_lazy_available(), cublas_lazy_get_backend()); }

static void reason(void) { print_text(cublas_lazy_unavailable_reason()); }

static void path(void) {
  print_text(cublas_lazy_library_path((cublas_lazy_library)atoi(argument)));
}

static void library_version(void) {
  printf("%d", cublas_lazy_library_version((cublas_lazy_library)atoi(argument)));
}

static void service(void) { printf("%d", cublas_lazy_function_service(argument)); }

/* NAME=value sets, and NAME alone takes back. */
static void set(void) {
  char* name = strdup(argument);
  char* value = strchr(name, '=');
  if (value != NULL) *value++ = '\0';
  const cublas_lazy_status status = cublas_lazy_set(name, value);
  printf("%d%s%s", status, status == CUBLAS_LAZY_OK ? "" : " ", cublas_lazy_set_error());
  free(name);
}

/* The argument, if any, is the size of the buffer. */
static void report(void) {
  const size_t length = cublas_lazy_report(CUBLAS_LAZY_FORMAT_JSON, NULL, 0);
  const size_t size = *argument != '\0' ? (size_t)atol(argument) : length;
  char* text = malloc(size);
  if (cublas_lazy_report(CUBLAS_LAZY_FORMAT_JSON, text, size) == length) print_text(text);
  free(text);
}

static void load(void) { print_text(dlopen(argument, RTLD_NOW) != NULL ? "0" : dlerror()); }

static void plugin(void) {
  void* library = dlopen(argument, RTLD_NOW);
  const char* (*cublas_path)(void) = NULL;
  if (library != NULL) *(void**)&cublas_path = dlsym(library, "plugin_cublas_path");
  print_text(cublas_path != NULL ? cublas_path() : dlerror());
}

static void count(void) {
  void* library = dlopen(argument, RTLD_NOW);
  int (*plugin_count)(void) = NULL;
  if (library != NULL) *(void**)&plugin_count = dlsym(library, "plugin_count");
  printf("%d", plugin_count != NULL ? plugin_count() : -1);
}

static void unload(void) {
  void* library = dlopen(argument, RTLD_NOW | RTLD_NOLOAD);
  printf("%d", library != NULL ? dlclose(library) + dlclose(library) : -1);
}

static void change_folder(void) { printf("%d", chdir(argument)); }

#ifdef _WIN32
static void side_effects(void) {
  SetLastError(ERROR_HANDLE_EOF);
  cublasSetWorkspace(NULL, NULL, 0);
  const int is_kept = GetLastError() == ERROR_HANDLE_EOF;
  char folder[MAX_PATH] = "";
  GetDllDirectoryA(sizeof folder, folder);
  printf("last error %s, modes %u %lu, DLL folder '%s'", is_kept ? "kept" : "changed",
         GetErrorMode(), GetThreadErrorMode(), folder);
}

static void fork_here(void) { printf("Windows has no fork"); }
#else
static void side_effects(void) {
  errno = EDOM;
  cublasSetWorkspace(NULL, NULL, 0);
  printf("%s ", errno == EDOM ? "errno kept" : "errno changed");
  print_text(dlerror());
}

/* The remaining calls are made in a child. */
static void fork_here(void) {
  fflush(stdout);
  const pid_t child = fork();
  int status = 0;
  if (child != 0)
    _exit(waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 99);
  printf("0");
}
#endif

static const struct {
  const char* name;
  void (*run)(void);
} commands[] = {{"create", create},
                {"sgemm", sgemm},
                {"gemm_ex", gemm_ex},
                {"product", typed_product},
                {"large_batches", large_batches},
                {"device", use_device},
                {"set_workspace", set_workspace},
                {"version", version},
                {"packed_versions", packed_versions},
                {"status_text", status_text},
                {"lt_layout", lt_layout},
                {"lt_product", lt_product},
                {"lt_logger", lt_logger},
                {"math_mode", math_mode},
                {"sm_count", sm_count},
                {"destroy", destroy},
                {"malloc", allocate},
                {"runtime_version", runtime_version},
                {"driver_version", driver_version},
                {"error_text", error_text},
                {"last_error", last_error},
                {"choose_device", choose_device},
                {"trim_pool", trim_pool},
                {"new_graph", new_graph},
                {"unmap_graphics", unmap_graphics},
                {"fill_gpu", fill_gpu},
                {"backend", backend},
                {"reason", reason},
                {"path", path},
                {"library_version", library_version},
                {"service", service},
                {"set", set},
                {"report", report},
                {"load", load},
                {"plugin", plugin},
                {"count", count},
                {"unload", unload},
                {"chdir", change_folder},
                {"side_effects", side_effects},
                {"fork", fork_here}};

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    const size_t length = strcspn(argv[i], ":");
    size_t index = 0;
    while (strlen(commands[index].name) != length ||
           strncmp(commands[index].name, argv[i], length) != 0) {
      if (++index == sizeof commands / sizeof *commands) return 2;
    }
    printf("%s=", commands[index].name);
    argument = argv[i] + length + (argv[i][length] == ':');
    commands[index].run();
    printf("\n");
  }
  return 0;
}
