// The primitives that a backend computes, and the memory that it gives.
#pragma once

#include <cstdint>
#include <functional>

#include "src/blas/ops/lt_backend.hpp"

namespace cublas_lazy::blas {

/// `count` runs of `width` bytes.
struct StridedCopy {
  void* to;
  size_t to_pitch;
  const void* from;
  size_t from_pitch;
  size_t width;
  size_t count;
  cudaMemcpyKind kind;
};

/// No output is empty, and only one shortcut takes a symmetric operand. Failures are thrown as a
/// CallError with a cuBLAS status.
class Backend {
 public:
  /// For general a and b with a step of 1 in either direction, and a c with a row step of 1.
  virtual void matmul(const Product& problem, const Queue& queue) const = 0;
  /// For b and c of one column, and any a. If that has one row too, b may be c. A null b stands
  /// for ones.
  virtual void matvec(const Product& problem, const Queue& queue) const = 0;
  virtual void update(const RankUpdate& problem, const Queue& queue) const = 0;
  virtual void map(const VectorMap& problem, const Queue& queue) const = 0;
  virtual void map(const MatrixMap& problem, const Queue& queue) const = 0;
  /// Waits for a result that is for the host.
  virtual void reduce(const Reduction& problem, bool is_for_host, const Queue& queue) const = 0;
  virtual void make_rotation(const RotationSetup& problem, const Queue& queue) const = 0;
  virtual void factor(const QrFactorisation& problem, const Queue& queue) const = 0;
  virtual void swap_rows(const RowSwaps& problem, const Queue& queue) const = 0;
  virtual void check_diagonal(const DiagonalCheck& problem, const Queue& queue) const = 0;

  virtual const LtBackend& lt() const = 0;

  /// These two decline a problem that is too large for one step, and the algorithms then halve it.
  /// They take every a of up to 32 columns. The triangle of a solve is a lower one.
  virtual bool try_solve(const Solve& problem, const Queue& queue) const = 0;
  virtual bool try_factor(const LuFactorisation& problem, const Queue& queue) const = 0;

  /// Shortcuts for what the algorithms can do in several steps.
  virtual bool try_symmetric_matvec(const Product& /*problem*/, const Queue& /*queue*/) const {
    return false;
  }
  /// a is triangular or symmetric, and c is not b.
  virtual bool try_structured_matmul(const Product& /*problem*/, const Queue& /*queue*/) const {
    return false;
  }
  virtual bool try_solve_lu(const LuSolve& /*problem*/, const Queue& /*queue*/) const {
    return false;
  }
  virtual bool try_invert(const Inversion& /*problem*/, const Queue& /*queue*/) const {
    return false;
  }

  /// False, with no call of `work`, if that much is not to be had.
  using ScratchWork = std::function<void(char* scratch, const Queue& meanwhile)>;
  virtual bool with_scratch(Index bytes, const Queue& queue, const ScratchWork& work) const = 0;

  /// Rejects an operand that is known to run past the end of its allocation.
  virtual void check_bounds(const char* name, const Matrix& operand, Index batch_count) const = 0;

  virtual bool is_on_host() const = 0;
  virtual int device_count() const = 0;
  /// Runs it with that device current, and then waits for the default stream.
  virtual void run_on_device(int device, const std::function<void()>& work) const = 0;

  /// Gets ready for a new handle, and gives a number for where it was made.
  virtual uint64_t open_handle() const = 0;
  /// Waits for the device, and lets go of what the handle had.
  virtual void close_handle(uint64_t context) const = 0;

  virtual void copy(const StridedCopy& copy, cudaStream_t stream, bool is_synchronous) const = 0;
  virtual void* allocate(size_t bytes) const = 0;
  virtual void release(void* memory) const = 0;

 protected:
  // Trivial, so that a backend outlives the program's static destructors.
  ~Backend() = default;
};

void use_backend(const Backend& backend);
const Backend& backend();

}  // namespace cublas_lazy::blas
