// GEMM in real and complex f32, from capability 8.0.
#pragma once

#include "src/backends/gpu/device/mainloop/multistage.hpp"
#include "src/backends/gpu/device/portable_gemm.hpp"

namespace cublas_lazy::builtin {

template <class Config>
struct MultistageGemm : PortableGemm<Config, MultistageMainloop<Config>> {};

}  // namespace cublas_lazy::builtin
