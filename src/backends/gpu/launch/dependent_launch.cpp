#include "src/backends/gpu/launch/dependent_launch.hpp"

#include <cublas_v2.h>

#include "loader/base/text.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::builtin {

std::string for_dependent_launch(std::string_view ptx) {
  constexpr std::string_view opening = "\n{\n";
  const size_t after_target = ptx.find(".address_size");
  const size_t body = ptx.find(opening, ptx.find(".entry", after_target));
  require(body != std::string_view::npos, CUBLAS_STATUS_INTERNAL_ERROR,
          "a builtin kernel is missing or damaged");
  return concat(".version 8.0\n.target sm_90\n", ptx.substr(after_target, body - after_target),
                opening, "griddepcontrol.wait;\ngriddepcontrol.launch_dependents;\n",
                ptx.substr(body + opening.size()));
}

}  // namespace cublas_lazy::builtin
