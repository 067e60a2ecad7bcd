// The host twin of src/backends/gpu/device/ptx/mma.hpp.
#pragma once

#include "tests/emulator/ptx/thread.hpp"

namespace cublas_lazy::builtin::ptx {

void load_matrices(unsigned (&to)[4], SharedAddress from, bool transposes);

template <bool transposes>
void ldmatrix_x4(unsigned (&to)[4], SharedAddress from) {
  load_matrices(to, from, transposes);
}

void quad_pair_mma(float* c, const unsigned* a, const unsigned* b, bool a_is_k_major,
                   bool b_is_k_major);

template <bool a_is_k_major, bool b_is_k_major>
void mma_m8n8k4_f16(float* c, const unsigned* a, const unsigned* b) {
  quad_pair_mma(c, a, b, a_is_k_major, b_is_k_major);
}

void mma_m16n8k8_f16(float* c, const unsigned* a, unsigned b);
void mma_m8n8k16_s8(unsigned* c, unsigned a, unsigned b);
void mma_m16n8k16_f16(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1);
void mma_m16n8k16_bf16(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1);
void mma_m16n8k8_tf32(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1);
void mma_m16n8k32_s8(unsigned (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1);
void mma_m16n8k4_f64(double& c0, double& c1, double& c2, double& c3, double a0, double a1,
                     double b);

}  // namespace cublas_lazy::builtin::ptx
