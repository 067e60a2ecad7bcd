#include <cublas.h>

#include "src/entry/export.hpp"

#include "src/generated/legacy.inc"
