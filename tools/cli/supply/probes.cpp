#include "tools/cli/supply/probes.hpp"

#include "loader/base/path.hpp"
#include "tools/cli/program/names_in_code.hpp"

namespace cublas_lazy::cli {

bool is_probe(const Request& request, const std::string& program, const Process& process) {
  const std::string& asker = request.askers[0];
  // A path that was put together at run time is one of several that a search tries.
  if (file_name(request.name) != request.name && libraries_named_in(asker).count(request.name) == 0)
    return true;
  const std::optional<KnownLibrary> wanted = covered_library(request.name);
  if (!wanted) return false;

  const auto is_loaded = [&](int major) {
    return std::any_of(request.loaded.begin(), request.loaded.end(), [&](const std::string& path) {
      const Binary& file = read_binary(path);
      return file.is(wanted->library) && major_of(file) == major;
    });
  };
  // It gets the one that is there.
  if (is_loaded(wanted->major)) return false;
  if (wanted->library == Library::runtime && wanted->major != 0 &&
      std::any_of(request.loaded.begin(), request.loaded.end(),
                  [](const std::string& path) { return read_binary(path).is(Library::runtime); }))
    return true;

  // These include what it is linked with.
  const std::set<std::string>& names = libraries_named_in(asker);
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) {
    const std::optional<KnownLibrary> other = covered_library(name);
    if (!other || other->library != wanted->library || name == request.name) return false;
    if (is_loaded(other->major)) return wanted->major != 0;
    return !find_library(name, request.askers, program, process).path.empty();
  });
}

}  // namespace cublas_lazy::cli
