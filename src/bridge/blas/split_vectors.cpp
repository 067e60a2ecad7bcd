// Vector routines whose length or stride is past 32 bits, as several shorter calls.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <vector>

#include "src/bridge/blas/wide_call.hpp"

namespace cublas_lazy::bridge {
namespace {

struct Vector {
  std::string_view pointer;
  std::string_view stride;
};

std::vector<Vector> vectors_of(const WideCall& call) {
  std::vector<Vector> vectors{{call.pointer_before("incx"), "incx"}};
  if (call.has("incy")) vectors.push_back({call.pointer_before("incy"), "incy"});
  return vectors;
}

Word magnitude(Word stride) { return stride == INT64_MIN ? INT64_MAX : std::abs(stride); }

Word widest_stride(const WideCall& call) {
  const Word other = call.has("incy") ? magnitude(call["incy"]) : 0;
  return std::max({magnitude(call["incx"]), other, Word{1}});
}

/// An empty vector, or a stride that makes the routine return at once or fail.
bool touches_nothing(const WideCall& call) {
  const bool is_transfer = call.has("elemsize");
  const bool needs_positive = is_transfer || !call.has("incy");
  return call["n"] <= 0 || (needs_positive && call["incx"] <= 0) ||
         (is_transfer && call["incy"] <= 0);
}

/// The same outcome with sizes that fit.
WideCall with_signs_only(WideCall call) {
  for (const char* size : {"n", "incx", "incy"}) {
    if (call.has(size)) call[size] = std::clamp<Word>(call[size], -1, 1);
  }
  return call;
}

/// Calls `visit(piece, first)` for runs of elements, in the order in which BLAS counts them.
template <class Visit>
void for_each_piece(const WideCall& call, Visit visit) {
  const Word count = call["n"];
  Word span = 0;
  require(!__builtin_mul_overflow(count - 1, widest_stride(call), &span) && span < INT64_MAX / 16,
          CUBLAS_STATUS_INVALID_VALUE, "the sizes reach past the end of memory");
  const Word longest = std::max<Word>(call.piece_size() / widest_stride(call), 1);
  for (Word first = 0; first < count; first += std::min(longest, count - first)) {
    WideCall piece = call;
    const Word length = piece["n"] = std::min(longest, count - first);
    for (const Vector& vector : vectors_of(call)) {
      // With a negative stride the first element is the last in memory.
      const Word stride = call[vector.stride];
      piece.advance(vector.pointer,
                    (stride < 0 ? count - first - length : first) * magnitude(stride));
      if (length == 1) piece[vector.stride] = 1;
    }
    visit(piece, first);
  }
}

using Number = std::complex<double>;
using Bytes = std::array<unsigned char, sizeof(Number)>;

template <class Real>
Number decode_as(const Bytes& bytes, bool is_pair) {
  std::array<Real, 2> parts{};
  std::memcpy(static_cast<void*>(parts.data()), bytes.data(), sizeof parts);
  using Wider = std::conditional_t<std::is_same_v<Real, double>, double, float>;
  return {static_cast<Wider>(parts[0]), is_pair ? static_cast<Wider>(parts[1]) : 0};
}

Number decode(const Bytes& bytes, cudaDataType type) {
  switch (type) {
    case CUDA_R_16F:
    case CUDA_C_16F: return decode_as<__half>(bytes, is_complex(type));
    case CUDA_R_16BF:
    case CUDA_C_16BF: return decode_as<__nv_bfloat16>(bytes, is_complex(type));
    case CUDA_R_32F:
    case CUDA_C_32F: return decode_as<float>(bytes, is_complex(type));
    case CUDA_R_64F:
    case CUDA_C_64F: return decode_as<double>(bytes, is_complex(type));
    default: unsupported(Component::cublas, "a call with this type cannot be split");
  }
}

/// std::hypot would make every program need -lm.
double hypotenuse(double a, double b) {
  const double greater = std::max(a, b);
  if (!std::isfinite(a) || !std::isfinite(b) || greater == 0) return a + b;
  const double ratio = std::min(a, b) / greater;
  const double square = 1 + ratio * ratio;
  // Between 1 and 2, Newton's method has every digit after five steps.
  double root = 1;
  for (int step = 0; step < 6; ++step) root = (root + square / root) / 2;
  return greater * root;
}

bool is_single(cudaDataType type) { return type == CUDA_R_32F || type == CUDA_C_32F; }

void find_extreme(const WideCall& call, const HostScalars& scalars) {
  const bool wants_greatest = call.routine().find("amax") != std::string::npos;
  const cudaDataType type = call.type_of("x");
  int64_t best_index = 0;
  double best = 0;
  for_each_piece(call, [&](WideCall piece, Word first) {
    int index = 0;
    piece["result"] = to_word(&index);
    check(piece.call_narrow());
    piece.advance("x", std::max(index - 1, 0) * piece["incx"]);
    Bytes bytes{};
    read_from_device(call.handle(), bytes.data(), from_word<const void*>(piece["x"]),
                     element_size(type));
    const Number element = decode(bytes, type);
    double size = std::abs(element.real()) + std::abs(element.imag());
    // Rounded as the routine rounds it, so that the first of two equals still wins.
    if (type == CUDA_C_32F) size = static_cast<float>(size);
    if (first == 0 || (wants_greatest ? size > best : size < best)) {
      best = size;
      best_index = first + index;
    }
  });
  scalars.write(from_word<void*>(call["result"]), &best_index, sizeof best_index);
}

void add_up(const WideCall& call, const HostScalars& scalars) {
  const cudaDataType type = call.type_of("result");
  if (!is_single(type) && type != CUDA_R_64F && type != CUDA_C_64F) {
    unsupported(Component::cublas, "splitting would round the partial sums to 16 bits");
  }
  const bool is_norm = call.routine().find("nrm2") != std::string::npos;
  Number total;
  for_each_piece(call, [&](WideCall piece, Word /*first*/) {
    alignas(Number) Bytes bytes{};
    piece["result"] = to_word(bytes.data());
    check(piece.call_narrow());
    const Number part = decode(bytes, type);
    total = is_norm ? Number(hypotenuse(total.real(), part.real())) : total + part;
  });
  const std::complex<float> single(total);
  scalars.write(from_word<void*>(call["result"]),
                is_single(type) ? static_cast<const void*>(&single) : &total, element_size(type));
}

}  // namespace

bool spans_too_far(const WideCall& call) {
  return !touches_nothing(call) && call["n"] - 1 > call.limit() / widest_stride(call);
}

cublasStatus_t split_elementwise(const WideCall& call) {
  if (touches_nothing(call)) return with_signs_only(call).call_narrow();
  for_each_piece(call, [](const WideCall& piece, Word /*first*/) { check(piece.call_narrow()); });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t split_reduction(const WideCall& call) {
  if (touches_nothing(call)) return with_signs_only(call).run();
  require(call["result"] != 0, CUBLAS_STATUS_INVALID_VALUE, "the output pointer is null");
  const HostScalars scalars(call.handle());
  if (call.kind_of("result") == Parameter::index_result) {
    find_extreme(call, scalars);
  } else {
    add_up(call, scalars);
  }
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace cublas_lazy::bridge
