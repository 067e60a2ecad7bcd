// Every function of the GEMM family, on random shapes, transposes, paddings and scalars.
#include <algorithm>
#include <cstring>

#include "tests/api/device.hpp"
#include "tests/api/gemm_case.hpp"

namespace cublas_lazy::test {
namespace {

constexpr unsigned cases_for_each_function = 25;

constexpr Types f16{CUDA_R_16F, CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F};
constexpr Types f32{CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F};
constexpr Types f64{CUDA_R_64F, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F};
constexpr Types c32{CUDA_C_32F, CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F};
constexpr Types c64{CUDA_C_64F, CUDA_C_64F, CUDA_C_64F, CUBLAS_COMPUTE_64F};
constexpr Types f16_to_f32{CUDA_R_16F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F};
constexpr Types complex_int8{CUDA_C_8I, CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F};

constexpr Types ex_types[] = {f16,
                              f32,
                              f64,
                              c32,
                              c64,
                              f16_to_f32,
                              {CUDA_R_16F, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
                              {CUDA_R_16BF, CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F},
                              {CUDA_R_16BF, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
                              {CUDA_R_32F, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32},
                              {CUDA_R_8I, CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},
                              {CUDA_R_8I, CUDA_R_32I, CUDA_R_32I, CUBLAS_COMPUTE_32I}};

/// Becomes whatever pointer type a function takes.
struct AnyPointer {
  void* address;
  template <class T>
  operator T*() const {
    return static_cast<T*>(address);
  }
};

struct Operand {
  AnyPointer first;
  AnyPointer each;
  cublasOperation_t op;
  int ld;
  long long stride;
};

struct Call {
  cublasHandle_t handle;
  Types types;
  int m, n, k, count;
  AnyPointer alpha, beta;
  Operand a, b, c;
};

template <auto function>
cublasStatus_t plain(const Call& x) {
  return function(x.handle, x.a.op, x.b.op, x.m, x.n, x.k, x.alpha, x.a.first, x.a.ld, x.b.first,
                  x.b.ld, x.beta, x.c.first, x.c.ld);
}

template <auto function>
cublasStatus_t batched(const Call& x) {
  return function(x.handle, x.a.op, x.b.op, x.m, x.n, x.k, x.alpha, x.a.each, x.a.ld, x.b.each,
                  x.b.ld, x.beta, x.c.each, x.c.ld, x.count);
}

template <auto function>
cublasStatus_t strided(const Call& x) {
  return function(x.handle, x.a.op, x.b.op, x.m, x.n, x.k, x.alpha, x.a.first, x.a.ld, x.a.stride,
                  x.b.first, x.b.ld, x.b.stride, x.beta, x.c.first, x.c.ld, x.c.stride, x.count);
}

template <auto function>
cublasStatus_t mixed(const Call& x) {
  return function(x.handle, x.a.op, x.b.op, x.m, x.n, x.k, x.alpha, x.a.first, x.types.input,
                  x.a.ld, x.b.first, x.types.input, x.b.ld, x.beta, x.c.first, x.types.output,
                  x.c.ld);
}

// The Ex functions are overloaded in C++, so they are named by macro.
#define EX(function)                                                                             \
  [](const Call& x) {                                                                            \
    return function(x.handle, x.a.op, x.b.op, x.m, x.n, x.k, x.alpha.address, x.a.first.address, \
                    x.types.input, x.a.ld, x.b.first.address, x.types.input, x.b.ld,             \
                    x.beta.address, x.c.first.address, x.types.output, x.c.ld, x.types.compute,  \
                    CUBLAS_GEMM_DEFAULT);                                                        \
  }
#define BATCHED_EX(function)                                                                \
  [](const Call& x) {                                                                       \
    return function(x.handle, x.a.op, x.b.op, x.m, x.n, x.k, x.alpha.address, x.a.each,     \
                    x.types.input, x.a.ld, x.b.each, x.types.input, x.b.ld, x.beta.address, \
                    x.c.each, x.types.output, x.c.ld, x.count, x.types.compute,             \
                    CUBLAS_GEMM_DEFAULT);                                                   \
  }
#define STRIDED_EX(function)                                                                     \
  [](const Call& x) {                                                                            \
    return function(x.handle, x.a.op, x.b.op, x.m, x.n, x.k, x.alpha.address, x.a.first.address, \
                    x.types.input, x.a.ld, x.a.stride, x.b.first.address, x.types.input, x.b.ld, \
                    x.b.stride, x.beta.address, x.c.first.address, x.types.output, x.c.ld,       \
                    x.c.stride, x.count, x.types.compute, CUBLAS_GEMM_DEFAULT);                  \
  }

/// A sum of zeros may come out with either sign.
Bytes without_negative_zeros(Bytes bytes, cudaDataType type) {
  const size_t size =
      type == CUDA_C_32F || type == CUDA_C_64F ? element_size(type) / 2 : element_size(type);
  for (auto part = bytes.begin(); part != bytes.end(); part += static_cast<long>(size)) {
    const auto last = part + static_cast<long>(size - 1);
    if (*last == 0x80 && std::all_of(part, last, [](unsigned char byte) { return byte == 0; }))
      *last = 0;
  }
  return bytes;
}

class GemmResults : public Device {
 protected:
  void check(const Types& types, bool is_batched, cublasStatus_t (*function)(const Call&)) {
    for (unsigned run = 0; run < cases_for_each_function && !HasFailure(); ++run) {
      const GemmCase problem(types, ++seed_, is_batched, is_ours());
      // cuBLAS 11.11 itself gives wrong int8 products with scalars on the device.
      const bool scalars_on_device = seed_ % 3 == 0 && (is_ours() || types.scalar != CUDA_R_32I);
      SCOPED_TRACE(testing::Message()
                   << "seed " << seed_ << " types " << types.input << " " << types.output << " "
                   << problem.describe() << " scalars on device " << scalars_on_device);
      Bytes alpha = encode({problem.alpha}, types.scalar);
      Bytes beta = encode({problem.beta}, types.scalar);
      cublasSetPointerMode(
          handle, scalars_on_device ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
      const Call call{handle,
                      types,
                      problem.m,
                      problem.n,
                      problem.k,
                      problem.batch_count,
                      {scalars_on_device ? upload(alpha) : alpha.data()},
                      {scalars_on_device ? upload(beta) : beta.data()},
                      operand(problem.a, types.input),
                      operand(problem.b, types.input),
                      operand(problem.c, types.output)};
      ASSERT_EQ(function(call), CUBLAS_STATUS_SUCCESS);
      const Bytes expected =
          without_negative_zeros(encode(problem.expected, types.output), types.output);
      const Bytes got = download<unsigned char>(call.c.first, expected.size());
      EXPECT_TRUE(without_negative_zeros(got, types.output) == expected);
    }
  }

 private:
  Operand operand(const RandomMatrices& matrices, cudaDataType type) {
    const Bytes bytes = encode(matrices.values, type);
    unsigned char* first = upload(bytes);
    std::vector<void*> each;
    for (size_t at = 0; at < bytes.size();
         at += static_cast<size_t>(matrices.stride) * element_size(type)) {
      each.push_back(first + at);
    }
    return {{first}, {upload(each)}, matrices.op, matrices.leading_dimension, matrices.stride};
  }

  unsigned seed_ = 0;
};

TEST_F(GemmResults, Plain) {
  check(f16, false, plain<cublasHgemm>);
  check(f32, false, plain<cublasSgemm>);
  check(f64, false, plain<cublasDgemm>);
  check(c32, false, plain<cublasCgemm>);
  check(c64, false, plain<cublasZgemm>);
  check(c32, false, plain<cublasCgemm3m>);
  check(c64, false, plain<cublasZgemm3m>);
}

TEST_F(GemmResults, Batched) {
  check(f16, true, batched<cublasHgemmBatched>);
  check(f32, true, batched<cublasSgemmBatched>);
  check(f64, true, batched<cublasDgemmBatched>);
  check(c32, true, batched<cublasCgemmBatched>);
  check(c64, true, batched<cublasZgemmBatched>);
  check(c32, true, batched<cublasCgemm3mBatched>);
}

TEST_F(GemmResults, Strided) {
  check(f16, true, strided<cublasHgemmStridedBatched>);
  check(f32, true, strided<cublasSgemmStridedBatched>);
  check(f64, true, strided<cublasDgemmStridedBatched>);
  check(c32, true, strided<cublasCgemmStridedBatched>);
  check(c64, true, strided<cublasZgemmStridedBatched>);
  check(c32, true, strided<cublasCgemm3mStridedBatched>);
}

TEST_F(GemmResults, MixedTypes) {
  check(f16_to_f32, false, mixed<cublasSgemmEx>);
  check(complex_int8, false, mixed<cublasCgemmEx>);
  check(c32, false, mixed<cublasCgemm3mEx>);
}

TEST_F(GemmResults, Ex) {
  for (const Types& types : ex_types) {
    check(types, false, EX(cublasGemmEx));
    check(types, true, BATCHED_EX(cublasGemmBatchedEx));
    check(types, true, STRIDED_EX(cublasGemmStridedBatchedEx));
  }
}

TEST_F(GemmResults, With64BitSizes) {
  check(f16, false, plain<cublasHgemm_64>);
  check(f32, false, plain<cublasSgemm_64>);
  check(c64, false, plain<cublasZgemm_64>);
  check(f64, true, batched<cublasDgemmBatched_64>);
  check(c32, true, strided<cublasCgemmStridedBatched_64>);
  check(f16_to_f32, false, mixed<cublasSgemmEx_64>);
  check(f16_to_f32, false, EX(cublasGemmEx_64));
  check(f64, true, BATCHED_EX(cublasGemmBatchedEx_64));
  check(c32, true, STRIDED_EX(cublasGemmStridedBatchedEx_64));
}

}  // namespace
}  // namespace cublas_lazy::test
