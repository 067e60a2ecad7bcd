// OpenBLAS, BLIS or MKL, if the node has one.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>

#include "loader/discover/places.hpp"
#include "loader/facts/settings.hpp"
#include "loader/os/threads.hpp"
#include "src/blas/ops/numbers.hpp"

namespace cublas_lazy::cpu {

class SystemBlas {
 public:
  /// Empty if none is wanted or found.
  static SystemBlas load(CpuBlas wanted, const Process& process);

  bool is_loaded() const { return !description_.empty(); }
  /// OpenBLAS would wait for threads that a forked child does not have, unless it was told.
  bool is_usable() const { return is_loaded() && os::have_fork_handlers_run(); }
  const std::string& description() const { return description_; }

  /// Sizes must fit in 32 bits and be valid: a BLAS reports a bad argument by printing or exiting.
  template <class T>
  void gemm(char op_a, char op_b, int64_t m, int64_t n, int64_t k, T alpha, const void* a,
            int64_t lda, const void* b, int64_t ldb, T beta, void* c, int64_t ldc) const {
    const std::unique_lock seat = take_seat();
    // On a little-endian machine a small int64_t reads the same as a 32-bit integer, so this works
    // for either integer width, even when MKL_INTERFACE_LAYER switches it.
    routines_[routine_index<T>](&op_a, &op_b, &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc,
                                1, 1);
  }

 private:
  /// Fortran's convention: everything by address, then the lengths of the two strings.
  using Routine = void(const char*, const char*, const int64_t*, const int64_t*, const int64_t*,
                       const void*, const void*, const int64_t*, const void*, const int64_t*,
                       const void*, void*, const int64_t*, size_t, size_t);

  template <class T>
  static constexpr size_t routine_index = std::is_same_v<T, float>            ? 0
                                          : std::is_same_v<T, double>         ? 1
                                          : std::is_same_v<T, Complex<float>> ? 2
                                                                              : 3;

  /// Waits until few enough threads are inside the BLAS. A fork waits for those that are.
  static std::unique_lock<os::Mutex> take_seat();

  bool try_file(const std::string& path);

  std::array<Routine*, 4> routines_{};
  std::string description_;
};

}  // namespace cublas_lazy::cpu
