// GEMMs with a size, a leading dimension or a batch past 32 bits, as several smaller ones.
#include <cstring>

#include "loader/base/text.hpp"
#include "src/bridge/blas/wide_call.hpp"

namespace cublas_lazy::bridge {
namespace {

enum Dimension : size_t { m, n, k, batch };
using Sizes = std::array<Word, 4>;
constexpr std::array<const char*, 4> size_names{"m", "n", "k", "batchcount"};

/// A matrix as it lies in memory.
struct Matrix {
  std::string pointer;
  std::string leading_dimension;
  std::string batch_stride;
  Dimension rows;
  Dimension columns;
};

Matrix matrix_of(const WideCall& call, const char* letter, Dimension rows, Dimension columns) {
  const std::string operation = concat("trans", letter);
  if (call.has(operation) && call[operation] != CUBLAS_OP_N) std::swap(rows, columns);
  return {call.has(letter) ? letter : concat(letter, "array"), concat("ld", letter),
          concat("stride", letter), rows, columns};
}

/// Large enough for any alpha or beta.
struct alignas(16) Scalar {
  std::array<unsigned char, 16> bytes{};
};

template <class Value>
Scalar scalar_from(Value value) {
  Scalar scalar;
  std::memcpy(scalar.bytes.data(), &value, sizeof value);
  return scalar;
}

/// The 1 by which later pieces along k add to C, if C can hold the partial sums in full.
Scalar one_for_adding(const WideCall& call) {
  const cudaDataType result = call.type_of("c");
  const cudaDataType scalar =
      call.has("computetype")
          ? scalar_type(from_word<cublasComputeType_t>(call["computetype"]), result)
          : call.type_of("alpha");
  if (scalar != result) {
    unsupported(Component::cublas, "splitting along k would round the partial sums to C's type");
  }
  switch (scalar) {
    case CUDA_R_16F: return scalar_from(uint16_t{0x3c00});
    case CUDA_R_32I: return scalar_from(int32_t{1});
    case CUDA_R_64F:
    case CUDA_C_64F: return scalar_from(1.0);
    case CUDA_R_32F:
    case CUDA_C_32F: return scalar_from(1.0F);
    default: unsupported(Component::cublas, "a call with this type cannot be split");
  }
}

class GemmSplitter {
 public:
  explicit GemmSplitter(const WideCall& call)
      : call_(call),
        matrices_{matrix_of(call, "a", m, k), matrix_of(call, "b", k, n),
                  matrix_of(call, "c", m, n)} {
    for (const Dimension dimension : {m, n, k, batch}) {
      sizes_[dimension] = call.has(size_names[dimension]) ? call[size_names[dimension]] : 1;
      require(sizes_[dimension] >= 0, CUBLAS_STATUS_INVALID_VALUE, "a size is negative");
      steps_[dimension] = call.fits(sizes_[dimension]) ? call.limit() : call.piece_size();
    }
    for (const Matrix& matrix : matrices_) {
      const Word leading_dimension = call[matrix.leading_dimension];
      require(leading_dimension >= std::max<Word>(sizes_[matrix.rows], 1),
              CUBLAS_STATUS_INVALID_VALUE, "a leading dimension is too small");
      check_reach(sizes_[matrix.columns], leading_dimension);
      if (call.has(matrix.batch_stride)) check_reach(sizes_[batch], call[matrix.batch_stride]);
      // A single column has no use for its leading dimension.
      if (!call.fits(leading_dimension)) steps_[matrix.columns] = 1;
    }
  }

  void run() {
    require_handle(call_.handle());
    if (sizes_[m] == 0 || sizes_[n] == 0 || sizes_[batch] == 0) return;
    const bool is_cut = is_split(m) || is_split(n) || is_split(k);
    if (is_cut && call_.kind_of(matrices_[0].pointer) == Parameter::pointer_array) {
      unsupported(Component::cublas, "matrices behind an array of pointers cannot be split");
    }
    if (!is_split(k)) return run_pieces();
    one_ = one_for_adding(call_);
    require(call_["alpha"] != 0 && call_["beta"] != 0, CUBLAS_STATUS_INVALID_VALUE,
            "alpha or beta is null");
    // Our 1 is on the host, so the caller's scalars have to be there too.
    const HostScalars scalars(call_.handle());
    for (auto [name, copy] : {std::pair("alpha", &alpha_), std::pair("beta", &beta_)}) {
      scalars.read(copy, from_word<const void*>(call_[name]), element_size(call_.type_of("c")));
      call_[name] = to_word(copy);
    }
    run_pieces();
  }

 private:
  static void check_reach(Word count, Word stride) {
    Word reach = 0;
    require(!__builtin_mul_overflow(std::max<Word>(count - 1, 0), stride, &reach) &&
                reach < INT64_MAX / 64 && reach > INT64_MIN / 64,
            CUBLAS_STATUS_INVALID_VALUE, "the sizes reach past the end of memory");
  }

  bool is_split(Dimension dimension) const { return sizes_[dimension] > steps_[dimension]; }

  /// Moves on to the next piece, k fastest. False after the last.
  bool step(Sizes& start) const {
    for (const Dimension dimension : {k, m, n, batch}) {
      if (sizes_[dimension] - start[dimension] > steps_[dimension]) {
        start[dimension] += steps_[dimension];
        return true;
      }
      start[dimension] = 0;
    }
    return false;
  }

  void run_pieces() const {
    Sizes start{};
    do {
      check(piece_at(start).call_narrow());
    } while (step(start));
  }

  WideCall piece_at(const Sizes& start) const {
    WideCall piece = call_;
    for (const Dimension dimension : {m, n, k, batch}) {
      if (!piece.has(size_names[dimension])) continue;
      piece[size_names[dimension]] =
          std::min(steps_[dimension], sizes_[dimension] - start[dimension]);
    }
    for (const Matrix& matrix : matrices_) {
      Word& leading_dimension = piece[matrix.leading_dimension];
      const Word batch_stride = piece.has(matrix.batch_stride) ? piece[matrix.batch_stride] : 1;
      piece.advance(matrix.pointer, start[matrix.rows] + start[matrix.columns] * leading_dimension +
                                        start[batch] * batch_stride);
      if (!piece.fits(leading_dimension)) {
        leading_dimension = std::max<Word>(piece[size_names[matrix.rows]], 1);
      }
    }
    if (start[k] > 0) piece["beta"] = to_word(&one_);
    return piece;
  }

  WideCall call_;
  std::array<Matrix, 3> matrices_;
  Sizes sizes_{};
  Sizes steps_{};
  Scalar alpha_;
  Scalar beta_;
  Scalar one_;
};

}  // namespace

cublasStatus_t split_gemm(const WideCall& call) {
  GemmSplitter(call).run();
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace cublas_lazy::bridge
