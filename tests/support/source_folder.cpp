#include "tests/support/source_folder.hpp"

const char* const cublas_lazy::test::source_folder = CUBLAS_LAZY_SOURCE;
