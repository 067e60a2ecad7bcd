#pragma once

namespace cublas_lazy::test {

/// The root of the checkout. Only one small file holds it, so that clones share the other objects.
extern const char* const source_folder;

}  // namespace cublas_lazy::test
