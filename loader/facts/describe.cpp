#include "loader/facts/describe.hpp"

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/catalog/toolkits.hpp"

namespace cublas_lazy {

Version toolkit_of(const Candidate& candidate) {
  return candidate.component == Component::cublas ? toolkit_of_cublas(candidate.version)
                                                  : candidate.version.truncated(2);
}

std::string_view name_of(Component component) {
  return component == Component::cublas ? "cuBLAS" : "CUDA runtime";
}

std::string_view name_of(Origin origin) {
  switch (origin) {
    case Origin::explicit_path: return "path";
    case Origin::loaded: return "loaded";
    case Origin::shipped: return "shipped";
    case Origin::environment: return "environment";
    case Origin::toolkit_variable: return "toolkit_variable";
    case Origin::system: return "system";
    case Origin::usual: break;
  }
  return "usual_place";
}

std::string_view name_of(Cause cause) {
  switch (cause) {
    case Cause::bad_file: return "bad_file";
    case Cause::stub: return "stub";
    case Cause::this_library: return "this_library";
    case Cause::unmatched_lt: return "unmatched_lt";
    case Cause::failed_to_open: return "failed_to_open";
    case Cause::outside_path: return "outside_path";
    case Cause::unsupported_version: return "unsupported_version";
    case Cause::excluded_version: return "excluded_version";
    case Cause::driver_too_old: return "driver_too_old";
    case Cause::gpu_too_old: return "gpu_too_old";
    case Cause::no_native_code: return "no_native_code";
    case Cause::lacks_required: return "lacks_required";
    case Cause::none: break;
  }
  return "";
}

std::string_view name_of(VersionSource source) {
  switch (source) {
    case VersionSource::exports: return "exports";
    case VersionSource::file_name: return "file_name";
    case VersionSource::wheel_metadata: return "wheel_metadata";
    case VersionSource::version_resource: return "version_resource";
    case VersionSource::library: return "library";
    case VersionSource::unknown: break;
  }
  return "";
}

std::string version_text(const Candidate& candidate) {
  if (candidate.version_source == VersionSource::unknown) return {};
  return to_string(candidate.version, candidate.component == Component::cublas ? 3 : 2);
}

std::string describe_release(Component component, const Version& version) {
  if (component == Component::runtime) return "CUDA runtime " + to_string(version, 2);
  const Version toolkit = toolkit_of_cublas(version);
  return concat(
      "cuBLAS ", to_string(version),
      toolkit == version.truncated(2) ? "" : concat(" (CUDA ", to_string(toolkit, 2), ")"));
}

std::string describe(const Candidate& candidate) {
  if (candidate.version_source == VersionSource::unknown) return candidate.path;
  return concat(describe_release(candidate.component, candidate.version),
                candidate.version_source == VersionSource::exports ? " or later" : "", " in ",
                parent_folder(candidate.path));
}

std::string describe_gpus(const std::vector<Gpu>& gpus, const std::vector<size_t>& indexes) {
  std::vector<std::string> names;
  for (const size_t index : indexes) {
    const Gpu& gpu = gpus[index];
    names.push_back(concat("GPU ", index, " (", gpu.name, gpu.name.empty() ? "" : ", ",
                           "capability ", to_string(gpu.capability, 2), ")"));
  }
  return join(names, ", ");
}

}  // namespace cublas_lazy
