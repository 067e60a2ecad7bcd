/* Asks and tells cublas_lazy about its choice. Computing needs nothing from this header.
 *
 * Every function may be called from any thread. All but cublas_lazy_version and cublas_lazy_set
 * make the choice if it is still open, which loads the libraries and starts CUDA. Returned strings
 * stay valid for as long as the library is loaded. On Windows all text is UTF-8. */
#ifndef CUBLAS_LAZY_CUBLAS_LAZY_H
#define CUBLAS_LAZY_CUBLAS_LAZY_H

#include <stddef.h>

#include "autolink.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum cublas_lazy_status {
  CUBLAS_LAZY_OK = 0,
  CUBLAS_LAZY_UNKNOWN_SETTING = 1,
  CUBLAS_LAZY_INVALID_VALUE = 2,
  CUBLAS_LAZY_TOO_LATE = 3, /* The first use has fixed the settings. */
  CUBLAS_LAZY_OUT_OF_MEMORY = 4
} cublas_lazy_status;

typedef enum cublas_lazy_backend {
  CUBLAS_LAZY_BACKEND_NONE = 0,
  CUBLAS_LAZY_BACKEND_VENDOR = 1,
  CUBLAS_LAZY_BACKEND_BUILTIN = 2,
  CUBLAS_LAZY_BACKEND_CPU = 3
} cublas_lazy_backend;

typedef enum cublas_lazy_library {
  CUBLAS_LAZY_LIBRARY_CUBLAS = 0,
  CUBLAS_LAZY_LIBRARY_CUBLAS_LT = 1,
  CUBLAS_LAZY_LIBRARY_RUNTIME = 2,
  CUBLAS_LAZY_LIBRARY_DRIVER = 3
} cublas_lazy_library;

typedef enum cublas_lazy_service {
  CUBLAS_LAZY_SERVICE_UNKNOWN = 0,  /* No entry point has this name. */
  CUBLAS_LAZY_SERVICE_MISSING = 1,  /* Calling it returns an error. */
  CUBLAS_LAZY_SERVICE_NATIVE = 2,   /* NVIDIA's own function. */
  CUBLAS_LAZY_SERVICE_ADAPTER = 3,  /* NVIDIA's, with its arguments translated. */
  CUBLAS_LAZY_SERVICE_FALLBACK = 4, /* Ours, in place of one that NVIDIA's library lacks. */
  CUBLAS_LAZY_SERVICE_CPU = 5,      /* The cpu backend's. */
  CUBLAS_LAZY_SERVICE_BUILTIN = 6   /* The builtin backend's. */
} cublas_lazy_service;

typedef enum cublas_lazy_format {
  CUBLAS_LAZY_FORMAT_TEXT = 0,
  CUBLAS_LAZY_FORMAT_JSON = 1
} cublas_lazy_format;

/* The version of cublas_lazy itself, such as "0.1.0". */
const char* cublas_lazy_version(void);

/* Gives a CUBLAS_LAZY_* variable a value for this module, overriding the environment. The prefix
 * may be left out of `name`. A null `value` takes the override back. Call it before first use.
 * What the program itself sets also holds for the modules that set nothing.
 * On failure nothing changes, and cublas_lazy_set_error says why. */
cublas_lazy_status cublas_lazy_set(const char* name, const char* value);

/* Why this thread's last cublas_lazy_set failed, or "". Valid until its next cublas_lazy_set. */
const char* cublas_lazy_set_error(void);

/* 1 if a GEMM can be computed, else 0. Logs no error, so a program can probe quietly. */
int cublas_lazy_available(void);

/* Why cublas_lazy_available is 0, or "". */
const char* cublas_lazy_unavailable_reason(void);

/* Who computes. The runtime can be builtin under NVIDIA's cuBLAS, and the reverse. */
cublas_lazy_backend cublas_lazy_get_backend(void);

/* The file in use, or null if there is none. */
const char* cublas_lazy_library_path(cublas_lazy_library library);

/* major * 10000 + minor * 100 + patch, or 0 if the library is not in use. For the driver it is the
 * newest CUDA version that the driver supports. */
int cublas_lazy_library_version(cublas_lazy_library library);

/* How a function is served. `name` is a symbol ("cublasSgemm_v2") or a name as source code spells
 * it ("cublasSgemm"). */
cublas_lazy_service cublas_lazy_function_service(const char* name);

/* Writes the report as snprintf would: at most `size` bytes including the closing null. Returns
 * the length of the whole report, or 0 on failure. */
size_t cublas_lazy_report(cublas_lazy_format format, char* buffer, size_t size);

#ifdef __cplusplus
}
#endif

#endif
