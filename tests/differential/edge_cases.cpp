#include "tests/differential/edge_cases.hpp"

#include <cublas_v2.h>

#include <random>

#include "loader/base/text.hpp"

namespace cublas_lazy::test {
namespace {

struct Values {
  std::vector<int> usual;
  std::vector<int> edges;
};

const std::vector<int> data_types{CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_8I,
                                  CUDA_C_32F, CUDA_C_64F, CUDA_C_16F, CUDA_C_8I,
                                  CUDA_R_8U,  CUDA_R_32I, CUDA_R_16BF};

/// Every data type, since C callers pass those; every compute type; and their neighbours.
const std::vector<int> compute_types{-1, 0,  1,  2,  3,  4,  5,  6,  7,  10, 14, 64, 65,
                                     66, 68, 69, 70, 71, 72, 73, 74, 75, 77, 78, 79, 80};

struct Types {
  int inputs, output, compute;
};

constexpr Types supported_types[] = {
    {CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F},  {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F},
    {CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F}, {CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F},
    {CUDA_C_32F, CUDA_C_32F, CUBLAS_COMPUTE_32F},  {CUDA_C_8I, CUDA_C_32F, CUBLAS_COMPUTE_32F},
    {CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F},  {CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I},
    {CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F}};

const std::vector<int> floating_types{CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF,
                                      CUDA_C_32F, CUDA_C_64F, CUDA_C_16F, CUDA_C_16BF};

bool is_extent(const std::string& name) {
  return contains(std::array{"m", "n", "nrhs", "rows", "cols", "batchcount", "groupcount"}, name);
}

bool is_scalar(const std::string& name) {
  return contains(std::array{"alpha", "beta", "cosine", "sine"}, name);
}

Values values_of(const std::string& name) {
  if (name == "batchcount" || name == "groupcount") return {{2}, {-1, 0, 1}};
  if (is_extent(name) || name == "k") return {{2, 3, 4}, {-1, 0, 1}};
  if (is_scalar(name)) return {{2, -1}, {0, 1}};
  if (name == "kl" || name == "ku") return {{0, 1}, {-1, 5}};
  if (name == "uplo" || name == "side" || name == "diag") return {{0, 1}, {-1, 2}};
  if (name == "param") return {{-1, 0, 1}, {-2, 2}};
  if (contains(std::array{"x1", "y1", "d1", "d2"}, name)) return {{3, 4, 5}, {0, -3, 1}};
  if (starts_with(name, "ld")) return {{4, 8}, {-1, 0, 1, 3}};
  if (starts_with(name, "inc")) return {{1, 2}, {-2, -1, 0}};
  if (starts_with(name, "stride")) return {{32}, {-32, 0, 33}};
  if (starts_with(name, "trans")) return {{CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C}, {-1, 3, 4}};
  if (name == "computetype") return {{CUBLAS_COMPUTE_32F}, compute_types};
  if (ends_with(name, "type")) return {{CUDA_R_32F}, data_types};
  if (name == "algo") return {{-1}, {-2, 0, 23, 24, 98, 99, 115, 116}};
  if (name == "elemsize") return {{4}, {-1, 0, 1, 3}};
  if (name == "handle") return {{1}, {null}};
  if (name == "mode") return {{0, 0, 1}, {}};
  return {{1}, {}};
}

class Grid {
 public:
  explicit Grid(const Routine& routine) : routine_(routine) {
    std::seed_seq seed(routine.name.begin(), routine.name.end());
    random_.seed(seed);
    for (const Parameter& parameter : routine.parameters) {
      for (const int edge : values_of(parameter.name).edges) {
        // cuBLAS takes a negative length of a queued transfer for a huge one.
        if (edge < 0 && parameter.name == "n" && routine.has("stream")) continue;
        // Xt's sizes have no sign.
        if (edge == -1 && routine.is_xt() && parameter.size == sizeof(size_t)) continue;
        edges_.emplace_back(parameter.name, edge);
      }
    }
  }

  Case usual() {
    Case values;
    if (routine_.has("handle")) values["mode"] = pick(values_of("mode").usual);
    for (const Parameter& parameter : routine_.parameters)
      values[parameter.name] = pick(values_of(parameter.name).usual);
    if (routine_.has("xtype")) set_vector_types(values, pick(std::vector{0, 0, 1, 4, 5}));
    if (routine_.has("nrhs") && routine_.has("m") && random_() % 8 != 0) {
      values["trans"] = CUBLAS_OP_N;
      values["m"] = 4;
    }
    if (routine_.has("atype")) {
      const size_t first = starts_with(routine_.name, "cublasC") ? 4 : 0;
      const size_t count = routine_.has("computetype") ? 9 : first == 4 ? 2 : 4;
      set_types(values, supported_types[first + random_() % count]);
    }
    // Grouped GEMM takes no scalars on the device.
    if (routine_.has("groupcount") && random_() % 4 != 0) values["mode"] = 0;
    return values;
  }

  std::vector<Case> all() && {
    for (int i = 0; i < 6; ++i) cases_.push_back(usual());
    for (const auto& [name, edge] : edges_) cases_.emplace_back(usual())[name] = edge;
    for (size_t i = 0; i < 2 * edges_.size(); ++i) {
      Case& values = cases_.emplace_back(usual());
      for (size_t changes = 0; changes < 2 + i % 2; ++changes) {
        const auto& [name, edge] = pick(edges_);
        values[name] = edge;
      }
    }
    add_null_pointers();
    if (routine_.has("atype") && !ends_with(routine_.name, "_64")) add_type_combinations();
    if (routine_.has("xtype") && !ends_with(routine_.name, "_64")) add_vector_types();
    return std::move(cases_);
  }

 private:
  template <class Value>
  Value pick(const std::vector<Value>& values) {
    return values[random_() % values.size()];
  }

  void set_types(Case& values, const Types& types) const {
    values["atype"] = values["btype"] = types.inputs;
    values["ctype"] = types.output;
    if (routine_.has("computetype")) values["computetype"] = types.compute;
  }

  void set_vector_types(Case& values, int type) const {
    for (const Parameter& parameter : routine_.parameters) {
      if (ends_with(parameter.name, "type")) values[parameter.name] = type;
    }
  }

  /// Whether BLAS leaves the operand alone when the other argument is 0.
  bool is_unread(const Parameter& operand, const std::string& zero) const {
    if (is_extent(zero)) return true;
    if (operand.is_output || is_scalar(operand.name)) return false;
    if (zero == "k" && !routine_.has("ldc")) return false;
    // On these the kernels of cuBLAS fault.
    if (zero == "alpha" && (operand.indirections == 2 || routine_.has("atype"))) return false;
    const bool goes_with_beta = operand.name == "b" && routine_.is({"geam"});
    return goes_with_beta ? zero == "beta" : zero == "k" || zero == "alpha";
  }

  /// Only where no kernel should follow the pointer, since a fault ends all use of the GPU.
  void add_null_pointers() {
    for (const Parameter& pointer : routine_.parameters) {
      const bool is_number = !values_of(pointer.name).edges.empty() && !is_scalar(pointer.name);
      if (routine_.is_legacy && (pointer.name == "result" || !routine_.has("n"))) continue;
      if (pointer.indirections == 0 || is_number) continue;
      const auto add = [&]() -> Case& {
        Case& values = cases_.emplace_back(usual());
        if (routine_.has("handle")) values["mode"] = 0;
        values[pointer.name] = null;
        return values;
      };
      const bool is_optional =
          pointer.name == "pivots" ||
          (pointer.name == "infos" && routine_.is({"getrfBatched", "gelsBatched"}));
      const bool is_transfer = !routine_.has("handle") && !routine_.is_legacy;
      const bool is_on_host =
          pointer.name == "result" || pointer.name == "info" || is_scalar(pointer.name);
      if (is_on_host || is_optional || is_transfer) add();
      for (const Parameter& other : routine_.parameters) {
        if (is_unread(pointer, other.name)) add()[other.name] = 0;
      }
    }
  }

  void add_type_combinations() {
    const bool is_whole_grid = routine_.name == "cublasGemmEx";
    for (const int compute : routine_.has("computetype") ? compute_types : std::vector{0}) {
      for (const int inputs : data_types) {
        for (const int output : data_types) {
          const bool is_likely = inputs == output || output == CUDA_R_32F || inputs == CUDA_R_8I ||
                                 inputs == CUDA_C_8I;
          if (!is_likely ||
              (!is_whole_grid && inputs != output && compute > 0 && compute != 68 && compute != 72))
            continue;
          set_types(cases_.emplace_back(usual()), {inputs, output, compute});
        }
      }
    }
  }

  /// The vectors' type, that of the scalars or the result, and that of the arithmetic.
  void add_vector_types() {
    std::vector<int> vector_types = data_types;
    vector_types.push_back(CUDA_C_16BF);
    const bool has_other = routine_.has("executiontype");
    for (const int vectors : vector_types) {
      for (const int other : has_other ? floating_types : std::vector{vectors}) {
        for (const int execution : {CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F, CUDA_R_16F}) {
          Case& values = cases_.emplace_back(usual());
          set_vector_types(values, other);
          values["xtype"] = values["ytype"] = values["d1type"] = values["d2type"] = vectors;
          values["executiontype"] = execution;
        }
      }
    }
  }

  const Routine& routine_;
  std::mt19937 random_;
  std::vector<std::pair<std::string, int>> edges_;
  std::vector<Case> cases_;
};

}  // namespace

Case valid_case(const Routine& routine) { return Grid(routine).usual(); }

std::vector<Case> edge_cases(const Routine& routine) { return Grid(routine).all(); }

std::string describe(const Routine& routine, const Case& values) {
  std::string text = routine.name;
  const auto add = [&](const std::string& name) {
    const int value = values.at(name);
    if (value == null) text += concat(" ", name, "=null");
    if (value != null && name != "handle" && (name == "mode" || !values_of(name).edges.empty()))
      text += concat(" ", name, "=", value);
  };
  if (routine.has("handle")) add("mode");
  for (const Parameter& parameter : routine.parameters) add(parameter.name);
  return text;
}

}  // namespace cublas_lazy::test
