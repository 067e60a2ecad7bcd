// Everything the loader asks of the operating system. Each platform implements this one header.
// All text is UTF-8 on Windows.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "loader/base/byte_source.hpp"
#include "loader/base/platform.hpp"
#include "loader/formats/note.hpp"

namespace cublas_lazy::os {

// The process.

/// True for setuid and the like, where whoever started the process must not steer it.
bool is_privileged();

/// The value that other libraries see, even in a privileged process.
std::optional<std::string> unguarded_environment(const char* name);

/// Empty if the variable is not set or the process is privileged.
inline std::string environment(const char* name) {
  return is_privileged() ? "" : unguarded_environment(name).value_or("");
}

/// Of all variables that are set.
std::vector<std::string> environment_names();

long process_id();
std::string host_name();
void write_to_stderr(std::string_view text) noexcept;
void sleep_one_millisecond();

/// While it lives, the thread cannot be cancelled. Afterwards errno, and Windows's last error, are
/// as the caller left them.
class UndisturbedCaller {
 public:
  UndisturbedCaller();
  ~UndisturbedCaller();
  UndisturbedCaller(const UndisturbedCaller&) = delete;
  UndisturbedCaller& operator=(const UndisturbedCaller&) = delete;

 private:
  int errno_;
  int thread_state_ = 0;
};

struct Memory {
  size_t total = 0;
  size_t available = 0;
};
Memory host_memory();
int processor_count();

// Files.

using FileId = std::pair<uint64_t, uint64_t>;

struct FileStatus {
  FileId id;
  bool is_folder = false;
};

/// What the system's own folders lie under: "/", or the Windows folder.
std::string system_root();

/// Follows links.
std::optional<FileStatus> file_status(const std::string& path);

/// The absolute path with links resolved; `path` itself if that fails.
std::string real_path(const std::string& path);

/// What a symbolic link holds. Nothing for any other file, and nothing on Windows.
std::optional<std::string> read_link(const std::string& path);

enum class IsLink { no, yes, unknown };

struct FolderEntry {
  std::string name;
  IsLink is_link = IsLink::unknown;
};

/// In no order; none if the folder cannot be read.
std::vector<FolderEntry> list_folder(const std::string& path);

/// Shell-style matching with `*` and, except on Windows, `[...]`.
bool matches_pattern(const std::string& name, const std::string& pattern);

/// A regular file, read without mapping it: touching a mapped file past its end kills the process.
class File final : public ByteSource {
 public:
  explicit File(const std::string& path);
  ~File() override;
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  /// Why the file cannot be read; empty if it can.
  const std::string& error() const { return error_; }
  uint64_t size() const override { return size_; }
  bool read(uint64_t offset, void* into, size_t count) const override;

 private:
  std::conditional_t<is_windows, void*, int> descriptor_;
  uint64_t size_ = 0;
  std::string error_;
};

/// Both return what went wrong, or nothing. A reader never sees a replaced file half written.
std::string append_to_file(const std::string& path, std::string_view text);
std::string replace_file(const std::string& path, std::string_view text);

// Libraries.

struct Module {
  std::string path;    ///< As it was named, so it may lead through links.
  std::string soname;  ///< The name that others import it by: on Windows, that of its file.
  std::vector<std::string> needed;
  std::vector<std::string> run_paths;  ///< As linked, with $ORIGIN unexpanded.
  bool is_program = false;
  bool holds_this_code = false;
  bool has_rpath = false;  ///< Its run paths are of the old kind, which precede LD_LIBRARY_PATH.
  std::optional<Note::Contents> note{};  // NOLINT(readability-redundant-member-init): for GCC.
};
/// In the order in which they were loaded.
std::vector<Module> loaded_modules();

/// Shows the notes of each module, in the same order. The module stays mapped meanwhile, so `visit`
/// must not throw, wait or load anything.
void visit_notes(const std::function<void(std::string_view notes)>& visit);

/// The first of `names` that leads to a program's file, or else that file. A virtual environment's
/// Python is a link that leads out of it. Not on Windows.
std::string as_started(const std::string& program, const std::vector<std::string>& names);

/// Whether this code is part of the program itself.
bool is_in_the_program();

/// Binds every symbol now, and adds none to the global scope. Null and `error` on failure.
void* open_library(const std::string& path, std::string& error);
void close_library(void* library);
void* find_symbol(void* library, const char* name);

/// The file that `library` was bound to for a dependency, which has this name and exports this
/// symbol. Empty if that does not show.
std::string bound_dependency(void* library, std::string_view name, const char* symbol);

/// Asked from a destructor of this module: whether it runs for an unloading, and not for the exit.
bool is_being_unloaded() noexcept;

template <class Signature>
Signature* find_symbol(void* library, const char* name) {
  return reinterpret_cast<Signature*>(find_symbol(library, name));
}

}  // namespace cublas_lazy::os
