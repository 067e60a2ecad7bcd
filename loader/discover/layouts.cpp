#include "loader/discover/layouts.hpp"

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/catalog/library_names.hpp"

namespace cublas_lazy {
namespace {

#ifdef _WIN32
constexpr std::string_view library_patterns[] = {
    "bin",
    "bin/x64",  // From CUDA 13.
    "x64",
    // Inside a wheel's nvidia folder.
    "cublas/bin",
    "cuda_runtime/bin",
    "cu1*/bin/x86_64",
    "bin/x86_64",
    "x86_64",
    "torch/lib",
};

// Folders that are roots in their own right.
constexpr std::string_view nested_patterns[] = {"nvidia", "Lib/site-packages", "Library"};
#else
constexpr std::string_view library_patterns[] = {
    "lib64",
    "lib",
    "targets/x86_64-linux/lib",
    "targets/sbsa-linux/lib",     // Arm servers.
    "targets/aarch64-linux/lib",  // Jetson.
#ifdef __powerpc64__
    "targets/ppc64le-linux/lib",
#endif
    "lib/*-linux-gnu",
    "cublas/lib",
    "cuda_runtime/lib",
    "cu[0-9][0-9]/lib",  // Inside a wheel's nvidia folder.
    "torch/lib",
};

// Folders that are roots in their own right.
constexpr std::string_view nested_patterns[] = {
    "nvidia",
    "lib/python*/*-packages",
    "lib64/python*/*-packages",
    "local/lib/python*/*-packages",
    // The HPC SDK, entered at any level.
    "Linux_*/[0-9]*",
    "[0-9][0-9].*/math_libs",
    "[0-9][0-9].*/cuda",
    "math_libs",
    "cuda",
};
#endif

constexpr int deepest_nesting = 4;

bool is_sdk_component(std::string_view name) { return name == "math_libs" || name == "cuda"; }

bool starts_with_digit(std::string_view path) {
  return !file_name(path).empty() && is_digit(file_name(path)[0]);
}

}  // namespace

Folders::Listing& Folders::listing_of(const std::string& folder) {
  Listing*& known = by_path_[folder];
  if (known == nullptr) {
    // /lib and /usr/lib are often one large folder.
    const std::optional<os::FileStatus> status = os::file_status(folder);
    const bool exists = status && status->is_folder;
    const auto [listing, is_new] = by_id_.try_emplace(exists ? status->id : os::FileId{});
    if (is_new && exists) listing->second.entries = os::list_folder(folder);
    known = &listing->second;
  }
  return *known;
}

bool Folders::is_met_again(const std::string& folder) {
  return std::exchange(listing_of(folder).was_met, true);
}

std::vector<std::string> Folders::glob(const std::string& root, std::string_view pattern) {
  std::vector<std::string> paths{root};
  for (const std::string_view piece : split(pattern, "/")) {
    const std::string part(piece);
    const std::string_view fixed = piece.substr(0, piece.find_first_of("*["));
    if (fixed == piece && piece.data() != pattern.data()) {
      for (std::string& path : paths) path = join_path(path, piece);
      continue;
    }
    std::vector<std::string> matches;
    for (const std::string& folder : paths) {
      for (const auto& [name, is_link] : listing_of(folder).entries) {
        if (!name_starts_with(name, fixed)) continue;
        if (fixed == piece ? name.size() == part.size() : os::matches_pattern(name, part)) {
          matches.push_back(join_path(folder, name));
        }
      }
    }
    paths = std::move(matches);
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

bool Folders::is_listed_as_no_link(const std::string& folder, std::string_view name) const {
  const auto known = by_path_.find(folder);
  if (known == by_path_.end()) return false;
  const std::vector<os::FolderEntry>& entries = known->second->entries;
  return std::any_of(entries.begin(), entries.end(), [&](const os::FolderEntry& entry) {
    return entry.is_link == os::IsLink::no && entry.name == name;
  });
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by links_left.
std::string Folders::resolve(const std::string& path, int& links_left) {
  std::string as_given = "/";
  std::string real = "/";
  for (const std::string_view name : split(path, "/")) {
    const bool is_plain = is_listed_as_no_link(as_given, name) || is_listed_as_no_link(real, name);
    as_given = join_path(as_given, name);
    if (name == "..") real = parent_folder(real);
    if (name == ".." || name == ".") continue;
    const std::string next = join_path(real, name);
    const auto [known, is_new] = real_paths_.try_emplace(next, next);
    const std::optional<std::string> link =
        is_new && !is_plain ? os::read_link(next) : std::nullopt;
    if (link && --links_left >= 0)
      known->second = resolve(is_absolute(*link) ? *link : join_path(real, *link), links_left);
    real = known->second;
  }
  return real;
}

std::string Folders::real_path(const std::string& path) {
  int links_left = 40;
  return is_windows || !is_absolute(path) ? os::real_path(path) : resolve(path, links_left);
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by deepest_nesting.
void Folders::collect(const std::string& root, int depth, std::vector<std::string>& found) {
  found.push_back(root);
  for (const std::string_view pattern : library_patterns) {
    for (std::string& folder : glob(root, pattern)) found.push_back(std::move(folder));
  }
  if (depth == deepest_nesting) return;
  for (const std::string_view pattern : nested_patterns) {
    for (const std::string& nested : glob(root, pattern)) collect(nested, depth + 1, found);
  }
  if (is_sdk_component(file_name(root))) {
    for (const std::string& toolkit : glob(root, "[0-9]*")) collect(toolkit, depth + 1, found);
  }
}

std::vector<std::string> Folders::library_folders(const std::string& root) {
  std::vector<std::string> found;
  collect(root, 0, found);
  // The HPC SDK keeps a toolkit's cuBLAS in a tree of its own, beside "cuda" or "cuda/11.8".
  const bool is_numbered = is_named(parent_folder(root), "cuda") && starts_with_digit(root);
  if (const std::string cuda = is_numbered ? parent_folder(root) : root;
      !is_windows && is_named(cuda, "cuda")) {
    const std::string math = join_path(parent_folder(cuda), "math_libs") + root.substr(cuda.size());
    if (os::file_status(math)) collect(math, 1, found);
  }
  return found;
}

std::vector<std::string> Folders::library_files(const std::string& folder, std::string_view stem) {
  std::vector<const os::FolderEntry*> named;
  for (const os::FolderEntry& entry : listing_of(folder).entries) {
    if (is_library_name(entry.name, stem)) named.push_back(&entry);
  }
  std::vector<std::string> files;
  for (const os::FolderEntry* entry : named) {
    const auto goes_on = [&](const os::FolderEntry* other) {
      return starts_with(other->name, entry->name + ".");
    };
    if (entry->is_link != os::IsLink::yes || std::none_of(named.begin(), named.end(), goes_on))
      files.push_back(join_path(folder, entry->name));
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string install_root(const std::string& library_folder) {
  std::string root = library_folder;
  if (is_windows && (is_named(root, "x64") || is_named(root, "x86_64"))) root = parent_folder(root);
  if (!is_named(root, is_windows ? "bin" : "lib") && !is_named(root, "lib64"))
    return library_folder;
  root = parent_folder(root);
  if (file_name(parent_folder(root)) == "targets") root = parent_folder(parent_folder(root));
  std::string above = parent_folder(root);
  if (is_named(above, "nvidia") && name_starts_with(file_name(root), "cu") &&
      !starts_with(file_name(root), "cuda-")) {
    return above;
  }
  const std::string release = parent_folder(above);
  const bool is_sdk = is_sdk_component(file_name(above)) && starts_with_digit(root) &&
                      starts_with(file_name(parent_folder(release)), "Linux_");
  return is_sdk ? release : root;
}

}  // namespace cublas_lazy
