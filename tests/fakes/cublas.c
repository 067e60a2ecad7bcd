#include "fake.h"

FAKE_TRACE_LOADING

int cublasLtGetProperty(int property, int* value);

/* As in the real library, the answer is that of whichever Lt it is bound to. */
int cublasGetProperty(int property, int* value) {
  fake_trace(__func__);
  return cublasLtGetProperty(property, value);
}

int cublasCreate_v2(const void** handle) {
  static const int context = 0;
  fake_trace(__func__);
  if (fake_start_driver() != 0) return 1;
  const int status = fake_setting("FAKE_CREATE_STATUS", 0);
  if (status == 0 && handle != NULL) *handle = &context;
  return status;
}

static int math_mode;

int cublasSetMathMode(const void* handle, int mode) {
  fake_trace(__func__);
  if (FAKE_VERSION < 110000 && mode > 1) return 7;
  math_mode = mode;
  return handle == NULL;
}

int cublasGetMathMode(const void* handle, int* mode) {
  fake_trace(__func__);
  if (handle != NULL) *mode = math_mode;
  return handle == NULL;
}

#if FAKE_VERSION < 110000
/* Each member of C gets the sum of its A and its B added, unless the batch is too large. */
static int add_members(const short* a, long long stride_a, const short* b, long long stride_b,
                       short* c, long long stride_c, int count) {
  for (int i = 0; i < count && count <= 65535; ++i)
    c[i * stride_c] = (short)(c[i * stride_c] + a[i * stride_a] + b[i * stride_b]);
  return 0;
}

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */
int cublasHgemmStridedBatched(void* handle, int op_a, int op_b, int m, int n, int k, void* alpha,
                              short* a, int lda, long long stride_a, short* b, int ldb,
                              long long stride_b, void* beta, short* c, int ldc, long long stride_c,
                              int count) {
  fake_trace(__func__);
  return add_members(a, stride_a, b, stride_b, c, stride_c, count);
}

int cublasGemmStridedBatchedEx(void* handle, int op_a, int op_b, int m, int n, int k, void* alpha,
                               short* a, int a_type, int lda, long long stride_a, short* b,
                               int b_type, int ldb, long long stride_b, void* beta, short* c,
                               int c_type, int ldc, long long stride_c, int count) {
  fake_trace(__func__);
  return add_members(a, stride_a, b, stride_b, c, stride_c, count);
}

int cublasGemmBatchedEx(void* handle, int op_a, int op_b, int m, int n, int k, void* alpha,
                        short** a, int a_type, int lda, short** b, int b_type, int ldb, void* beta,
                        short** c, int c_type, int ldc, int count) {
  fake_trace(__func__);
  for (int i = 0; i < count && count <= 65535; ++i) add_members(a[i], 0, b[i], 0, c[i], 0, 1);
  return 0;
}
/* NOLINTEND(misc-unused-parameters) */
#pragma GCC diagnostic pop
#endif

/* Hands every argument back through C, so that a test can see them arrive in order. */
int cublasSgemm_v2(const void* handle, int transa, int transb, int m, int n, int k,
                   const float* alpha, const float* a, int lda, const float* b, int ldb,
                   const float* beta, float* c, int ldc) {
  fake_trace(__func__);
  if (handle == NULL) return 1;
  const float seen[] = {
      (float)transa, (float)transb, (float)m,  (float)n, (float)k, *alpha, *a, (float)lda, *b,
      (float)ldb,    *beta,         (float)ldc};
  memcpy(c, seen, sizeof seen);
  return 0;
}

#if FAKE_VERSION >= 110700
const char* cublasGetStatusString(int status) {
  fake_trace(__func__);
  return status == 3 ? "the resource allocation failed" : "another status";
}
#endif

#ifdef FAKE_NEEDS_HELPER
void cuHelp(void);
void cublasUseHelper(void) { cuHelp(); }
#endif

#ifdef FAKE_NEEDS_NEW_GLIBC
void function_of_a_future_glibc(void);
void cublasUseNewGlibc(void) { function_of_a_future_glibc(); }
#endif
