// Every kernel that needs no instruction of Hopper's, and so also runs in the emulator.
//
// A kernel is the function `run` of a struct template that takes a KernelConfig.
#pragma once

#include "src/backends/gpu/device/block_solve.hpp"
#include "src/backends/gpu/device/chain_solve.hpp"
#include "src/backends/gpu/device/common/config.hpp"
#include "src/backends/gpu/device/direct_gemm.hpp"
#include "src/backends/gpu/device/eliminate.hpp"
#include "src/backends/gpu/device/fused_reduce.hpp"
#include "src/backends/gpu/device/lu_helpers.hpp"
#include "src/backends/gpu/device/map_matrices.hpp"
#include "src/backends/gpu/device/map_vectors.hpp"
#include "src/backends/gpu/device/matvec.hpp"
#include "src/backends/gpu/device/multistage_gemm.hpp"
#include "src/backends/gpu/device/pack.hpp"
#include "src/backends/gpu/device/portable_gemm.hpp"
#include "src/backends/gpu/device/preloaded_gemm.hpp"
#include "src/backends/gpu/device/qr.hpp"
#include "src/backends/gpu/device/reduce.hpp"
#include "src/backends/gpu/device/short_pack.hpp"
#include "src/backends/gpu/device/small_solve.hpp"
#include "src/backends/gpu/device/split_f32.hpp"
#include "src/backends/gpu/device/split_k_reduce.hpp"
#include "src/backends/gpu/device/symmetric_matvec.hpp"
#include "src/backends/gpu/device/tall_lu.hpp"
#include "src/backends/gpu/device/tensor_gemm.hpp"
#include "src/backends/gpu/device/vector_gemm.hpp"
