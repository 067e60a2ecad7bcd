// Judges a file by its contents: what it is, which release, and whether it has its own Lt.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loader/catalog/library_names.hpp"
#include "loader/discover/layouts.hpp"
#include "loader/facts/facts.hpp"
#include "loader/formats/library_file.hpp"
#include "loader/os/os.hpp"

namespace cublas_lazy {

bool is_same_file(const std::string& left, const std::string& right);

/// libcublas has never dropped a function, so its exports date it. This names one that shows it to
/// be older than an Lt of version `lt`: a pair that loads without complaint, and is not supported.
const Function* proof_of_older_cublas(const FunctionSet& exports, const Version& lt);

void mark_as_stub(Candidate& candidate);

class Inspector {
 public:
  /// `loaded` holds the modules that have the names of NVIDIA's libraries.
  Inspector(std::vector<const os::Module*> loaded, Folders& folders)
      : loaded_(std::move(loaded)), folders_(folders) {}

  struct BoundLt {
    std::string path;
    bool may_be_its_own;  ///< This decides where the names do not tell both releases.
  };

  /// A libcublas is paired with `bound_lt` if that is given, and else with the Lt of its install.
  Candidate inspect(const std::string& path, const BoundLt* bound_lt = nullptr);

  /// Takes a file for that library of this major, whatever it calls itself and needs.
  Candidate take_on_trust(const std::string& path, Library library, int major);

  /// What the file's name, or its wheel's, says. Nothing unless that is a whole version.
  std::optional<Candidate> guess(const std::string& path);

 private:
  struct Release {
    Version version;
    VersionSource source;

    bool is_revealed() const { return source != VersionSource::exports; }
  };

  Objection identify(const LibraryFile& file, Candidate& candidate) const;
  Release release_of(const std::string& path, const LibraryFile& file, Library library, int major);
  std::optional<Release> release_in_names(const std::string& path, Library library, int major);
  std::optional<Version> wheel_version(const std::string& path, Library library, int major);
  Objection pair_with_lt(const std::string& found_as, std::string_view lt_soname,
                         Candidate& candidate);
  Objection try_lt(const std::string& path, std::string_view soname, bool is_sibling,
                   Candidate& candidate);

  std::vector<const os::Module*> loaded_;
  Folders& folders_;
};

}  // namespace cublas_lazy
