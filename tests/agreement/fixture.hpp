#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "tests/agreement/trial.hpp"
#include "tests/support/machine.hpp"

namespace cublas_lazy::test {

inline std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

/// The largest order of a matrix in level 3, which the other sizes follow.
inline int largest_side() { return std::stoi(setting("AGREEMENT_SIDE", "700")); }

inline std::vector<const Routine*> routines_where(bool (*is_wanted)(const Routine&)) {
  static const std::vector<Routine> all = all_routines();
  std::vector<const Routine*> wanted;
  for (const Routine& routine : all) {
    if (is_wanted(routine)) wanted.push_back(&routine);
  }
  return wanted;
}

inline std::string name_of_routine(const testing::TestParamInfo<const Routine*>& info) {
  return info.param->name;
}

class EachRoutine : public testing::TestWithParam<const Routine*> {
 protected:
  void SetUp() override {
    if (setting("CUBLAS_LAZY_BACKEND", "") != "cpu") {
      SKIP_IF_MACHINE(lacks_gpu());
    }
    const std::string text = routine.name + setting("AGREEMENT_SEED", "");
    std::seed_seq seed(text.begin(), text.end());
    random.seed(seed);
  }

  static cudaStream_t stream() {
    static cudaStream_t made = nullptr;
    if (made == nullptr) cudaStreamCreate(&made);
    return made;
  }

  static const Library& ours() {
    static const Library library(nullptr, stream());
    return library;
  }

  /// From 1, with small sizes as likely as large ones.
  int size_up_to(int most) {
    return static_cast<int>(
        std::lround(std::pow(most, std::sqrt(static_cast<double>(random()) * 0x1p-32))));
  }

  const Routine& routine = *GetParam();
  std::mt19937 random;  // NOLINT(bugprone-random-generator-seed): SetUp seeds it.
};

}  // namespace cublas_lazy::test
