#include "src/core/constants.hpp"

#include <cstring>

#include "src/core/errors.hpp"

namespace cublas_lazy {

const Constant* callers_constant(Rows<Constant> constants, int number) {
  for (const Constant& row : constants) {
    if (row.number == number && row.is_known_to_caller()) return &row;
  }
  return nullptr;
}

void give_attribute(const void* value, size_t its_size, void* buffer, size_t size,
                    size_t* written) {
  require_blas_output(size == 0 ? written : buffer);
  require(size == 0 || size == its_size, CUBLAS_STATUS_INVALID_VALUE,
          "the size is not the attribute's");
  if (size != 0) std::memcpy(buffer, value, size);
  if (written != nullptr) *written = its_size;
}

}  // namespace cublas_lazy
