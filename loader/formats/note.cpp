#include "loader/formats/note.hpp"

#include <cstddef>
#include <cstring>

#include "loader/base/text.hpp"

namespace cublas_lazy {
namespace {

uint32_t major_of(const Note::Contents& note) { return note.runtime_headers / 1000; }

bool is_same_release(const Note::Contents& one, const Note::Contents& other) {
  return std::string_view(one.library_version) == other.library_version &&
         major_of(one) == major_of(other);
}

}  // namespace

std::optional<Note::Contents> our_note_in(std::string_view notes) {
  const Note blank;
  const size_t owner_at = notes.find(std::string_view(blank.owner, sizeof blank.owner));
  if (owner_at == std::string_view::npos || owner_at < offsetof(Note, owner)) return std::nullopt;
  notes.remove_prefix(owner_at - offsetof(Note, owner));
  Note note;
  const size_t size = notes.copy(reinterpret_cast<char*>(&note), sizeof note);
  const size_t contents_size =
      std::min<size_t>(note.contents_size, size - offsetof(Note, contents));
  if (note.type != blank.type || contents_size < offsetof(Note::Contents, state_layout))
    return std::nullopt;
  if (contents_size < sizeof note.contents) note.contents.state_layout = 0;
  note.contents.library_version[sizeof note.contents.library_version - 1] = '\0';
  return note.contents;
}

bool can_share_state(const Note::Contents& one, const Note::Contents& other) {
  return is_same_release(one, other) && one.state_layout == other.state_layout &&
         one.state_layout != 0;
}

bool are_at_odds(const Note::Contents& one, const Note::Contents& other) {
  return !can_share_state(one, other) && one.role != Role::stand_in && other.role != Role::stand_in;
}

std::string describe_odds(std::string_view one_file, const Note::Contents& one,
                          std::string_view other_file, const Note::Contents& other) {
  const auto release = [](const Note::Contents& note) {
    return concat("cublas_lazy ", note.library_version, " for CUDA ", major_of(note));
  };
  return concat(one_file, " holds ", release(one), ", and ", other_file, " holds ",
                is_same_release(one, other) ? "another build of it" : release(other),
                "; they cannot share their state, so handles, kernels and errors must not cross "
                "between them. Link both with the same one");
}

}  // namespace cublas_lazy
