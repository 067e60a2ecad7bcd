#include "src/bridge/constants.hpp"

namespace cublas_lazy::bridge {

const Constant* lacking_constant(Rows<Constant> constants, int number, Component component) {
  const Constant* meant = nullptr;
  for (const Constant& row : constants) {
    const bool is_callers =
        row.first.major <= CUBLAS_VER_MAJOR && Version{CUBLAS_VER_MAJOR} < row.end;
    if (row.number == number && is_callers) meant = &row;
  }
  const Version loaded = loaded_version(component);
  return meant != nullptr && (loaded < meant->first || loaded >= meant->end) ? meant : nullptr;
}

}  // namespace cublas_lazy::bridge
