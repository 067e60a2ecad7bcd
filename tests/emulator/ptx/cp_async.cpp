// A copy spoils its destination at once, and lands only when it is waited for. A missing wait or
// barrier on either side of it then gives NaN.
#include "tests/emulator/ptx/cp_async.hpp"

#include <cstdint>
#include <cstring>
#include <vector>

namespace cublas_lazy::builtin::ptx {
namespace {

struct Copy {
  char* to;
  size_t bytes;
  size_t group;
  std::array<char, 16> contents;
};

struct Copies {
  std::vector<Copy> pending;
  size_t committed_groups = 0;
};

std::array<Copies, 1024> copies_by_thread;

Copies& own_copies() { return copies_by_thread[static_cast<size_t>(thread_index())]; }

}  // namespace

void start_copy(SharedAddress to, const char* from, size_t bytes) {
  if (reinterpret_cast<uintptr_t>(from) % bytes != 0) emulator::fault("a misaligned cp.async");
  Copy copy{emulator::shared_at(to, bytes), bytes, own_copies().committed_groups, {}};
  std::memcpy(copy.contents.data(), from, bytes);
  std::memset(copy.to, 0xff, bytes);
  own_copies().pending.push_back(copy);
}

void cp_async_commit_group() { ++own_copies().committed_groups; }

void finish_copies(size_t groups_left) {
  auto& [pending, committed_groups] = own_copies();
  auto copy = pending.begin();
  for (; copy != pending.end() && copy->group + groups_left < committed_groups; ++copy)
    std::memcpy(copy->to, copy->contents.data(), copy->bytes);
  pending.erase(pending.begin(), copy);
}

void expect_no_copies() {
  if (!own_copies().pending.empty()) emulator::fault("a cp.async was never waited for");
}

}  // namespace cublas_lazy::builtin::ptx
