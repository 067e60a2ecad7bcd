#include <cublasLt.h>

#include "src/dispatch/entry/export.hpp"

#include "src/core/generated/lt.inc"
