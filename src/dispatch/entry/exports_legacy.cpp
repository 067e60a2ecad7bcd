#include <cublas.h>

#include "src/dispatch/entry/export.hpp"

#include "src/core/generated/legacy.inc"
