// A problem on the device, with its descriptors.
#pragma once

#include "tests/lt/library.hpp"
#include "tests/lt/reference.hpp"

namespace cublas_lazy::test {

class Uploaded {
 public:
  Uploaded(Whose its_lt, cublasLtHandle_t its_handle, const Problem& problem,
           size_t its_workspace_bytes = 4 << 20);
  ~Uploaded();
  Uploaded(const Uploaded&) = delete;
  Uploaded& operator=(const Uploaded&) = delete;

  template <class Value>
  void set(int attribute, Value value) {
    EXPECT_EQ(LT(MatmulDescSetAttribute)(operation,
                                         static_cast<cublasLtMatmulDescAttributes_t>(attribute),
                                         &value, sizeof(Value)),
              success)
        << attribute;
  }

  template <class Value>
  void set(Role matrix, int attribute, Value value) {
    EXPECT_EQ(LT(MatrixLayoutSetAttribute)(layouts[matrix],
                                           static_cast<cublasLtMatrixLayoutAttribute_t>(attribute),
                                           &value, sizeof value),
              success)
        << attribute;
  }

  template <class Value>
  void prefer(int attribute, Value value) {
    EXPECT_EQ(LT(MatmulPreferenceSetAttribute)(
                  preference, static_cast<cublasLtMatmulPreferenceAttributes_t>(attribute), &value,
                  sizeof value),
              success)
        << attribute;
  }

  /// Leaves those that it finds in `found`.
  cublasStatus_t search(int wanted = 1);
  cublasStatus_t check(const cublasLtMatmulAlgo_t& algorithm,
                       cublasLtMatmulHeuristicResult_t& result);
  cublasStatus_t multiply(const cublasLtMatmulAlgo_t* algorithm = nullptr,
                          cudaStream_t stream = nullptr);

  /// Puts every operand back as the problem has it.
  void upload();
  Contents download() const;

  /// Multiplies from a fresh start, and checks all operands.
  void expect_right(const Reference& reference, const cublasLtMatmulAlgo_t* algorithm = nullptr);

  const Whose whose;
  cublasLtHandle_t handle;
  cublasLtMatmulDesc_t operation = nullptr;
  std::array<cublasLtMatrixLayout_t, 4> layouts{};
  cublasLtMatmulPreference_t preference = nullptr;
  std::array<void*, roles> pointers{};
  void* workspace = nullptr;
  size_t workspace_bytes;
  std::vector<cublasLtMatmulHeuristicResult_t> found;

 private:
  void* allocate(size_t bytes);
  void describe_matrix(Role role);
  void point_to_members(Role role);
  void describe_operation();

  const Problem& problem_;
  std::array<bench::Bytes, roles> bytes_;
  std::array<void*, roles> memory_{};
  std::vector<void*> allocations_;
};

}  // namespace cublas_lazy::test
