// Descriptors and the log, which need no GPU even in NVIDIA's Lt.
#include <gmock/gmock.h>

#include <functional>
#include <map>

#include "src/blas/ops/operands.hpp"
#include "tests/lt/library.hpp"

namespace cublas_lazy::test {
namespace {

/// One kind of descriptor in one Lt.
struct DescriptorKind {
  size_t bytes;
  std::function<int(void*, size_t)> initialise;
  std::function<int(void*, int, void*, size_t, size_t*)> get;
  std::function<int(void*, int, const void*, size_t)> set;
};

template <class Opaque, class Attribute, class Initialise, class... Values>
DescriptorKind kind_with(cublasStatus_t (*get)(Opaque*, Attribute, void*, size_t, size_t*),
                         cublasStatus_t (*set)(Opaque*, Attribute, const void*, size_t),
                         Initialise initialise, Values... values) {
  // As numbers, since some are beyond what the enum can hold.
  return {sizeof(Opaque),
          [=](void* memory, size_t bytes) {
            return initialise(static_cast<Opaque*>(memory), bytes, values...);
          },
          bit_cast<int (*)(void*, int, void*, size_t, size_t*)>(get),
          bit_cast<int (*)(void*, int, const void*, size_t)>(set)};
}

std::vector<DescriptorKind> descriptor_kinds(Whose whose) {
#define KIND(name, ...) kind_with(LT(name##GetAttribute), LT(name##SetAttribute), __VA_ARGS__)
  return {
    KIND(MatmulDesc, LT(MatmulDescInit_internal), CUBLAS_COMPUTE_64F, CUDA_C_64F),
        KIND(MatrixLayout, LT(MatrixLayoutInit_internal), CUDA_R_16F, 3U, 4U, 5),
        KIND(MatmulPreference, LT(MatmulPreferenceInit_internal)),
#if CUBLAS_VERSION >= 130100
        KIND(EmulationDesc, LT(EmulationDescInit_internal)),
#endif
        KIND(MatrixTransformDesc, LT(MatrixTransformDescInit_internal), CUDA_R_16F)
  };
}

class Descriptors : public testing::TestWithParam<Whose> {
 protected:
  void SetUp() override {
    if (LT(Create) == nullptr) GTEST_SKIP() << CUBLAS_LAZY_OWN_LT << " cannot be loaded";
  }

  /// In memory of the size that the headers give, with a guard after it.
  static std::vector<uint64_t> made(const DescriptorKind& kind) {
    std::vector<uint64_t> memory(kind.bytes / 8 + 8, guard);
    EXPECT_EQ(kind.initialise(memory.data(), kind.bytes), success);
    return memory;
  }

  /// The size and the value of each attribute.
  static std::map<int, std::pair<size_t, uint64_t>> contents(const DescriptorKind& kind,
                                                             void* memory) {
    std::map<int, std::pair<size_t, uint64_t>> all;
    for (int number = 0; number < 48; ++number) {
      size_t size = 0;
      uint64_t value = 0;
      if (kind.get(memory, number, nullptr, 0, &size) != success) continue;
      EXPECT_EQ(kind.get(memory, number, &value, size, &size), success);
      all[number] = {size, value};
    }
    return all;
  }

  static constexpr uint64_t guard = 0x5a5a5a5a5a5a5a5a;
  const Whose whose = GetParam();
};

TEST_P(Descriptors, OursHaveEveryAttributeWithThisSizeAndDefault) {
  const std::vector<DescriptorKind> kinds = descriptor_kinds(whose);
  const std::vector<DescriptorKind> ours = descriptor_kinds(Whose::ours);
  for (size_t i = 0; i < kinds.size(); ++i) {
    auto expected = contents(kinds[i], made(kinds[i]).data());
    // No header lists these.
    for (const int number : {9, 16}) expected.erase(i == 0 ? number : -1);
    if (CUBLAS_VERSION < 130000 && i == 0) expected.erase(38);
    if (CUBLAS_VERSION < 120800 && i == 1) expected.erase(8);
    EXPECT_GT(expected.size(), 3U);
    EXPECT_THAT(contents(ours[i], made(ours[i]).data()), testing::IsSupersetOf(expected)) << i;
  }
}

TEST_P(Descriptors, KeepAnyValuesWithinTheCallersMemoryAndCanBeCopied) {
  for (const DescriptorKind& kind : descriptor_kinds(whose)) {
    std::vector<uint64_t> memory = made(kind);
    auto expected = contents(kind, memory.data());
    for (auto& [number, attribute] : expected) {
      auto& [size, value] = attribute;
      value = (0x0101010101010101U * static_cast<uint64_t>(number + 1)) >> (64 - 8 * size);
      EXPECT_EQ(kind.set(memory.data(), number, &value, size), success);
    }
    EXPECT_EQ(std::count(memory.end() - 8, memory.end(), guard), 8);
    std::vector<uint64_t> copy(memory.begin(), memory.end() - 8);
    EXPECT_EQ(contents(kind, copy.data()), expected);
  }
}

TEST_P(Descriptors, RejectWrongSizesNumbersAndMemory) {
  for (const DescriptorKind& kind : descriptor_kinds(whose)) {
    std::vector<uint64_t> memory = made(kind);
    std::array<uint64_t, 2> value{};
    size_t written = 77;
    EXPECT_EQ(kind.set(memory.data(), 0, value.data(), 16), invalid);
    EXPECT_EQ(kind.set(memory.data(), 0, nullptr, 4), invalid);
    EXPECT_EQ(kind.set(memory.data(), 60, value.data(), 4), invalid);
    EXPECT_EQ(kind.get(memory.data(), 0, value.data(), 2, &written), invalid);
    EXPECT_EQ(kind.get(memory.data(), 0, nullptr, 0, nullptr), invalid);
    EXPECT_EQ(kind.get(memory.data(), -1, value.data(), 4, &written), invalid);
    EXPECT_EQ(written, 77U);
    EXPECT_EQ(kind.initialise(memory.data(), 8), CUBLAS_STATUS_ALLOC_FAILED);
    if (whose == Whose::nvidias) continue;
    memory.assign(memory.size(), 0);
    EXPECT_EQ(kind.get(memory.data(), 0, value.data(), 4, &written), invalid);
  }
}

TEST_P(Descriptors, TheLogGivesCallsToACallbackUntilItIsTurnedOff) {
  static std::vector<std::string> logged;
  logged.clear();
  EXPECT_EQ(LT(LoggerSetCallback)([](int level, const char* name, const char*) {
              logged.push_back(std::to_string(level) + name);
            }),
            success);
  EXPECT_EQ(LT(LoggerOpenFile)("/dev/null"), success);
  cublasLtMatmulPreference_t preference = nullptr;
  for (const int level : {5, 1, 0}) {
    EXPECT_EQ(LT(LoggerSetLevel)(level), success);
    EXPECT_EQ(LT(MatmulPreferenceCreate)(&preference), success);
    EXPECT_EQ(LT(MatmulPreferenceDestroy)(preference), success);
  }
  EXPECT_EQ(std::count(logged.begin(), logged.end(), "5cublasLtMatmulPreferenceCreate"), 1);
  EXPECT_EQ(LT(LoggerSetLevel)(-1), invalid);
  EXPECT_EQ(LT(LoggerOpenFile)("/no/such/folder/log"), invalid);
}

ON_EITHER_LT(Descriptors);

}  // namespace
}  // namespace cublas_lazy::test
