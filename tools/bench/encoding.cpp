#include "tools/bench/encoding.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace cublas_lazy::bench {
namespace {

template <class T>
void append(Bytes& bytes, T value) {
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
}

/// From the formats' definition, and so apart from the library's own conversions.
double value_of_fp8(unsigned code, cudaDataType type) {
  const int mantissa_bits = type == e4m3 ? 3 : 2;
  const int bias = type == e4m3 ? 7 : 15;
  const unsigned size = code & 0x7f;
  const int exponent = static_cast<int>(size >> mantissa_bits);
  const unsigned mantissa = size % (1U << mantissa_bits) + (exponent > 0 ? 1U << mantissa_bits : 0);
  double value = std::ldexp(mantissa, std::max(exponent, 1) - bias - mantissa_bits);
  if (type == e5m2 && size == 0x7c) value = HUGE_VAL;
  if (size > (type == e4m3 ? 0x7eU : 0x7cU)) value = std::nan("");
  return code > 0x7f ? -value : value;
}

/// Rounds towards 0.
uint8_t fp8_of(double value, cudaDataType type) {
  if (std::isnan(value)) return 0x7f;
  unsigned size = 0;
  for (unsigned bit = 64; bit > 0; bit /= 2)
    size |= value_of_fp8(size | bit, type) <= std::fabs(value) ? bit : 0;
  return static_cast<uint8_t>(size | (std::signbit(value) ? 0x80 : 0));
}

void append_part(Bytes& bytes, double value, cudaDataType type) {
  if (type == e4m3 || type == e5m2) return append(bytes, fp8_of(value, type));
  const auto single = static_cast<float>(value);
  const int whole = std::fabs(value) <= 0x1p31 ? static_cast<int>(value) : 99;
  switch (type) {
    case CUDA_R_16F: return append(bytes, __float2half(single));
    case CUDA_R_16BF: return append(bytes, __float2bfloat16(single));
    case CUDA_R_8U:
    case CUDA_R_8I:
    case CUDA_C_8I: return append(bytes, static_cast<int8_t>(whole));
    case CUDA_R_32I: return append(bytes, whole);
    case CUDA_R_64F:
    case CUDA_C_64F: return append(bytes, value);
    default: return append(bytes, single);
  }
}

template <class T>
T read(const unsigned char* bytes) {
  T value;
  std::memcpy(static_cast<void*>(&value), bytes, sizeof value);
  return value;
}

double read_part(const unsigned char* bytes, cudaDataType type) {
  if (type == e4m3 || type == e5m2) return value_of_fp8(*bytes, type);
  switch (type) {
    case CUDA_R_8U: return *bytes;
    case CUDA_R_16F: return __half2float(read<__half>(bytes));
    case CUDA_R_16BF: return __bfloat162float(read<__nv_bfloat16>(bytes));
    case CUDA_R_8I:
    case CUDA_C_8I: return read<int8_t>(bytes);
    case CUDA_R_32I: return read<int32_t>(bytes);
    case CUDA_R_64F:
    case CUDA_C_64F: return read<double>(bytes);
    default: return read<float>(bytes);
  }
}

}  // namespace

size_t element_size(cudaDataType type) { return encode({0}, type).size(); }

Bytes encode(const std::vector<Number>& values, cudaDataType type) {
  Bytes bytes;
  for (const Number& value : values) {
    append_part(bytes, value.real(), type);
    if (is_complex(type)) append_part(bytes, value.imag(), type);
  }
  return bytes;
}

std::vector<Number> decode(const Bytes& bytes, cudaDataType type) {
  const size_t size = element_size(type);
  std::vector<Number> values;
  for (size_t at = 0; at < bytes.size(); at += size) {
    values.emplace_back(read_part(&bytes[at], type),
                        is_complex(type) ? read_part(&bytes[at + size / 2], type) : 0);
  }
  return values;
}

}  // namespace cublas_lazy::bench
