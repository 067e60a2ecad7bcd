#include "loader/os/windows/win32.hpp"

#include <array>

#include "loader/base/text.hpp"

namespace cublas_lazy::os {

std::wstring to_wide(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const int size = static_cast<int>(text.size());
  wide.resize(
      static_cast<size_t>(MultiByteToWideChar(CP_UTF8, 0, text.data(), size, wide.data(), size)));
  return wide;
}

std::string to_utf8(std::wstring_view text) {
  std::string bytes(text.size() * 3, '\0');
  const int length =
      WideCharToMultiByte(CP_UTF8, 0, text.data(), static_cast<int>(text.size()), bytes.data(),
                          static_cast<int>(bytes.size()), nullptr, nullptr);
  bytes.resize(static_cast<size_t>(length));
  return bytes;
}

std::wstring to_system_path(const std::string& path) {
  constexpr size_t longest_plain = MAX_PATH - 16;
  const std::wstring given = to_wide(path);
  std::wstring full = filled_by([&](wchar_t* buffer, DWORD size) {
    return GetFullPathNameW(given.c_str(), size, buffer, nullptr);
  });
  if (full.size() <= longest_plain || full[2] == L'?' || full[2] == L'.') return full;
  return full[1] == L':' ? LR"(\\?\)" + full : LR"(\\?\UNC)" + full.substr(1);
}

std::string from_system_path(std::wstring_view path) {
  std::string text = to_utf8(path);
  if (starts_with(text, R"(\\?\UNC\)")) return text.erase(2, 6);
  const bool has_drive = starts_with(text, R"(\\?\)") && text.size() > 5 && text[5] == ':';
  return has_drive ? text.substr(4) : text;
}

std::string error_text(DWORD error) {
  std::array<wchar_t, 512> buffer{};
  const DWORD length = FormatMessageW(
      FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK,
      nullptr, error, 0, buffer.data(), static_cast<DWORD>(buffer.size()), nullptr);
  const std::string words = to_utf8({buffer.data(), length});
  return concat(words.substr(0, words.find_last_not_of(". \r\n") + 1), " (error ", error, ")");
}

HMODULE module_holding(const void* address) {
  HMODULE module = nullptr;
  GetModuleHandleExW(
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
      static_cast<LPCWSTR>(address), &module);
  return module;
}

std::string file_of(HMODULE module) {
  return from_system_path(filled_by(
      [&](wchar_t* buffer, DWORD size) { return GetModuleFileNameW(module, buffer, size); }));
}

}  // namespace cublas_lazy::os
