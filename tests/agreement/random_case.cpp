#include "loader/base/text.hpp"
#include "tests/agreement/trial.hpp"

namespace cublas_lazy::test {
namespace {

int pick(std::initializer_list<int> choices, std::mt19937& random) {
  return choices.begin()[random() % choices.size()];
}

bool works_on_complex(const Routine& routine) {
  return std::any_of(routine.parameters.begin(), routine.parameters.end(),
                     [](const Parameter& one) { return one.type && is_complex(*one.type); });
}

void pick_vector_types(const Routine& routine, Case& values, std::mt19937& random) {
  const int vectors =
      routine.is({"RotgEx", "RotmEx", "RotmgEx"})
          ? pick({CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF}, random)
          : pick({CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF, CUDA_C_32F, CUDA_C_64F}, random);
  const auto real_of = [](int type) {
    return type == CUDA_C_32F ? CUDA_R_32F : type == CUDA_C_64F ? CUDA_R_64F : type;
  };
  const int execution = vectors == CUDA_R_16F || vectors == CUDA_R_16BF ? CUDA_R_32F : vectors;
  for (const Parameter& parameter : routine.parameters) {
    if (ends_with(parameter.name, "type")) values[parameter.name] = vectors;
  }
  values["alphatype"] = execution;
  values["executiontype"] = routine.is({"Nrm2Ex"}) ? real_of(execution) : execution;
  if (routine.is({"Nrm2Ex"})) values["resulttype"] = real_of(vectors);
  if (routine.is({"AsumEx"})) values["resulttype"] = real_of(execution);
  if (routine.is({"RotEx"})) values["cstype"] = pick({vectors, real_of(vectors)}, random);
}

void pick_matrix_types(const Routine& routine, Case& values, std::mt19937& random) {
  const int inputs =
      starts_with(routine.name, "cublasC") ? CUDA_C_32F
      : routine.has("computetype")
          ? pick({CUDA_R_32F, CUDA_R_16F, CUDA_R_16BF, CUDA_R_64F, CUDA_C_64F}, random)
          : pick({CUDA_R_32F, CUDA_R_16F}, random);
  const bool is_double = inputs == CUDA_R_64F || inputs == CUDA_C_64F;
  values["atype"] = values["btype"] = values["ctype"] = inputs;
  if (routine.has("computetype"))
    values["computetype"] = is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
}

int pick_operation(const Routine& routine, std::mt19937& random) {
  if (routine.is({"gelsBatched"})) return CUBLAS_OP_N;
  if (routine.name.find("her") != std::string::npos)
    return pick({CUBLAS_OP_N, CUBLAS_OP_C}, random);
  if (routine.name.find("syr") != std::string::npos && works_on_complex(routine))
    return pick({CUBLAS_OP_N, CUBLAS_OP_T}, random);
  return pick({CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}, random);
}

int pick_value(const Routine& routine, const std::string& name, std::mt19937& random) {
  if (starts_with(name, "trans")) return pick_operation(routine, random);
  if (name == "uplo" || name == "side" || name == "diag") return pick({0, 1}, random);
  if (name == "alpha") return pick({1, -1, 2, 2, 3, -3, routine.solves() ? 1 : 0}, random);
  if (name == "beta") return pick({0, 0, 1, -2, 3}, random);
  if (name == "param") return pick({-2, -1, -1, 0, 1}, random);
  if (name == "algo") return CUBLAS_GEMM_DEFAULT;
  if (!starts_with(name, "inc")) return 1;
  // To a routine of one vector, a negative stride means an empty one.
  const bool may_be_negative =
      routine.has("y") || routine.has("a") || routine.has("ap") || routine.has("yarray");
  return may_be_negative ? pick({1, 1, 1, 2, -1, -3}, random) : pick({1, 1, 3}, random);
}

}  // namespace

Case random_case(const Routine& routine, const Case& sizes, std::mt19937& random) {
  Case values{{"mode", routine.takes_device_mode() ? pick({0, 1}, random) : 0}};
  for (const Parameter& parameter : routine.parameters) {
    const auto given = sizes.find(parameter.name);
    values[parameter.name] =
        given != sizes.end() ? given->second : pick_value(routine, parameter.name, random);
  }
  // Whether the diagonal is then made real differs among cuBLAS's kernels.
  if (routine.name.find("her") != std::string::npos && values["alpha"] == 0 && values["beta"] == 1)
    values["beta"] = -2;
  if (routine.has("xtype")) pick_vector_types(routine, values, random);
  if (routine.has("atype")) pick_matrix_types(routine, values, random);
  fit_strides(routine, values, pick({0, 0, 1, 4}, random));
  return values;
}

}  // namespace cublas_lazy::test
