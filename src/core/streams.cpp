#include "src/core/streams.hpp"

namespace cublas_lazy {

StreamContext::StreamContext(cudaStream_t stream) {
  // The default streams are those of whichever context is current.
  if (stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread) return;
  driver::CUcontext context = nullptr;
  was_pushed_ =
      driver::cuStreamGetCtx(stream, &context) == 0 && driver::cuCtxPushCurrent_v2(context) == 0;
}

StreamContext::~StreamContext() {
  driver::CUcontext context = nullptr;
  if (was_pushed_) driver::cuCtxPopCurrent_v2(&context);
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus capture{};
  const int status = driver::cuStreamIsCapturing(stream, &capture);
  return status == cudaErrorStreamCaptureImplicit || (status == 0 && capture != 0);
}

}  // namespace cublas_lazy
