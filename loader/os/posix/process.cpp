#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>

#include "loader/os/os.hpp"

namespace cublas_lazy::os {

bool is_privileged() { return getauxval(AT_SECURE) != 0; }

std::optional<std::string> unguarded_environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::vector<std::string> environment_names() {
  std::vector<std::string> names;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    names.emplace_back(text.substr(0, text.find('=')));
  }
  return names;
}

long process_id() { return getpid(); }

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

void sleep_one_millisecond() {
  const timespec pause{0, 1'000'000};
  nanosleep(&pause, nullptr);
}

UndisturbedCaller::UndisturbedCaller() : errno_(errno) {
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &thread_state_);
}

UndisturbedCaller::~UndisturbedCaller() {
  pthread_setcancelstate(thread_state_, nullptr);
  errno = errno_;
}

Memory host_memory() {
  const auto bytes = [](int pages) {
    return static_cast<size_t>(sysconf(pages)) * static_cast<size_t>(sysconf(_SC_PAGESIZE));
  };
  return {bytes(_SC_PHYS_PAGES), bytes(_SC_AVPHYS_PAGES)};
}

int processor_count() { return static_cast<int>(std::max(1L, sysconf(_SC_NPROCESSORS_ONLN))); }

}  // namespace cublas_lazy::os
