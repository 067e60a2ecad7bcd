#include "src/entry/resolve.hpp"

#include "src/entry/blas_entries.hpp"
