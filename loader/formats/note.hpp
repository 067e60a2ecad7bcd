// The notes that our code leaves in every binary that holds it, for `cublas-lazy check` and for the
// other copies of the library in a process. They are ELF notes, which `strip` keeps, and in a PE
// file the same bytes fill a section. Their layout is fixed for good; a later release may add to
// their ends.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#define CUBLAS_LAZY_PE_NOTE_SECTION ".cublazy"

/// Of the second note, which tells where the module's Anchor lies: in ELF by its distance from
/// that very word, and in PE by its address. The name takes 16 bytes.
#define CUBLAS_LAZY_ANCHOR_OWNER "cublas_lazy.tie"

namespace cublas_lazy {

enum class Role : uint32_t { cublas_and_runtime, cublas_alone, stand_in };

struct Note {
  uint32_t owner_size = sizeof owner;
  uint32_t contents_size = sizeof(Contents);
  uint32_t type = 1;
  char owner[12] = "cublas_lazy";

  struct Contents {
    char library_version[16];
    uint32_t cublas_headers;   ///< As to_decimal gives them.
    uint32_t runtime_headers;  ///< CUDART_VERSION.
    Role role;
    uint32_t state_layout;  ///< Of what copies share. 0 in a release that shares nothing.
  } contents{};
};

/// Takes the bytes of a segment or section of notes.
std::optional<Note::Contents> our_note_in(std::string_view notes);

/// Whether two copies of the library in one process can have one state.
bool can_share_state(const Note::Contents& one, const Note::Contents& other);

/// Whether they cannot, where their user expects it. Stand-ins of two majors are meant to be apart.
bool are_at_odds(const Note::Contents& one, const Note::Contents& other);

/// The sentence about two that are at odds, and the files that hold them.
std::string describe_odds(std::string_view one_file, const Note::Contents& one,
                          std::string_view other_file, const Note::Contents& other);

}  // namespace cublas_lazy
