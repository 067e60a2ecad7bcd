#include "src/backends/gpu/launch/edit_ptx.hpp"

#include <cublas_v2.h>

#include "loader/base/text.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy::builtin {
namespace {

void replace_all(std::string& text, std::string_view old, std::string_view with) {
  for (size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
    text.replace(at, old.size(), with);
}

}  // namespace

unsigned bits_of(Specialisation how) { return bit_cast<unsigned>(how); }

std::string specialised_name(std::string_view name, Specialisation how) {
  return bits_of(how) != 0 ? concat(name, " ", bits_of(how)) : std::string(name);
}

std::string specialised(std::string ptx, Specialisation how) {
  if (bits_of(how) == 0) return ptx;
  replace_all(ptx, ",(0);", concat(",(", bits_of(how), ");"));
  // wgmma computes the transposed product, so B's format comes first.
  replace_all(ptx, ".e4m3.e4m3 ",
              concat(how.b_is_e5m2 ? ".e5m2" : ".e4m3", how.a_is_e5m2 ? ".e5m2 " : ".e4m3 "));
  return ptx;
}

std::string for_dependent_launch(std::string_view ptx) {
  constexpr std::string_view opening = "\n{\n";
  const size_t after_target = ptx.find(".address_size");
  const size_t body = ptx.find(opening, ptx.find(".entry", after_target));
  require(body != std::string_view::npos, CUBLAS_STATUS_INTERNAL_ERROR,
          "a builtin kernel is missing or damaged");
  constexpr std::string_view mark = "{.reg .b32 prior_grid;}";
  std::string code(ptx.substr(body + opening.size()));
  if (code.find(mark) == std::string::npos) code.insert(0, concat(mark, "\n"));
  replace_all(code, mark, "griddepcontrol.wait;\ngriddepcontrol.launch_dependents;");
  return concat(".version 8.0\n.target sm_90\n", ptx.substr(after_target, body - after_target),
                opening, code);
}

}  // namespace cublas_lazy::builtin
