// Where toolkits, wheels, conda and the HPC SDK put their libraries.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "loader/os/os.hpp"

namespace cublas_lazy {

/// Reads each folder once, since thousands of ranks may share the file system.
class Folders {
 public:
  /// The paths under `root` that match a relative pattern such as "lib/python*/site-packages". A
  /// fixed part after the first is taken on trust, which spares reading the folders on the way.
  std::vector<std::string> glob(const std::string& root, std::string_view pattern);

  /// The library folders of whatever `root` is: a library folder, a toolkit, an environment.
  std::vector<std::string> library_folders(const std::string& root);

  /// The files in `folder` named like `stem` ("libcublas"), with or without a version. A link
  /// whose name is the start of another's is taken to lead to the same file, and left out.
  std::vector<std::string> library_files(const std::string& folder, std::string_view stem);

  /// Whether a call before this one was for the same folder, by whatever path.
  bool is_met_again(const std::string& folder);

  /// As os::real_path, but it asks about each link once, and not about what a listing has shown.
  std::string real_path(const std::string& path);

 private:
  struct Listing {
    std::vector<os::FolderEntry> entries;
    bool was_met = false;
  };

  Listing& listing_of(const std::string& folder);
  void collect(const std::string& root, int depth, std::vector<std::string>& found);
  bool is_listed_as_no_link(const std::string& folder, std::string_view name) const;
  std::string resolve(const std::string& path, int& links_left);

  std::map<std::string, Listing*> by_path_;
  std::map<os::FileId, Listing> by_id_;
  std::map<std::string, std::string> real_paths_;
};

/// The folder that holds a whole install, given one of its library folders.
std::string install_root(const std::string& library_folder);

}  // namespace cublas_lazy
