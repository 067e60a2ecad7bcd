// What differs between clones and between builds. Only one small file holds it, so that they share
// the other objects in the compiler cache.
#pragma once

namespace cublas_lazy::test {

/// The root of the checkout.
extern const char* const source_folder;

/// Of NVIDIA's headers.
extern const int headers_major;

/// The fake kit of that major, which the unmodified programs are linked with.
extern const char* const linked_kit;

}  // namespace cublas_lazy::test
