// Every routine beside another cuBLAS, on random operands: NVIDIA's, or else the one that
// AGREEMENT_REFERENCE names, which is ours on its cpu backend.
#include <cublas_lazy/cublas_lazy.h>
#include <dlfcn.h>

#include "loader/base/text.hpp"
#include "tests/agreement/fixture.hpp"

namespace cublas_lazy::test {
namespace {

class Agreement : public EachRoutine {
 protected:
  static const Library& reference() {
    static const Library library = [] {
      void* file = dlopen(setting("AGREEMENT_REFERENCE", CUBLAS_LAZY_OWN_CUBLAS).c_str(), RTLD_NOW);
      if (file == nullptr) throw std::runtime_error(dlerror());
      if (void* set = dlsym(file, "cublas_lazy_set"))
        reinterpret_cast<int (*)(const char*, const char*)>(set)("CUBLAS_LAZY_BACKEND", "cpu");
      const Library loaded(file);
      // Otherwise cuBLAS rounds the parts of a split sum to 16 bits, where the result has those.
      loaded.set_math_mode(CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
      return loaded;
    }();
    return library;
  }

  /// The longest that the routine's sides may be, for a like amount of memory.
  int longest_side() const {
    const int side = largest_side();
    if (routine.is({"matinvBatched"})) return 32;
    if (routine.is_xt()) return side / 2;
    if (routine.has("batchcount")) return routine.solves() ? side / 2 : side / 4;
    if (routine.has("ldc") || routine.has("ldb")) return side;
    return routine.has("a") || routine.has("ap") ? 2 * side : 2 * side * side;
  }

  /// A deep product has few results and long sums, which the planner splits.
  enum class Shape { any, large, deep };

  static Shape shape_of_case(int index) {
    return index == 1 ? Shape::large : index % 4 == 2 ? Shape::deep : Shape::any;
  }

  Case sizes(Shape shape) {
    const int longest = longest_side();
    const bool is_large = shape == Shape::large;
    const auto side = [&] {
      return is_large ? longest - static_cast<int>(random() % static_cast<unsigned>(longest / 4))
                      : size_up_to(longest / 2);
    };
    Case chosen{{"m", side()}, {"n", side()}, {"k", side()}, {"nrhs", size_up_to(longest / 2)}};
    if (shape == Shape::deep && routine.has("ldc") && routine.has("k")) {
      for (const char* short_side : {"m", "n"}) chosen[short_side] = 1 + size_up_to(48);
      chosen["k"] = 2 * longest + size_up_to(2 * longest);
    }
    const int volume = std::max(chosen["m"], chosen["n"]);
    chosen["batchcount"] = size_up_to(std::clamp(largest_side() * 4 / volume / volume * 8, 3, 300));
    if (!routine.has("ldc")) {
      for (const char* diagonals : {"k", "kl", "ku"})
        chosen[diagonals] = size_up_to(longest / 4) - 1;
    }
    if (routine.is({"gelsBatched"}) && chosen["m"] < chosen["n"])
      std::swap(chosen["m"], chosen["n"]);
    if (routine.has("pivots") && !routine.is({"getrfBatched"}) && random() % 4 == 0)
      chosen["pivots"] = null;
    return chosen;
  }

  /// A sum's rounding errors grow with its terms, of which the largest size is a bound.
  static double terms_of(const Trial& trial) {
    int terms = 1;
    if (!trial.routine.has("result") && !trial.routine.has("lda") && !trial.routine.has("ap"))
      return terms;
    for (const char* size : {"m", "n", "k"}) {
      if (trial.routine.has(size)) terms = std::max(terms, trial.values.at(size));
    }
    return std::min<double>(terms, 30 * std::sqrt(terms));
  }

  static void expect_alike(const Trial& trial, const std::string& name, const Operand& ours,
                           const Operand& theirs) {
    const std::vector<Number>& before = trial.operands.at(name).elements;
    const double epsilon = epsilon_of(ours.type);
    // The 16-bit types are summed in f32, but cuBLAS's Hgemm is not.
    const double of_sums =
        starts_with(trial.routine.name, "cublasHgemm") ? epsilon : std::min(epsilon, 0x1p-23);
    const double absolute = of_sums * (16 + 2 * terms_of(trial));
    size_t wrong = 0;
    for (size_t index = 0; index < before.size() && wrong < 3; ++index) {
      const Number expected = theirs.elements[index];
      const Number found = ours.elements[index];
      if (found == expected) continue;
      const bool is_guard = expected == before[index] && expected.real() == guard_value;
      const double allowed =
          is_guard ? 0 : absolute + (2 * epsilon + 30 * of_sums) * std::abs(expected);
      if (std::abs(found - expected) <= allowed) continue;
      ++wrong;
      ADD_FAILURE() << trial.description() << ": element " << index << " of " << name << " is "
                    << found << " and not " << expected << "; it was " << before[index];
    }
  }

  void check(const Trial& trial) {
    const Outcome theirs = trial.run(reference());
    const Outcome first = trial.run(ours());
    ASSERT_EQ(theirs.status, 0) << trial.description();
    ASSERT_EQ(first.status, 0) << trial.description();
    for (const auto& [name, output] : first.outputs)
      expect_alike(trial, name, output, theirs.outputs.at(name));
    const Outcome second = trial.run(ours(), trial.is_asynchronous() ? stream() : nullptr);
    EXPECT_TRUE(second.status == 0 && second.bytes == first.bytes)
        << trial.description() << ": a second run, from a graph if one can hold it, differs";
  }
};

TEST_P(Agreement, OnRandomOperands) {
  // The other forms share their code with the plain ones, and get fewer.
  const bool is_plain = !routine.is_legacy && !ends_with(routine.name, "_64");
  const int cases = std::stoi(setting("AGREEMENT_CASES", "8"));
  for (int index = 0; index < (is_plain ? cases : (cases + 3) / 4) && !HasFailure(); ++index)
    check(Trial(routine, random_case(routine, sizes(shape_of_case(is_plain ? index : 0)), random),
                random));
}

/// Our kernels on a handle of NVIDIA's, for the routines that CUBLAS_LAZY_DISABLE names.
class OnAVendorHandle : public Agreement {};

TEST_P(OnAVendorHandle, OurKernelsFollowItsStreamAndPointerMode) {
  ASSERT_EQ(cublas_lazy_function_service("cublasCreate_v2"), CUBLAS_LAZY_SERVICE_NATIVE);
  ASSERT_EQ(cublas_lazy_function_service(routine.name.c_str()), CUBLAS_LAZY_SERVICE_BUILTIN);
  for (int index = 0; index < 8; ++index)
    check(Trial(routine, random_case(routine, sizes(shape_of_case(index)), random), random));
}

bool is_disabled(const Routine& routine) {
  const std::string names = concat(",", setting("CUBLAS_LAZY_DISABLE", ""), ",");
  return names.find(concat(",", routine.name, ",")) != std::string::npos;
}

INSTANTIATE_TEST_SUITE_P(Disabled, OnAVendorHandle, testing::ValuesIn(routines_where(is_disabled)),
                         name_of_routine);
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(OnAVendorHandle);

/// Grouped GEMM and the transfers have tests of their own.
bool has_trials(const Routine& routine) {
  return !routine.has("groupcount") && !routine.has("elemsize");
}

INSTANTIATE_TEST_SUITE_P(All, Agreement, testing::ValuesIn(routines_where(has_trials)),
                         name_of_routine);

}  // namespace
}  // namespace cublas_lazy::test
