#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include "loader/os/os.hpp"
#include "loader/os/windows/win32.hpp"

namespace cublas_lazy::os {

// Nothing here corresponds to setuid: an elevated process is started by its own user's consent.
bool is_privileged() { return false; }

std::optional<std::string> unguarded_environment(const char* name) {
  const std::wstring wide_name = to_wide(name);
  // With no buffer it gives the size, which counts the closing null even of an empty value.
  if (GetEnvironmentVariableW(wide_name.c_str(), nullptr, 0) == 0) return std::nullopt;
  return to_utf8(filled_by([&](wchar_t* buffer, DWORD size) {
    return GetEnvironmentVariableW(wide_name.c_str(), buffer, size);
  }));
}

std::vector<std::string> environment_names() {
  const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> block(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
  std::vector<std::string> names;
  for (const wchar_t* entry = block.get(); entry != nullptr && *entry != 0;) {
    const std::wstring_view text = entry;
    names.push_back(to_utf8(text.substr(0, text.find(L'='))));
    entry += text.size() + 1;
  }
  return names;
}

long process_id() { return static_cast<long>(GetCurrentProcessId()); }

std::string host_name() {
  std::array<wchar_t, 256> name{};
  auto length = static_cast<DWORD>(name.size());
  const bool is_known = GetComputerNameExW(ComputerNameDnsHostname, name.data(), &length) != 0;
  return is_known ? to_utf8({name.data(), length}) : "unknown";
}

void sleep_one_millisecond() { Sleep(1); }

UndisturbedCaller::UndisturbedCaller()
    : errno_(errno), thread_state_(static_cast<int>(GetLastError())) {}

UndisturbedCaller::~UndisturbedCaller() {
  errno = errno_;
  SetLastError(static_cast<DWORD>(thread_state_));
}

Memory host_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return {status.ullTotalPhys, status.ullAvailPhys};
}

int processor_count() {
  return std::max(1, static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS)));
}

}  // namespace cublas_lazy::os
