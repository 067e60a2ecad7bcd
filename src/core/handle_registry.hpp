// The handles, streams or events that we made, so that any other value is rejected unread.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "loader/os/published.hpp"
#include "src/core/errors.hpp"

namespace cublas_lazy {

template <class Id, class State>
class HandleRegistry {
 public:
  constexpr HandleRegistry(int status, const char* complaint) noexcept
      : status_(status), complaint_(complaint) {}

  Id create(const State& state) {
    Contents& all = contents();
    const std::lock_guard lock(all.mutex);
    // Never reused, so a stale id is caught; and based on our address, so another module's is too.
    const uintptr_t number = (reinterpret_cast<uintptr_t>(&all) << 16U) + ++all.made * 16;
    const auto id = reinterpret_cast<Id>(number);  // NOLINT(performance-no-int-to-ptr)
    all.states.emplace(id, state);
    return id;
  }

  void destroy(Id id) {
    Contents& all = contents();
    const std::lock_guard lock(all.mutex);
    require(all.states.erase(id) > 0, status_, complaint_);
  }

  template <class Change>
  State update(Id id, Change change) {
    Contents& all = contents();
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
    std::mutex mutex;
    std::map<Id, State> states;
    uintptr_t made = 0;
  };

  Contents& contents() {
    return contents_.get_or_make([] { return std::make_unique<Contents>(); });
  }

  int status_;
  const char* complaint_;
  Published<Contents> contents_;
};

}  // namespace cublas_lazy
