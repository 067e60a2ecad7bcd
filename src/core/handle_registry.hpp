// The handles, streams or events that we made, so that any other value is rejected unread.
#pragma once

#include <cstdint>
#include <map>

#include "loader/os/shared.hpp"
#include "loader/os/threads.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy {

template <class Id, class State>
class HandleRegistry {
 public:
  /// Modules share the registries of one name.
  constexpr HandleRegistry(const char* name, int status, const char* complaint) noexcept
      : status_(status), complaint_(complaint), contents_(name) {}

  Id create(const State& state) {
    Contents& all = contents_.get();
    const std::lock_guard lock(all.mutex);
    // Never reused, so a stale id is caught; and based on an address, so another registry's is too.
    const uintptr_t number = (reinterpret_cast<uintptr_t>(&all) << 16U) + ++all.made * 16;
    const auto id = reinterpret_cast<Id>(number);  // NOLINT(performance-no-int-to-ptr)
    all.states.emplace(id, state);
    return id;
  }

  /// Gives its last state.
  State destroy(Id id) {
    Contents& all = contents_.get();
    const std::lock_guard lock(all.mutex);
    const auto removed = all.states.extract(id);
    if (removed.empty()) reject(status_, complaint_);
    return removed.mapped();
  }

  template <class Change>
  State update(Id id, Change change) {
    Contents& all = contents_.get();
    const std::lock_guard lock(all.mutex);
    const auto found = all.states.find(id);
    if (found == all.states.end()) reject(status_, complaint_);
    change(found->second);
    return found->second;
  }

  State get(Id id) {
    return update(id, [](State& /*state*/) {});
  }

 private:
  struct Contents {
    os::Mutex mutex;
    std::map<Id, State> states;
    uintptr_t made = 0;
  };

  int status_;
  const char* complaint_;
  Shared<Contents> contents_;
};

}  // namespace cublas_lazy
