// The host twin of src/backends/gpu/device/ptx/cp_async.hpp.
#pragma once

#include "tests/emulator/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

void start_copy(SharedAddress to, const char* from, size_t bytes);
void finish_copies(size_t groups_left);

/// Faults if the thread leaves a copy behind, which could land in the epilogue's memory.
void expect_no_copies();

template <int bytes>
void cp_async_if(bool is_wanted, SharedAddress to, const char* from) {
  if (is_wanted) start_copy(to, from, bytes);
}

template <int bytes>
void cp_async_or_zero(bool reads, SharedAddress to, const char* from) {
  alignas(16) static constexpr char zeros[16] = {};
  start_copy(to, reads ? from : zeros, bytes);
}

void cp_async_commit_group();

template <int groups_left>
void cp_async_wait_group() {
  finish_copies(groups_left);
}

}  // namespace cublas_lazy::builtin::ptx
