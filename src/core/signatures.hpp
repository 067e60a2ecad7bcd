// Every entry point's type (signature_NAME) and slot (slot_NAME).
#pragma once

#include <cublasLt.h>
#include <cublasXt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "src/core/graphics.hpp"
#include "src/core/slot.hpp"

#define CUBLAS_LAZY_ENTRY(Result, name, parameters, arguments) \
  CUBLAS_LAZY_DECLARE_SLOT(Result, slot_##name, signature_##name, parameters)
#include "src/core/blas_entries.hpp"
#include "src/core/runtime_entries.hpp"
#undef CUBLAS_LAZY_ENTRY
