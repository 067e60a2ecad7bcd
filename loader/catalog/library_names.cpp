#include "loader/catalog/library_names.hpp"

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"

namespace cublas_lazy {
namespace {

constexpr std::string_view digits = "0123456789";

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

void skip_hash(std::string_view& name) {
  if (consume(name, "-")) skip(name, "0123456789abcdef");
}

bool is_shared_object_name(std::string_view name, std::string_view stem) {
  if (!consume(name, stem)) return false;
  skip_hash(name);
  return consume(name, ".so") && name.find_first_not_of("0123456789.") == std::string_view::npos;
}

/// Both are in lower case.
bool is_dll_name(std::string_view name, std::string_view stem) {
  consume(name, "lib");
  consume(stem, "lib");
  if (!consume(name, stem) || !ends_with(name, ".dll")) return false;
  name.remove_suffix(4);
  // Only NVIDIA's numbers follow an underscore: openblas_64 takes integers of another size.
  if (consume(name, ends_with(stem, "64") ? "_" : ".")) skip(name, digits);
  skip_hash(name);
  return name.empty();
}

/// cudart64_12 is of major 12, while cudart64_92 and cudart64_102 are of 9.2 and 10.2.
std::optional<ParsedVersion> version_in_dll_name(std::string_view name) {
  constexpr int least_with_minor = 30;
  const size_t at = name.find("64_");
  if (at == std::string_view::npos) return std::nullopt;
  name.remove_prefix(at + 3);
  const std::optional<ParsedVersion> parsed =
      parse_version(name.substr(0, name.find_first_not_of(digits)));
  if (!parsed || parsed->version.major < least_with_minor) return parsed;
  return ParsedVersion{{parsed->version.major / 10, parsed->version.major % 10}, 2};
}

}  // namespace

std::string_view file_stem(Library library) {
  switch (library) {
    case Library::blas: return is_windows ? "cublas64" : "libcublas";
    case Library::lt: return is_windows ? "cublasLt64" : "libcublasLt";
    case Library::runtime: break;
  }
  return is_windows ? "cudart64" : "libcudart";
}

bool is_library_name(std::string_view name, std::string_view stem) {
  return is_windows ? is_dll_name(lower(name), lower(stem)) : is_shared_object_name(name, stem);
}

std::optional<Library> library_of_soname(std::string_view soname) {
  for (const Library library : {Library::blas, Library::lt, Library::runtime}) {
    if (is_library_name(soname, file_stem(library))) return library;
  }
  return std::nullopt;
}

std::optional<ParsedVersion> version_in_name(std::string_view name) {
  if (is_windows) return version_in_dll_name(name);
  const size_t at = name.find(".so.");
  return at == std::string_view::npos ? std::nullopt : parse_version(name.substr(at + 4));
}

}  // namespace cublas_lazy
