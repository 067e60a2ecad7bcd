// The note that our code leaves in every binary that holds it, for `cublas-lazy check`. It is an
// ELF note, which `strip` keeps, and in a PE file the same bytes fill a section. Its layout is
// fixed for good; a later release may add to its end.
#pragma once

#include <cstdint>

#define CUBLAS_LAZY_PE_NOTE_SECTION ".cublazy"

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
  } contents{};
};

}  // namespace cublas_lazy
