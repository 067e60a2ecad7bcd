#include "tests/fuzz/properties.hpp"

#include <nlohmann/json.hpp>

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/formats/library_file.hpp"
#include "loader/formats/loader_cache.hpp"
#include "loader/report/report.hpp"
#include "tests/support/files.hpp"

namespace cublas_lazy::test {
namespace {

std::string broken_by_bounds(std::string_view text) {
  const std::optional<VersionBounds> bounds = VersionBounds::parse(text);
  if (!bounds) return {};
  const std::optional<VersionBounds> again = VersionBounds::parse(bounds->to_string());
  for (const Version& version :
       {Version{10, 2, 2}, Version{11, 11, 3}, Version{12, 4, 5}, Version{14, 0, 0}}) {
    if (!again || again->allows(version) != bounds->allows(version))
      return "bounds mean the same once printed";
  }
  return {};
}

std::string broken_by_names(const LibraryFile& file, std::string_view bytes) {
  if (!file.defect.empty())
    return file.exports.empty() && file.soname.empty() ? "" : "a defect leaves no names";
  if (file.exports.size() > most_symbols || file.needed.size() > most_dynamic_entries)
    return "the limits hold";
  for (const std::string_view name :
       {file.soname, file.exports.empty() ? file.soname : file.exports.back()}) {
    if (name.size() > longest_name || bytes.find(name) == std::string_view::npos)
      return "names come from the file";
  }
  return {};
}

}  // namespace

std::string broken_by_library_file(std::string_view bytes) {
  const LibraryFile program = LibraryFile::read_elf(MemorySource(bytes), FileKind::any);
  if (program.imports.size() > most_symbols) return "the limits hold";
  return broken_by_names(program, bytes) +
         broken_by_names(LibraryFile::read_elf(MemorySource(bytes)), bytes);
}

std::string broken_by_dll(std::string_view bytes) {
  const LibraryFile file = LibraryFile::read_pe(MemorySource(bytes));
  if (file.imports.size() > most_symbols) return "the limits hold";
  if (!file.imports.empty() && !contains(file.needed, file.imports.back().library))
    return "an import is from a DLL that is needed";
  if (file.stated_version.find_first_not_of("0123456789.") != std::string::npos)
    return "a version is numbers";
  return broken_by_names(file, bytes) +
         broken_by_names(LibraryFile::read_pe(MemorySource(bytes), FileKind::any), bytes);
}

std::string broken_by_loader_cache(std::string_view bytes) {
  for (const std::string& folder : folders_in_loader_cache(MemorySource(bytes))) {
    if (!is_absolute(folder)) return "folders are absolute";
  }
  return {};
}

std::string broken_by_setting(std::string_view text) {
  Report report;
  RawSettings raw;
  raw.values.fill(std::string(text));
  report.facts.settings = parse_settings(raw, FunctionSet().set(), "/home/user");
  const Settings& settings = report.facts.settings;
  if (settings.path.empty() || settings.backends.empty())
    return "there is always a path and a backend";
  if (contains(settings.path, "")) return "no entry of the path is empty";
  if (contains(settings.backends, Backend::cpu) && lower(text).find("cpu") == std::string::npos) {
    return "the cpu is never used unless named";
  }
  for (const std::string& error : settings.errors) {
    if (!starts_with(error, "CUBLAS_LAZY_")) return "a message names its variable";
  }
  report.selection = select(report.facts);
  if (!nlohmann::json::accept(to_json(report))) return "the report is valid JSON";
  if (to_text(report).find('\x1b') != std::string::npos)
    return "the report cannot drive a terminal";
  return broken_by_bounds(text);
}

}  // namespace cublas_lazy::test
