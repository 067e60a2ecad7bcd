// Newer memory calls in terms of older ones, for old runtimes and for the builtin runtime.
#pragma once

#include "src/bridge/native.hpp"

namespace cublas_lazy::bridge {

/// Lets this thread allocate and wait as the stream-ordered calls do: on the stream's device, and
/// without breaking a capture of some other stream.
class OutsideStreamOrder {
 public:
  explicit OutsideStreamOrder(cudaStream_t stream) : context_(stream) {
    if (is_capturing(stream))
      unsupported(Component::runtime, "allocating in a capture needs memory pools and CUDA 11.4");
  }

 private:
  StreamContext context_;
  OutsideCapture outside_;
};

/// A cudaMemLocation, which older headers lack.
struct Place {
  enum Type { invalid, device, host };
  int type;
  int id;
};

/// The device number that older calls take for a place.
inline int device_of(Place place) {
  require(place.type != Place::invalid && (place.type != Place::device || place.id >= 0),
          cudaErrorInvalidValue, "the location is not valid");
  if (place.type == Place::device) return place.id;
  if (place.type == Place::host) return cudaCpuDeviceId;
  unsupported(Component::runtime, "this kind of location needs CUDA 12.2 or newer");
}

inline int device_to_advise(cudaMemoryAdvise advice, Place place) {
  const bool ignores_place = advice == cudaMemAdviseSetReadMostly ||
                             advice == cudaMemAdviseUnsetReadMostly ||
                             advice == cudaMemAdviseUnsetPreferredLocation;
  return ignores_place ? cudaCpuDeviceId : device_of(place);
}

}  // namespace cublas_lazy::bridge
