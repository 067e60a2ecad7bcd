// Work is put off until something waits for it, so a missing wait shows. Streams then take turns,
// one piece of work each, so memory that two of them share by mistake shows too.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "tests/emulator/driver/driver_api.hpp"

struct CUgraph_st {
  std::vector<std::function<void()>> nodes;
  std::vector<std::shared_ptr<void>> user_objects;
  unsigned long long capture_id = 0;
  bool is_invalidated = false;
};

namespace cublas_lazy::emulator {

struct Work;
using Ticket = std::shared_ptr<Work>;

/// In a capture the work becomes a node, and there is no ticket.
Ticket enqueue(CUstream stream, std::function<void()> work, Ticket after = nullptr);

void wait_for(const Ticket& ticket);
CUresult wait_for(CUstream stream);
void wait_for_device();

/// The work is done only for a caller that keeps asking.
CUresult query(const Ticket& ticket);

CUstream make_stream(unsigned flags);

/// Its work goes on, and the next stream gets its address, as with the real driver.
void retire_stream(CUstream stream);

unsigned flags_of(CUstream stream);

/// The graph that the stream is being captured into, or null.
CUgraph& capture_of(CUstream stream);

}  // namespace cublas_lazy::emulator
