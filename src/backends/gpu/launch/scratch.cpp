// Blocks are kept for reuse, each with an event that marks the end of its last use. Whoever takes a
// block makes its own stream wait for that event, so nothing rests on which stream a handle value
// names. The driver's pools would not do: old drivers lack them, and they cannot be capped there.
#include "src/backends/gpu/launch/scratch.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <memory>

#include "loader/os/os.hpp"
#include "loader/os/shared.hpp"
#include "src/backends/gpu/launch/driver_error.hpp"

namespace cublas_lazy::builtin {

struct Scratch::Block {
  void* data = nullptr;
  Index bytes = 0;
  bool is_reserve = false;
  bool is_borrowed = false;
  cudaEvent_t last_use = nullptr;
  bool may_be_running = false;
  const void* lane = nullptr;      ///< Of the last use. There, reuse waits for nothing new.
  unsigned long long capture = 0;  ///< The one whose graph holds it, or 0.
  std::unique_ptr<os::Signal> graph_is_gone;

  bool is_idle() {
    may_be_running = may_be_running && driver::cuEventQuery(last_use) != 0;
    return !may_be_running;
  }

  bool is_unheld() const { return !is_borrowed && capture == 0; }
};

namespace {

using Block = Scratch::Block;

struct Arena {
  Generation generation{};
  Index limit = 0;
  Index taken = 0;
  int handles = 0;
  int threads_freeing = 0;
  std::list<Block> blocks;  ///< The least recently used first.
};

struct Arenas {
  os::Mutex mutex;
  std::map<uint64_t, Arena> by_generation;
  /// Threads that share a handle's workspace would otherwise interleave their launches.
  os::Mutex callers_workspace;
};

Shared<Arenas> shared_arenas("scratch");

using ArenaLock = std::unique_lock<os::Mutex>;

struct Request {
  Index bytes;
  const void* lane;
  unsigned long long capture;
  cudaGraph_t graph;
};

/// Tells streams apart as far as their handles do.
const void* lane_of(cudaStream_t stream) {
  static thread_local char this_thread;
  return stream == cudaStreamPerThread ? &this_thread : static_cast<const void*>(stream);
}

/// Sizes go up by halves, so that a growing need makes few blocks.
Index block_size_for(Index bytes) {
  Index step = scratch_reserve_bytes;
  while (4 * step < bytes) step *= 2;
  return (bytes + step - 1) / step * step;
}

void take_back_from_graphs(Arena& arena) {
  for (Block& block : arena.blocks) {
    if (block.is_borrowed || !block.graph_is_gone || !block.graph_is_gone->is_raised()) continue;
    block.graph_is_gone.reset();
    block.capture = 0;
    block.may_be_running = false;
  }
}

Arena& arena_of(Arenas& all, const Generation& generation) {
  if (const auto found = all.by_generation.find(generation.id); found != all.by_generation.end())
    return found->second;
  // A reset has freed all that these held.
  for (auto old = all.by_generation.begin(); old != all.by_generation.end();)
    old = ScopedContext(old->second.generation) ? std::next(old) : all.by_generation.erase(old);
  return all.by_generation[generation.id] = {generation, scratch_limit(generation.device), 0, 0, 0,
                                             {}};
}

/// All contexts on the device count.
Index room_in(const Arenas& all, const Arena& arena) {
  Index room = arena.limit;
  for (const auto& [id, other] : all.by_generation)
    room -= other.generation.device == arena.generation.device ? other.taken : 0;
  return room;
}

Block* add_block(Arena& arena, Index bytes) {
  Block& block = arena.blocks.emplace_back();
  if (driver::cuEventCreate(&block.last_use, cudaEventDisableTiming) == 0) {
    if (driver::cuMemAlloc_v2(&block.data, static_cast<size_t>(bytes)) == 0) {
      arena.taken += block.bytes = bytes;
      return &block;
    }
    driver::cuEventDestroy_v2(block.last_use);
  }
  arena.blocks.pop_back();
  return nullptr;
}

/// Gives whether there were any. It lets go of the lock meanwhile, since it waits for the device.
bool free_unheld_blocks(Arena& arena, ArenaLock& lock) {
  std::list<Block> freed;
  for (auto next = arena.blocks.begin(); next != arena.blocks.end();) {
    const auto block = next++;
    if (block->is_unheld() && (!block->is_reserve || arena.handles == 0))
      freed.splice(freed.end(), arena.blocks, block);
  }
  if (freed.empty()) return false;
  ++arena.threads_freeing;
  lock.unlock();
  for (const Block& block : freed) {
    if (block.may_be_running) driver::cuEventSynchronize(block.last_use);
    driver::cuMemFree_v2(block.data);
    driver::cuEventDestroy_v2(block.last_use);
  }
  lock.lock();
  --arena.threads_freeing;
  for (const Block& block : freed) arena.taken -= block.bytes;
  return true;
}

/// A graph cannot wait for work outside it, and would keep the reserve for too long.
bool can_serve(Block& block, const Request& request) {
  if (block.is_borrowed || block.bytes < request.bytes) return false;
  return block.capture == request.capture ||
         (block.capture == 0 && !block.is_reserve && block.is_idle());
}

/// The smallest block that holds nobody up, and that a graph would not keep mostly unused.
Block* ready_block(Arena& arena, const Request& request) {
  Block* best = nullptr;
  for (Block& block : arena.blocks) {
    if ((best != nullptr && best->bytes <= block.bytes) || !can_serve(block, request)) continue;
    const bool is_ready =
        block.capture != request.capture
            ? block.bytes <= block_size_for(request.bytes)
            : block.lane == request.lane || (block.capture == 0 && block.is_idle());
    if (is_ready) best = &block;
  }
  return best;
}

/// At the limit a call waits its turn rather than go without, which would change its bits.
Block* find_block(Arenas& all, Arena& arena, const Request& request, ArenaLock& lock) {
  for (;;) {
    take_back_from_graphs(arena);
    if (Block* ready = ready_block(arena, request)) return ready;
    const Index room = room_in(all, arena);
    if (request.bytes <= room) {
      if (Block* added = add_block(arena, std::min(block_size_for(request.bytes), room)))
        return added;
    }
    for (Block& busy : arena.blocks) {
      if (can_serve(busy, request)) return &busy;
    }
    if (request.capture != 0) return nullptr;
    if (free_unheld_blocks(arena, lock)) continue;
    const auto would_help = [&](const Block& block) {
      return block.is_borrowed && block.capture == 0 &&
             (block.bytes >= request.bytes || (request.bytes > room && !block.is_reserve));
    };
    if (arena.threads_freeing == 0 &&
        std::none_of(arena.blocks.begin(), arena.blocks.end(), would_help))
      return nullptr;
    lock.unlock();
    os::sleep_one_millisecond();
    lock.lock();
  }
}

bool give_to_graph(Block& block, const Request& request) {
  auto signal = std::make_unique<os::Signal>();
  driver::CUuserObject holder = nullptr;
  if (driver::newer::cuUserObjectCreate(&holder, signal->argument(), os::Signal::callback(), 1,
                                        driver::CU_USER_OBJECT_NO_DESTRUCTOR_SYNC) != 0) {
    os::Signal::callback()(signal->argument());
    return false;
  }
  block.graph_is_gone = std::move(signal);
  block.capture = request.capture;
  const bool is_held = driver::newer::cuGraphRetainUserObject(request.graph, holder, 1, 0) == 0;
  driver::newer::cuUserObjectRelease(holder, 1);
  // No capture has this number, so the block only waits for its signal.
  if (!is_held) block.capture = ~0ULL;
  return is_held;
}

/// Nothing for a capture that has failed, or under a driver before 11.3, whose graphs hold nothing.
std::optional<Request> request_for(cudaStream_t stream, Index bytes) {
  Request request{bytes, lane_of(stream), 0, nullptr};
  if (!is_capturing(stream)) return request;
  cudaStreamCaptureStatus status{};
  if (driver::newer::cuStreamGetCaptureInfo_v2(stream, &status, &request.capture, &request.graph,
                                               nullptr, nullptr) != 0 ||
      status != cudaStreamCaptureStatusActive)
    return std::nullopt;
  ++request.capture;  // The driver's numbers may start at 0.
  return request;
}

}  // namespace

Index scratch_limit(int device) {
  size_t total = 0;
  return driver::cuDeviceTotalMem_v2(&total, device) == 0 ? static_cast<Index>(total / 32) : 0;
}

Scratch::Scratch(const Generation& generation, const blas::Queue& queue, Index bytes)
    : stream_(queue.stream) {
  if (bytes == 0) return;
  Arenas& all = shared_arenas.get();
  if (queue.workspace && queue.workspace->bytes >= static_cast<size_t>(bytes)) {
    if (!queue.holds_scratch) workspace_lock_ = std::unique_lock(all.callers_workspace);
    data_ = queue.workspace->data;
    return;
  }
  if (queue.holds_scratch) return;
  const std::optional<Request> request = request_for(stream_, bytes);
  if (!request) return;
  const OutsideCapture outside;
  ArenaLock lock(all.mutex);
  Arena& arena = arena_of(all, generation);
  Block* block = find_block(all, arena, *request, lock);
  if (block == nullptr || (block->capture != request->capture && !give_to_graph(*block, *request)))
    return;
  if (block->may_be_running && driver::cuStreamWaitEvent(stream_, block->last_use, 0) != 0) return;
  const auto place = std::find_if(arena.blocks.begin(), arena.blocks.end(),
                                  [&](const Block& one) { return &one == block; });
  arena.blocks.splice(arena.blocks.end(), arena.blocks, place);
  block->is_borrowed = true;
  block->lane = request->lane;
  block_ = block;
  data_ = block->data;
}

Scratch::~Scratch() {
  if (block_ == nullptr) return;
  const bool is_marked = driver::cuEventRecord(block_->last_use, stream_) == 0;
  if (!is_marked && block_->capture == 0) driver::cuStreamSynchronize(stream_);
  const std::lock_guard lock(shared_arenas.get().mutex);
  block_->may_be_running = is_marked;
  block_->is_borrowed = false;
}

void keep_scratch_reserve(const Generation& generation) {
  const OutsideCapture outside;
  Arenas& all = shared_arenas.get();
  const std::lock_guard lock(all.mutex);
  Arena& arena = arena_of(all, generation);
  const auto is_reserve = [](const Block& block) { return block.is_reserve; };
  if (std::none_of(arena.blocks.begin(), arena.blocks.end(), is_reserve)) {
    if (Block* block = add_block(arena, scratch_reserve_bytes)) block->is_reserve = true;
  }
  ++arena.handles;
}

void release_scratch(uint64_t generation_id) {
  const OutsideCapture outside;
  driver::CUcontext current = nullptr;
  driver::cuCtxGetCurrent(&current);
  Arenas& all = shared_arenas.get();
  ArenaLock lock(all.mutex);
  for (auto& [id, arena] : all.by_generation) {
    if (id == generation_id) --arena.handles;
    if (id != generation_id && arena.generation.context != current) continue;
    const ScopedContext alive(arena.generation);
    if (!alive) continue;
    if (arena.generation.context != current) {
      lock.unlock();
      driver::cuCtxSynchronize();
      lock.lock();
    }
    take_back_from_graphs(arena);
    free_unheld_blocks(arena, lock);
  }
}

}  // namespace cublas_lazy::builtin
