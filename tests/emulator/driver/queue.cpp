#include "tests/emulator/driver/queue.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <mutex>

namespace cublas_lazy::emulator {

struct Work {
  std::function<void()> run;
  std::vector<Ticket> after;
  bool is_done = false;
  int queries = 0;
};

struct Lane {
  unsigned flags;
  std::deque<Ticket> pending;
};

}  // namespace cublas_lazy::emulator

struct CUstream_st {
  std::shared_ptr<cublas_lazy::emulator::Lane> lane;
  CUgraph capture = nullptr;
};

namespace cublas_lazy::emulator {
namespace {

struct Queue {
  std::recursive_mutex mutex;
  std::list<std::shared_ptr<Lane>> busy;
  std::list<CUstream_st> streams;
  std::vector<CUstream> retired;
  CUstream_st legacy{std::make_shared<Lane>()};
};

/// Never destroyed, since the product may call as the process exits.
Queue& queue = *new Queue;

CUstream_st& resolved(CUstream stream) {
  thread_local CUstream per_thread = nullptr;
  if (stream == nullptr || stream == CU_STREAM_LEGACY) return queue.legacy;
  if (stream != CU_STREAM_PER_THREAD) return *stream;
  if (per_thread == nullptr) per_thread = make_stream(0);
  return *per_thread;
}

/// The newest stream goes first, which is the order that a program least expects.
void take_turns() {
  for (const std::shared_ptr<Lane>& lane : queue.busy) {
    Work& work = *lane->pending.front();
    if (!std::all_of(work.after.begin(), work.after.end(),
                     [](const Ticket& one) { return one->is_done; }))
      continue;
    if (work.run) work.run();
    work = {{}, {}, true};
    lane->pending.pop_front();
  }
  queue.busy.remove_if([](const std::shared_ptr<Lane>& lane) { return lane->pending.empty(); });
}

}  // namespace

Ticket enqueue(CUstream stream, std::function<void()> work, Ticket after) {
  const std::lock_guard lock(queue.mutex);
  const CUstream_st& own = resolved(stream);
  if (own.capture != nullptr) {
    if (work) own.capture->nodes.push_back(std::move(work));
    return nullptr;
  }
  auto ticket = std::make_shared<Work>(Work{std::move(work), {}});
  if (after) ticket->after.push_back(std::move(after));
  // The legacy stream and the blocking ones wait for each other.
  for (const std::shared_ptr<Lane>& other : queue.busy) {
    const bool has_legacy = other == queue.legacy.lane || own.lane == queue.legacy.lane;
    if (has_legacy && other->flags == 0 && own.lane->flags == 0)
      ticket->after.push_back(other->pending.back());
  }
  if (own.lane->pending.empty()) queue.busy.push_front(own.lane);
  return own.lane->pending.emplace_back(ticket);
}

void wait_for(const Ticket& ticket) {
  const std::lock_guard lock(queue.mutex);
  while (ticket && !ticket->is_done) take_turns();
}

CUresult wait_for(CUstream stream) {
  if (CUgraph graph = capture_of(stream)) {
    graph->is_invalidated = true;
    return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  }
  wait_for(enqueue(stream, {}));
  return CUDA_SUCCESS;
}

void wait_for_device() {
  const std::lock_guard lock(queue.mutex);
  while (!queue.busy.empty()) take_turns();
}

CUresult query(const Ticket& ticket) {
  const std::lock_guard lock(queue.mutex);
  if (ticket && ++ticket->queries > 1000) wait_for(ticket);
  return !ticket || ticket->is_done ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUstream make_stream(unsigned flags) {
  const std::lock_guard lock(queue.mutex);
  if (queue.retired.empty()) queue.retired.push_back(&queue.streams.emplace_back());
  CUstream stream = queue.retired.back();
  queue.retired.pop_back();
  *stream = {std::make_shared<Lane>(Lane{flags, {}})};
  return stream;
}

void retire_stream(CUstream stream) {
  const std::lock_guard lock(queue.mutex);
  queue.retired.push_back(stream);
}

unsigned flags_of(CUstream stream) { return resolved(stream).lane->flags; }

CUgraph& capture_of(CUstream stream) { return resolved(stream).capture; }

}  // namespace cublas_lazy::emulator
