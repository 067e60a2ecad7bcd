#include "loader/os/shared.hpp"

#include <cstring>
#include <memory>
#include <utility>

#include "loader/formats/note.hpp"
#include "loader/os/os.hpp"

namespace cublas_lazy {

extern "C" {
Anchor cublas_lazy_anchor;
}

/// A list that only grows, and so needs no lock.
struct SharedItems {
  struct Item {
    std::string name;
    void* value;
    Item* older;
  };

  std::atomic<Item*> newest{nullptr};
};

namespace {

/// How this module destroys an item. It cannot know that of one which only others have used.
struct Destroyer {
  SharedItems::Item* item;
  void (*destroy)(void*);
  Destroyer* older;
};

std::atomic<Destroyer*> newest_destroyer{nullptr};

Anchor* anchor_in(std::string_view notes) {
  constexpr std::string_view owner(CUBLAS_LAZY_ANCHOR_OWNER, sizeof CUBLAS_LAZY_ANCHOR_OWNER);
  const size_t at = notes.find(owner);
  std::conditional_t<is_windows, intptr_t, int32_t> word = 0;
  if (at == std::string_view::npos || notes.size() - at < owner.size() + sizeof word)
    return nullptr;
  const char* place = notes.data() + at + owner.size();
  std::memcpy(&word, place, sizeof word);
  const intptr_t base = is_windows ? 0 : reinterpret_cast<intptr_t>(place);
  return reinterpret_cast<Anchor*>(base + word);  // NOLINT(performance-no-int-to-ptr)
}

/// In the order in which they were loaded, this one included.
template <class Visit>
void for_each_copy(Visit visit) {
  os::visit_notes([&](std::string_view notes) {
    const std::optional<Note::Contents> note = our_note_in(notes);
    Anchor* anchor = note ? anchor_in(notes) : nullptr;
    if (anchor != nullptr) visit(*note, *anchor);
  });
}

template <class Visit>
void for_each_sharing_copy(Visit visit) {
  std::optional<Note::Contents> own;
  for_each_copy([&](const Note::Contents& note, Anchor& anchor) {
    if (&anchor == &cublas_lazy_anchor) own = note;
  });
  if (!own) return;
  for_each_copy([&](const Note::Contents& note, Anchor& anchor) {
    if (can_share_state(*own, note) && !anchor.has_left) visit(anchor);
  });
}

/// Gives what the anchor has then.
SharedItems* offer(Anchor& anchor, SharedItems* items) {
  SharedItems* held = nullptr;
  return anchor.items.compare_exchange_strong(held, items) ? items : held;
}

/// Modules are only ever added at the end of the order, and one that leaves hands the items to all
/// the others. So the first copy has them if any does, and racing copies meet there.
SharedItems& shared_items() {
  if (SharedItems* known = cublas_lazy_anchor.items) return *known;
  auto fresh = std::make_unique<SharedItems>();
  SharedItems* agreed = nullptr;
  for_each_sharing_copy([&](Anchor& anchor) {
    SharedItems* held = offer(anchor, agreed != nullptr ? agreed : fresh.get());
    if (agreed == nullptr) agreed = held;
  });
  agreed = offer(cublas_lazy_anchor, agreed != nullptr ? agreed : fresh.get());
  return agreed == fresh.get() ? *fresh.release() : *agreed;
}

SharedItems::Item& find_or_add(SharedItems& items, const char* name, void* (*make)(),
                               void (*destroy)(void*)) {
  for (;;) {
    SharedItems::Item* newest = items.newest;
    for (SharedItems::Item* item = newest; item != nullptr; item = item->older) {
      if (item->name == name) return *item;
    }
    auto item = std::make_unique<SharedItems::Item>(SharedItems::Item{name, nullptr, newest});
    item->value = make();
    if (items.newest.compare_exchange_strong(newest, item.get())) return *item.release();
    destroy(item->value);
  }
}

}  // namespace

void* find_or_make_shared(const char* name, void* (*make)(), void (*destroy)(void*)) {
  SharedItems::Item& item = find_or_add(shared_items(), name, make, destroy);
  auto* destroyer = new Destroyer{&item, destroy, nullptr};
  destroyer->older = newest_destroyer.exchange(destroyer);
  return item.value;
}

void leave_shared_state() noexcept {
  cublas_lazy_anchor.has_left = true;
  SharedItems* items = cublas_lazy_anchor.items;
  if (items == nullptr) return;
  bool is_last = true;
  try {
    for_each_sharing_copy([&](Anchor& anchor) {
      if (offer(anchor, items) == items) is_last = false;
    });
  } catch (...) {
    is_last = false;  // Out of memory, so others may still need the state.
  }
  for (Destroyer* next = newest_destroyer.exchange(nullptr); next != nullptr;) {
    if (is_last) next->destroy(std::exchange(next->item->value, nullptr));
    delete std::exchange(next, next->older);
  }
  if (!is_last) return;
  for (SharedItems::Item* item = items->newest; item != nullptr;)
    delete std::exchange(item, item->older);
  delete items;
}

void alert_sharing_copies() {
  const auto alert = [](Anchor& anchor) {
    if (auto* on_alert = anchor.on_alert.load()) on_alert();
  };
  alert(cublas_lazy_anchor);
  for_each_sharing_copy(alert);
}

bool is_first_to_tell_of_odds() {
  bool is_first = true;
  for_each_copy([&](const Note::Contents& /*note*/, Anchor& anchor) {
    if (anchor.has_told_of_odds.exchange(true)) is_first = false;
  });
  return is_first;
}

}  // namespace cublas_lazy
