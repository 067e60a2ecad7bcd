// What a problem leaves in every operand, computed in f64.
#pragma once

#include "tests/lt/problem.hpp"

namespace cublas_lazy::test {

using Contents = std::array<std::vector<Number>, roles>;

class Reference {
 public:
  /// NVIDIA's Lt may round to D's type before the epilogue, and has a coarser GELU.
  Reference(const Problem& problem, bool is_for_nvidia);

  /// Nothing if all is within its tolerance, and the inputs and all padding are as they were.
  std::string first_fault_in(const Contents& found) const;

 private:
  struct Inexact {
    Number value;
    double error;
  };

  void expect_row(int batch, int row);
  Inexact before_activation(int batch, int row, int column) const;
  Inexact activated(Inexact input, int batch, int row, int column);
  void expect(Role role, size_t place, Inexact number);
  void expect_scaled(Role role, size_t place, Inexact number, Role scale, Role amax);
  void sum_input(Role input, int batch);

  const Problem& problem_;
  const std::array<Operand, roles>& operands_;
  double precision_;
  double gelu_precision_;
  double rounding_of_sums_;
  std::array<std::vector<Inexact>, roles> expected_;
};

}  // namespace cublas_lazy::test
