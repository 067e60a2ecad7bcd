#include <array>

#include "loader/base/path.hpp"
#include "loader/os/os.hpp"
#include "loader/os/windows/win32.hpp"

namespace cublas_lazy::os {
namespace {

constexpr size_t largest_transfer = size_t{1} << 30;

/// Keeps nobody else from the file. On failure the last error says why.
Handle open_file(const std::string& path, DWORD access, DWORD disposition) {
  const std::wstring system_path = to_system_path(path);
  DWORD error = 0;
  Handle file;
  {
    const NoDialogs quiet;
    // Without backup semantics a folder cannot be opened.
    file.reset(CreateFileW(system_path.c_str(), access,
                           FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                           disposition, access == 0 ? FILE_FLAG_BACKUP_SEMANTICS : 0, nullptr));
    error = GetLastError();
  }
  SetLastError(error);
  return file;
}

bool write_all(HANDLE file, std::string_view text) noexcept {
  for (DWORD written = 0; !text.empty(); text.remove_prefix(written)) {
    const auto count = static_cast<DWORD>(std::min(text.size(), largest_transfer));
    if (WriteFile(file, text.data(), count, &written, nullptr) == 0 || written == 0) return false;
  }
  return true;
}

std::string write_file(const std::string& path, DWORD access, DWORD disposition,
                       std::string_view text) {
  const Handle file = open_file(path, access, disposition);
  return file.get() != INVALID_HANDLE_VALUE && write_all(file.get(), text) ? "" : error_text();
}

}  // namespace

void write_to_stderr(std::string_view text) noexcept {
  HANDLE stream = GetStdHandle(STD_ERROR_HANDLE);
  DWORD ignored = 0;
  // A console reads bytes in a code page of its own. This allocates nothing, as it also reports
  // that memory has run out.
  std::array<wchar_t, 2048> wide{};
  const int length =
      GetConsoleMode(stream, &ignored) == 0
          ? 0
          : MultiByteToWideChar(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), wide.data(),
                                static_cast<int>(wide.size()));
  if (length > 0) {
    WriteConsoleW(stream, wide.data(), static_cast<DWORD>(length), &ignored, nullptr);
  } else {
    write_all(stream, text);
  }
}

std::string system_root() { return parent_folder(to_utf8(filled_by(GetSystemDirectoryW))); }

std::optional<FileStatus> file_status(const std::string& path) {
  const NoDialogs quiet;
  const DWORD attributes = GetFileAttributesW(to_system_path(path).c_str());
  if (attributes == INVALID_FILE_ATTRIBUTES) return std::nullopt;
  // Network shares and ReFS do not promise that a file's index is its own, so its real path serves.
  const std::string real = lower(real_path(path));
  return FileStatus{{std::hash<std::string>()(real), real.size()},
                    (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0};
}

std::string real_path(const std::string& path) {
  const Handle file = open_file(path, 0, OPEN_EXISTING);
  const std::wstring resolved = filled_by([&](wchar_t* buffer, DWORD size) {
    return file.get() == INVALID_HANDLE_VALUE
               ? 0
               : GetFinalPathNameByHandleW(file.get(), buffer, size, 0);
  });
  // Some RAM disks and cloud drives cannot resolve a path.
  return from_system_path(resolved.empty() ? to_system_path(path) : resolved);
}

std::optional<std::string> read_link(const std::string& /*path*/) { return std::nullopt; }

std::vector<FolderEntry> list_folder(const std::string& path) {
  struct Closer {
    void operator()(HANDLE search) const { FindClose(search); }
  };
  const NoDialogs quiet;
  std::vector<FolderEntry> names;
  WIN32_FIND_DATAW entry{};
  HANDLE found =
      FindFirstFileExW(to_system_path(join_path(path, "*")).c_str(), FindExInfoBasic, &entry,
                       FindExSearchNameMatch, nullptr, FIND_FIRST_EX_LARGE_FETCH);
  if (found == INVALID_HANDLE_VALUE) return names;
  const std::unique_ptr<void, Closer> search(found);
  do {
    if (entry.cFileName[0] != L'.') names.push_back({to_utf8(entry.cFileName)});
  } while (FindNextFileW(search.get(), &entry) != 0);
  return names;
}

// The system's matcher is in shlwapi, which every program would then have to link.
bool matches_pattern(const std::string& name, const std::string& pattern) {
  // With a slash at each end, the first and last pieces can only match there.
  const std::string text = lower(concat("/", name, "/"));
  const std::string pieces = lower(concat("/", pattern, "/"));
  size_t at = 0;
  for (const std::string_view piece : split(pieces, "*")) {
    at = text.find(piece, at);
    if (at == std::string::npos) return false;
    at += piece.size();
  }
  return true;
}

File::File(const std::string& path)
    : descriptor_(open_file(path, GENERIC_READ, OPEN_EXISTING).release()) {
  LARGE_INTEGER size{};
  if (descriptor_ == INVALID_HANDLE_VALUE) {
    error_ = error_text();
  } else if (GetFileType(descriptor_) != FILE_TYPE_DISK || GetFileSizeEx(descriptor_, &size) == 0) {
    error_ = "not a regular file";
  } else {
    size_ = static_cast<uint64_t>(size.QuadPart);
  }
}

File::~File() { HandleCloser()(descriptor_); }

bool File::read(uint64_t offset, void* into, size_t count) const {
  if (!holds(offset, count) || count > largest_transfer) return false;
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset);
  place.OffsetHigh = static_cast<DWORD>(offset >> 32U);
  DWORD got = 0;
  return count == 0 || (ReadFile(descriptor_, into, static_cast<DWORD>(count), &got, &place) != 0 &&
                        got == count);
}

std::string append_to_file(const std::string& path, std::string_view text) {
  return write_file(path, FILE_APPEND_DATA, OPEN_ALWAYS, text);
}

std::string replace_file(const std::string& path, std::string_view text) {
  const std::wstring target = to_system_path(path);
  const bool is_device = target.rfind(LR"(\\.\)", 0) == 0;  // As NUL and CON become.
  if (is_device) return write_file(path, GENERIC_WRITE, OPEN_EXISTING, text);
  const NoDialogs quiet;
  const std::string temporary =
      concat(path, ".", host_name(), ".", process_id(), ".", GetCurrentThreadId());
  const std::wstring source = to_system_path(temporary);
  std::string error = write_file(temporary, GENERIC_WRITE, CREATE_NEW, text);
  if (error.empty() &&
      MoveFileExW(source.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING) == 0) {
    error = error_text();
  }
  if (!error.empty()) DeleteFileW(source.c_str());
  return error;
}

}  // namespace cublas_lazy::os
