#include "src/core/errors.hpp"

RESULT refused() { return cublas_lazy::failure<RESULT>(1); }
