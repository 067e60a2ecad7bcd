#include "loader/discover/open.hpp"

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/discover/inspect.hpp"
#include "loader/discover/places.hpp"

namespace cublas_lazy {
namespace {

/// cuBLAS passes these on to its Lt. Through a stand-in they would lead back into the choice.
template <class Signature>
Signature* version_query(const Candidate& candidate, const char* name, bool has_stand_in) {
  return os::find_symbol<Signature>(has_stand_in ? candidate.lt_library : candidate.library,
                                    concat(has_stand_in ? "cublasLt" : "cublas", name).c_str());
}

/// The version that an opened library reports, if asking does not start CUDA.
std::optional<Version> reported_version(const Candidate& candidate, bool has_stand_in) {
  if (candidate.component == Component::runtime) {
    auto* get_version = os::find_symbol<int(int*)>(candidate.library, "cudaRuntimeGetVersion");
    int number = 0;
    // Up to 11.8 this call starts the driver.
    if (candidate.version.major < 12 || get_version == nullptr || get_version(&number) != 0) {
      return std::nullopt;
    }
    return from_cuda_number(number);
  }
  auto* get_property = version_query<int(int, int*)>(candidate, "GetProperty", has_stand_in);
  Version version;
  if (get_property == nullptr || get_property(0, &version.major) != 0 ||
      get_property(1, &version.minor) != 0 || get_property(2, &version.patch) != 0) {
    return std::nullopt;
  }
  return version;
}

Objection confirm_lt(const Candidate& candidate) {
  const std::string bound =
      os::bound_dependency(candidate.library, file_name(candidate.lt_path), "cublasLtCreate");
  if (bound.empty() || is_same_file(bound, candidate.lt_path)) return {};
  return {Cause::unmatched_lt, concat("it bound to another install's ", bound)};
}

Objection confirm_version(Candidate& candidate, bool has_stand_in) {
  const std::optional<Version> version = reported_version(candidate, has_stand_in);
  if (!version) return {};
  if (version->major != candidate.version.major) {
    return {Cause::bad_file, concat("once loaded it reports version ", to_string(*version))};
  }
  // cuBLAS reports the version of its Lt, which the files may not have revealed.
  if (candidate.component == Component::cublas &&
      proof_of_older_cublas(candidate.exports, *version) != nullptr) {
    return {Cause::unmatched_lt, concat("its ", file_name(candidate.lt_path),
                                        " is of another release, ", to_string(*version))};
  }
  candidate.version = *version;
  candidate.version_source = VersionSource::library;
  if (auto* embedded = version_query<size_t()>(candidate, "GetCudartVersion", has_stand_in)) {
    candidate.embedded_runtime = static_cast<int>(embedded());
  }
  return {};
}

/// False unless our stand-in has the name of this Lt.
bool lead_stand_in_to_lt(const Candidate& candidate) {
  const Process process = Process::current();
  const os::Module* stand_in = own_stand_in_for_lt(process);
  if (stand_in == nullptr ||
      version_in_name(stand_in->soname)->version.major != candidate.version.major)
    return false;
  std::string error;
  // It stays open, since libcublas will need it.
  auto* lead = os::find_symbol<void(void*)>(os::open_library(stand_in->path, error),
                                            "cublas_lazy_lead_inner_entries_to");
  if (lead != nullptr) lead(candidate.lt_library);
  return lead != nullptr;
}

Objection load(Candidate& candidate) {
  std::string error;
  // Lt goes first and by its full path, or the search path would supply any Lt of that name.
  if (!candidate.lt_path.empty()) candidate.lt_library = os::open_library(candidate.lt_path, error);
  const bool has_stand_in = candidate.lt_library != nullptr && lead_stand_in_to_lt(candidate);
  if (error.empty()) candidate.library = os::open_library(candidate.path, error);
  if (!error.empty()) return {Cause::failed_to_open, "failed to load: " + error};
  if (!candidate.lt_path.empty() && !has_stand_in) {
    if (Objection objection = confirm_lt(candidate)) return objection;
  }
  return confirm_version(candidate, has_stand_in);
}

}  // namespace

void open_candidate(Candidate& candidate) {
  candidate.defect = load(candidate);
  // An Lt left open would hold its soname against the next candidate.
  if (candidate.defect) close_candidate(candidate);
}

void close_candidate(Candidate& candidate) {
  os::close_library(std::exchange(candidate.library, nullptr));
  os::close_library(std::exchange(candidate.lt_library, nullptr));
}

void* find_native(const Candidate& candidate, FunctionId id) {
  const Function& entry = function(id);
  // Catalog names are whole string literals, so they end in a null.
  return os::find_symbol(entry.library == Library::lt ? candidate.lt_library : candidate.library,
                         entry.name.data());
}

}  // namespace cublas_lazy
