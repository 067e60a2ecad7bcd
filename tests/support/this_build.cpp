#include "tests/support/this_build.hpp"

namespace cublas_lazy::test {

const char* const source_folder = CUBLAS_LAZY_SOURCE;
const int headers_major = CUBLAS_LAZY_HEADERS_MAJOR;
const char* const linked_kit = CUBLAS_LAZY_LINKED_KIT;

}  // namespace cublas_lazy::test
