// Compiled once for each CUBLAS_LAZY_ROLE.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "loader/os/shared.hpp"
#include "src/core/module.hpp"

#ifdef _MSC_VER
#pragma section(CUBLAS_LAZY_PE_NOTE_SECTION, read)
#define CUBLAS_LAZY_IN_NOTES __declspec(allocate(CUBLAS_LAZY_PE_NOTE_SECTION))
#elif defined(_WIN32)
#define CUBLAS_LAZY_IN_NOTES [[gnu::section(CUBLAS_LAZY_PE_NOTE_SECTION)]]
#elif defined(__clang__)
#define CUBLAS_LAZY_IN_NOTES [[gnu::section(".note.cublas_lazy"), clang::no_sanitize("address")]]
#else
#define CUBLAS_LAZY_IN_NOTES [[gnu::section(".note.cublas_lazy"), gnu::aligned(4)]]
#endif

namespace cublas_lazy {

CUBLAS_LAZY_IN_NOTES constexpr Note own_note = [] {
  Note note;
  note.contents = {CUBLAS_LAZY_VERSION_STRING,
                   to_decimal({CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH}),
                   CUDART_VERSION, Role::CUBLAS_LAZY_ROLE, state_layout};
  return note;
}();

#ifdef _WIN32
struct AnchorNote {
  char owner[sizeof CUBLAS_LAZY_ANCHOR_OWNER];
  Anchor* anchor;
};

extern const AnchorNote anchor_note;
CUBLAS_LAZY_IN_NOTES constexpr AnchorNote anchor_note{CUBLAS_LAZY_ANCHOR_OWNER,
                                                      &cublas_lazy_anchor};
#else
// A note cannot be relocated at load, and only the assembler can write a distance.
__asm__(
    ".pushsection .note.cublas_lazy, \"a\", %note\n"
    ".balign 4\n"
    ".long 16, 4, 1\n"
    ".asciz \"" CUBLAS_LAZY_ANCHOR_OWNER
    "\"\n"
    ".long cublas_lazy_anchor - .\n"
    ".popsection");
#endif

}  // namespace cublas_lazy
