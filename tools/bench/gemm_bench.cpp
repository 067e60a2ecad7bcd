#include "tools/bench/gemm_bench.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "src/blas/lt/attributes.hpp"

namespace cublas_lazy::bench {
namespace {

constexpr size_t input_bytes = size_t{2304} << 20;
constexpr size_t result_bytes = size_t{1024} << 20;
constexpr size_t well_past_cache = size_t{256} << 20;
constexpr size_t prime_period = 100'003;

/// As far apart as separate allocations would lie.
size_t room_for(const blas::Operand& operand, int count) {
  const size_t bytes =
      static_cast<size_t>(operand.batch_stride * count) * element_size(operand.type);
  return (bytes + 511) / 512 * 512;
}

blas::Operand dense(cudaDataType type, cublasOperation_t op, int rows, int columns) {
  return {nullptr, type, op == CUBLAS_OP_N ? rows : columns, int64_t{rows} * columns, op};
}

Number after_epilogue(uint32_t epilogue, Number sum, Number bias) {
  if ((epilogue & lt::epilogue_bit::bias) != 0) sum += bias;
  const double x = sum.real();
  if ((epilogue & lt::epilogue_bit::relu) != 0) return std::max(x, 0.0);
  return (epilogue & lt::epilogue_bit::gelu) != 0 ? x * std::erfc(-x / std::sqrt(2.0)) / 2 : sum;
}

}  // namespace

GemmBench::GemmBench() {
  if (cudaMalloc(reinterpret_cast<void**>(&inputs_), input_bytes + result_bytes) != cudaSuccess)
    throw std::runtime_error("the matrices do not fit on the GPU");
  results_ = inputs_ + input_bytes;
}

GemmBench::~GemmBench() { cudaFree(inputs_); }

void GemmBench::prepare(const TimedGemm& gemm, bool rotates) {
  const Types& types = gemm.precision->types;
  if (gemm.precision != gemm_.precision) {
    period_.resize(prime_period);
    for (Number& number : period_) number = random_number(random_, types, 15);
    const Bytes bytes = encode(period_, types.input);
    period_ = decode(bytes, types.input);
    cudaMemcpy(inputs_, bytes.data(), bytes.size(), cudaMemcpyHostToDevice);
    for (size_t done = bytes.size(); done < input_bytes; done *= 2)
      cudaMemcpy(inputs_ + done, inputs_, std::min(done, input_bytes - done),
                 cudaMemcpyDeviceToDevice);
    one_and_zero_ = encode({1, 0}, types.scalar);
  }
  gemm_ = gemm;
  const auto [family, m, n, k, count] = gemm.shape;
  first_ = {m,
            n,
            k,
            dense(types.input, gemm.op_a, m, k),
            dense(types.input, gemm.op_b, k, n),
            dense(types.output, CUBLAS_OP_N, m, n),
            types.scalar,
            one_and_zero_.data(),
            &one_and_zero_[one_and_zero_.size() / 2],
            false,
            count,
            false,
            types.compute == CUBLAS_COMPUTE_32F_FAST_TF32};
  const size_t inputs = room_for(first_.a, count) + room_for(first_.b, count);
  const size_t result = room_for(first_.c, count);
  places_ = rotates ? std::min(well_past_cache / (inputs + result) + 1, result_bytes / result) : 1;
}

blas::Gemm GemmBench::next() {
  const size_t place = turn_++ % places_;
  const size_t a = room_for(first_.a, gemm_.shape.count), b = room_for(first_.b, gemm_.shape.count);
  last_ = first_;
  last_.a.data = inputs_ + place * (a + b);
  last_.b.data = inputs_ + place * (a + b) + a;
  last_.c.data = results_ + place * room_for(first_.c, gemm_.shape.count);
  return last_;
}

void* GemmBench::aux() const {
  return results_ + result_bytes / 2 + (static_cast<const char*>(last_.c.data) - results_);
}

void GemmBench::poison_results() {
  cudaMemset(results_, 0xff, places_ * room_for(first_.c, gemm_.shape.count));
}

bool GemmBench::is_right(int member, int row, int column) const {
  const auto index_of = [&](const blas::Operand& operand, int64_t down, int64_t across) {
    if (operand.operation != CUBLAS_OP_N) std::swap(down, across);
    return static_cast<size_t>(member * operand.batch_stride + down +
                               across * operand.leading_dimension);
  };
  const auto input = [&](const blas::Operand& operand, int down, int across) {
    const auto start = static_cast<size_t>(static_cast<const char*>(operand.data) - inputs_);
    return period_[(start / element_size(operand.type) + index_of(operand, down, across)) %
                   prime_period];
  };
  Number sum;
  double squares = 0;
  for (int p = 0; p < gemm_.shape.k; ++p) {
    const Number term = input(last_.a, row, p) * input(last_.b, p, column);
    sum += term;
    squares += std::norm(term);
  }
  sum = after_epilogue(gemm_.epilogue, sum, period_[static_cast<size_t>(row) % prime_period]);
  Bytes bytes(element_size(last_.c.type));
  cudaMemcpy(bytes.data(),
             static_cast<const char*>(last_.c.data) + index_of(last_.c, row, column) * bytes.size(),
             bytes.size(), cudaMemcpyDeviceToHost);
  // Terms of random sign give errors far below the worst case, whose bound would pass anything.
  const Precision& precision = *gemm_.precision;
  const double share =
      precision.sum * (gemm_.shape.k / 2.0 + 32) + 4 * (precision.input + precision.output);
  return magnitude(decode(bytes, last_.c.type)[0] - sum) <= share * (std::sqrt(squares) + 0x1p-14);
}

bool GemmBench::last_result_is_right() {
  const Shape& shape = gemm_.shape;
  const auto any = [&](int count) { return std::uniform_int_distribution(0, count - 1)(random_); };
  bool all_are = is_right(0, 0, 0) && is_right(shape.count - 1, shape.m - 1, shape.n - 1);
  for (int sample = 0; sample < 14 && all_are; ++sample)
    all_are = is_right(any(shape.count), any(shape.m), any(shape.n));
  return all_are;
}

}  // namespace cublas_lazy::bench
