// Windows's own header, and the conversions that every call to it needs.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

namespace cublas_lazy::os {

std::wstring to_wide(std::string_view text);
std::string to_utf8(std::wstring_view text);

/// Absolute, and in the form that lifts the limit of 260 characters where it needs that.
std::wstring to_system_path(const std::string& path);

/// The form that people write.
std::string from_system_path(std::wstring_view path);

/// The system's words, and the number.
std::string error_text(DWORD error = GetLastError());

/// For the calls that fill a buffer and give the length, or a greater one if it is too small.
template <class Fill>
std::wstring filled_by(Fill fill) {
  for (std::wstring text(MAX_PATH, L'\0');; text.resize(text.size() * 2)) {
    const DWORD length = fill(text.data(), static_cast<DWORD>(text.size()));
    if (length < text.size()) return text.substr(0, length);
  }
}

/// Null if there is none. It takes no reference.
HMODULE module_holding(const void* address);

/// That of the program for a null module.
std::string file_of(HMODULE module);

struct HandleCloser {
  void operator()(HANDLE handle) const {
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
  }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// While it lives, this thread gets errors where Windows would show a dialog box: for a bad DLL, or
/// a drive with no disk in it.
class NoDialogs {
 public:
  NoDialogs() {
    SetThreadErrorMode(GetThreadErrorMode() | SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX,
                       &before_);
  }
  ~NoDialogs() { SetThreadErrorMode(before_, nullptr); }
  NoDialogs(const NoDialogs&) = delete;
  NoDialogs& operator=(const NoDialogs&) = delete;

 private:
  DWORD before_ = 0;
};

}  // namespace cublas_lazy::os
