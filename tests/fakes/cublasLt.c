#include "fake.h"

FAKE_TRACE_LOADING

int cublasLtGetProperty(int property, int* value) {
  const int parts[] = {FAKE_VERSION / 10000, FAKE_VERSION / 100 % 100, FAKE_VERSION % 100};
  fake_trace(__func__);
  if (value == NULL || property < 0 || property > 2) return 7;
  *value = parts[property];
  return 0;
}

int cublasLtCreate(const void** handle) {
  static const int context = 0;
  fake_trace(__func__);
  if (fake_start_driver() != 0) return 1;
  if (handle != NULL) *handle = &context;
  return 0;
}

#if FAKE_VERSION < 110000
/* Enough of Lt 10 to show which algorithm a product gets. Like the real one, it prefers tensor
 * cores unless the preference forbids them. A descriptor is an array of its attributes. */
enum { MATH_MODE_MASK = 2, USES_TENSOR_CORES = 8, ATTRIBUTES = 16, INVALID_VALUE = 7 };

static int create(long** descriptor, int attribute, long value) {
  if (descriptor == NULL) return INVALID_VALUE;
  *descriptor = calloc(ATTRIBUTES, sizeof(long));
  (*descriptor)[attribute] = value;
  return 0;
}

static int copy(void* to, const void* from, size_t size) {
  if (size == 0) return INVALID_VALUE;
  memcpy(to, from, size);
  return 0;
}

#define FAKE_DESCRIPTOR(kind)                                                            \
  int cublasLt##kind##Destroy(long* descriptor) {                                        \
    fake_trace(__func__);                                                                \
    free(descriptor);                                                                    \
    return 0;                                                                            \
  }                                                                                      \
  int cublasLt##kind##SetAttribute(long* descriptor, int at, void* value, size_t size) { \
    return copy(size == 0 ? NULL : descriptor + at, value, size);                        \
  }                                                                                      \
  int cublasLt##kind##GetAttribute(long* descriptor, int at, void* value, size_t size) { \
    return copy(value, size == 0 ? NULL : descriptor + at, size);                        \
  }
FAKE_DESCRIPTOR(MatmulDesc)
FAKE_DESCRIPTOR(MatmulPreference)
FAKE_DESCRIPTOR(MatrixLayout)

int cublasLtMatmulDescCreate(long** product, int type) { return create(product, 0, type); }

int cublasLtMatmulPreferenceCreate(long** preference) {
  fake_trace(__func__);
  return create(preference, MATH_MODE_MASK, 1);
}

int cublasLtMatrixLayoutCreate(long** layout, int type) {
  fake_trace(__func__);
  return create(layout, 0, type);
}

/* NOLINTBEGIN(misc-unused-parameters): they only put the others in their places. */
#pragma GCC diagnostic ignored "-Wunused-parameter"
int cublasLtMatmulAlgoGetHeuristic(void* handle, void* product, void* a, void* b, void* c, void* d,
                                   const long* preference, int wanted, long* algorithm,
                                   int* count) {
  *algorithm = preference[MATH_MODE_MASK];
  *count = 1;
  return 0;
}

int cublasLtMatmulAlgoCapGetAttribute(const long* algorithm, int at, void* value, size_t size) {
  return at == USES_TENSOR_CORES ? copy(value, algorithm, size) : INVALID_VALUE;
}

int cublasLtMatmul(void* handle, void* product, void* alpha, void* a, void* a_layout, void* b,
                   void* b_layout, void* beta, void* c, void* c_layout, void* d, void* d_layout,
                   const long* algorithm) {
  fake_trace(algorithm == NULL || *algorithm != 0 ? "on_tensor_cores" : "in_full_precision");
  return 0;
}
/* NOLINTEND(misc-unused-parameters) */
#endif
