#include "src/dispatch/entry/resolve.hpp"

#include "src/core/blas_entries.hpp"
