#include "src/bridge/constants.hpp"

namespace cublas_lazy::bridge {

const Constant* lacking_constant(Rows<Constant> constants, int number, Component component) {
  const Constant* meant = callers_constant(constants, number);
  const Version loaded = loaded_version(component);
  return meant != nullptr && (loaded < meant->first || loaded >= meant->end) ? meant : nullptr;
}

}  // namespace cublas_lazy::bridge
