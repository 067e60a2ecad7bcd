#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "loader/base/text.hpp"
#include "loader/os/os.hpp"

namespace cublas_lazy::os {
namespace {

std::string last_error() {
  std::array<char, 128> buffer{};
  return strerror_r(errno, buffer.data(), buffer.size());
}

bool write_all(int descriptor, std::string_view text) noexcept {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) return false;
    text.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

std::string write_file(const std::string& path, int flags, std::string_view text) {
  // O_NONBLOCK keeps a FIFO that nobody reads from hanging the program.
  const int descriptor =
      open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK | flags, 0666);
  if (descriptor < 0) return last_error();
  fcntl(descriptor, F_SETFL, flags & O_APPEND);
  std::string error = write_all(descriptor, text) ? "" : last_error();
  if (close(descriptor) != 0 && error.empty()) error = last_error();
  return error;
}

}  // namespace

void write_to_stderr(std::string_view text) noexcept { write_all(STDERR_FILENO, text); }

std::string system_root() { return "/"; }

std::optional<FileStatus> file_status(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileStatus{{status.st_dev, status.st_ino}, S_ISDIR(status.st_mode)};
}

std::string real_path(const std::string& path) {
  // On the heap: a first call can come from a thread with a small stack.
  std::vector<char> resolved(PATH_MAX);
  return realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path;
}

std::optional<std::string> read_link(const std::string& path) {
  std::vector<char> target(PATH_MAX);
  const ssize_t length = readlink(path.c_str(), target.data(), target.size());
  if (length <= 0) return std::nullopt;
  return std::string(target.data(), static_cast<size_t>(length));
}

// opendir would cost a further system call, and more of them for a large folder.
std::vector<FolderEntry> list_folder(const std::string& path) {
  struct Folder {
    int descriptor;
    ~Folder() {
      if (descriptor >= 0) close(descriptor);
    }
  };
  struct Buffer {
    alignas(dirent64) char bytes[size_t{256} << 10];
  };
  std::vector<FolderEntry> entries;
  const Folder folder{open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  // NOLINTNEXTLINE(modernize-make-unique): that would zero it.
  const std::unique_ptr<Buffer> buffer(new Buffer);
  while (folder.descriptor >= 0) {
    const long size = syscall(SYS_getdents64, folder.descriptor, buffer->bytes, sizeof(Buffer));
    if (size <= 0) break;
    for (long at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(&buffer->bytes[at]);
      const IsLink is_link = entry->d_type == DT_LNK       ? IsLink::yes
                             : entry->d_type == DT_UNKNOWN ? IsLink::unknown
                                                           : IsLink::no;
      if (entry->d_name[0] != '.') entries.push_back({entry->d_name, is_link});
      at += entry->d_reclen;
    }
  }
  return entries;
}

bool matches_pattern(const std::string& name, const std::string& pattern) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

File::File(const std::string& path)
    : descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
  struct stat status {};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) {
    error_ = last_error();
  } else if (!S_ISREG(status.st_mode)) {
    error_ = "not a regular file";
  } else {
    size_ = static_cast<uint64_t>(status.st_size);
  }
}

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

bool File::read(uint64_t offset, void* into, size_t count) const {
  if (!holds(offset, count)) return false;
  for (size_t done = 0; done < count;) {
    const ssize_t got = pread(descriptor_, static_cast<char*>(into) + done, count - done,
                              static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got <= 0) return false;
    done += static_cast<size_t>(got);
  }
  return true;
}

std::string append_to_file(const std::string& path, std::string_view text) {
  return write_file(path, O_APPEND, text);
}

std::string replace_file(const std::string& path, std::string_view text) {
  // Renaming over a link or a device, such as /dev/stderr, would destroy it.
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    return write_file(path, starts_with(path, "/dev/") ? O_APPEND : O_TRUNC, text);
  }
  static std::atomic<unsigned> serial{0};
  const std::string temporary = concat(path, ".", host_name(), ".", process_id(), ".", serial++);
  std::string error = write_file(temporary, O_EXCL, text);
  if (error.empty() && rename(temporary.c_str(), path.c_str()) != 0) error = last_error();
  if (!error.empty()) unlink(temporary.c_str());
  return error;
}

}  // namespace cublas_lazy::os
