#include "tools/cli/supply/own_library.hpp"

#include "loader/base/path.hpp"
#include "loader/discover/inspect.hpp"
#include "loader/facts/describe.hpp"
#include "tools/cli/node/this_node.hpp"

namespace cublas_lazy::cli {
namespace {

/// NVIDIA's say so when they are called.
bool is_stub(const std::string& path) {
  constexpr uint64_t largest_stub = 4 << 20;
  const os::File file(path);
  std::string bytes(file.size() <= largest_stub ? file.size() : 0, '\0');
  return file.read(0, bytes.data(), bytes.size()) &&
         (bytes.find("stub version") != std::string::npos ||
          is_named(parent_folder(os::real_path(path)), "stubs"));
}

/// By their size and their two ends, which hold the build id and the tables. An Lt has 500 MB.
bool are_copies(const std::string& left, const std::string& right) {
  const auto outline = [](const std::string& path) {
    const os::File file(path);
    const size_t count = std::min<uint64_t>(file.size(), 64 << 10);
    std::string ends(2 * count, '\0');
    file.read(0, ends.data(), count);
    file.read(file.size() - count, &ends[count], count);
    return std::pair(file.size(), ends);
  };
  return outline(left) == outline(right);
}

/// Also for one that only has NVIDIA's name, such as a tracer's or another maker's.
Candidate taken_on_trust(const std::string& path, Library library, int major) {
  Folders folders;
  const int own_major = major_of(read_binary(path));
  Candidate candidate =
      Inspector({}, folders).take_on_trust(path, library, own_major != 0 ? own_major : major);
  if (!candidate.defect && is_stub(path)) mark_as_stub(candidate);
  return candidate;
}

std::string lt_name_of(const Binary& cublas) {
  for (const std::string& name : cublas.needed) {
    const std::optional<KnownLibrary> known = covered_library(name);
    if (known && known->library == Library::lt && major_of(cublas) != 0) return name;
  }
  return {};
}

std::string first_unresolved(const Binary& cublas, const Binary& lt) {
  for (const std::string& name : cublas.cuda_imports) {
    if (starts_with(name, "cublasLt") && lt.cuda_exports.count(name) == 0) return name;
  }
  return {};
}

}  // namespace

OwnLibrary pair_of(const std::string& cublas, int major, const std::string& lt,
                   const std::vector<std::string>& loaded) {
  const Binary& file = read_binary(cublas);
  if (lt_name_of(file).empty()) {
    Candidate candidate = taken_on_trust(cublas, Library::blas, major);
    if (!lt.empty()) candidate.lt_path = os::real_path(lt);
    return {candidate, {}};
  }
  Folders folders;
  std::vector<os::Module> modules(loaded.size());
  std::transform(loaded.begin(), loaded.end(), modules.begin(), module_of);
  std::vector<const os::Module*> pointers(loaded.size());
  std::transform(modules.begin(), modules.end(), pointers.begin(),
                 [](const os::Module& module) { return &module; });
  Inspector inspector(pointers, folders);
  if (lt.empty()) return {inspector.inspect(cublas), {}};

  // Only an Lt of its own that differs speaks against this one.
  const Candidate by_itself = Inspector({}, folders).inspect(cublas);
  const Inspector::BoundLt bound_lt{lt, by_itself.defect || are_copies(by_itself.lt_path, lt)};
  Candidate bound = inspector.inspect(cublas, &bound_lt);
  const std::string unresolved = bound.defect ? "" : first_unresolved(file, read_binary(lt));
  if (read_binary(lt).is_stand_in()) {
    bound.defect = {Cause::unmatched_lt, "a stand-in has the name of its Lt"};
  } else if (!unresolved.empty()) {
    bound.defect = {Cause::unmatched_lt, concat("its ", file_name(lt), " lacks ", unresolved)};
  }
  if (!bound.defect) return {bound, {}};
  const std::string fault =
      concat(describe(bound), " would get ", lt, ", and ", bound.defect.reason);
  Candidate in_install = inspector.inspect(cublas);
  return {!in_install.defect && in_install.lt_path == os::real_path(lt) ? bound : in_install,
          fault};
}

OwnLibrary own_library(Library library, int major, const std::string& found,
                       const Dependencies& loading, const std::vector<std::string>& loaded) {
  std::string cublas = library == Library::blas ? found : "";
  for (const Binary& file : loading.files()) {
    const bool needs_it = major_of(file) == major && file.is(Library::blas) && !file.is_stand_in();
    if (library == Library::lt && cublas.empty() && needs_it &&
        loading.locate(lt_name_of(file)).path == found)
      cublas = file.path;
  }
  if (cublas.empty()) {
    if (found.empty()) return {};
    return {taken_on_trust(found, library, major), {}};
  }
  const std::string lt_name = lt_name_of(read_binary(cublas));
  std::string lt = lt_name.empty() ? "" : loading.locate(lt_name).path;
  for (const std::string& path : loaded) {
    if (!lt_name.empty() && read_binary(path).soname == lt_name) lt = path;
  }
  return pair_of(cublas, major, lt, loaded);
}

}  // namespace cublas_lazy::cli
