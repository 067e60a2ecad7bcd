// Reads the attributes that say what becomes of the sums: the epilogue, and the scales of fp8.
#include "loader/base/text.hpp"
#include "src/blas/lt/matmul_request.hpp"

namespace cublas_lazy::lt {
namespace {

bool is_known_epilogue(uint32_t bits) {
  using namespace epilogue_bit;
  const uint32_t forward = bits & ~(bias | aux);
  const uint32_t backward = bits & ~bias_gradient;
  return forward == relu || forward == gelu || backward == (relu_gradient | aux) ||
         backward == (gelu_gradient | aux) ||
         contains(std::array<uint32_t, 4>{none, bias, sums_of_a, sums_of_b}, bits);
}

Activation activation_in(uint32_t bits) {
  using namespace epilogue_bit;
  if ((bits & relu) != 0) return Activation::relu;
  if ((bits & gelu) != 0) return Activation::gelu;
  if ((bits & relu_gradient) != 0) return Activation::relu_gradient;
  return (bits & gelu_gradient) != 0 ? Activation::gelu_gradient : Activation::none;
}

class EpilogueReader {
 public:
  explicit EpilogueReader(MatmulRequest& request)
      : request_(request),
        operation_(request.operation),
        epilogue_(request.problem.epilogue),
        bits_(request.epilogue_bits),
        d_(request.d.matrix),
        has_fp8_inputs_(is_fp8(request.a.matrix.type)) {}

  void read() {
    check_that_it_applies();
    const Matrix& c = request_.c.matrix;
    epilogue_.c = {c.data, request_.c.is_by_rows ? c.row_step : c.column_step, c.batch_step};
    epilogue_.c_type = c.type;
    epilogue_.activation = activation_in(bits_);
    epilogue_.has_bias = has(epilogue_bit::bias);
    epilogue_.has_bias_gradient = has(epilogue_bit::bias_gradient);
    epilogue_.has_aux = has(epilogue_bit::aux);
    if (has(epilogue_bit::bias | epilogue_bit::bias_gradient | sums_of_an_input)) read_bias();
    if (epilogue_.has_aux) read_aux();
    read_pointer_mode();
    read_scales();
  }

 private:
  static constexpr uint32_t sums_of_an_input = epilogue_bit::sums_of_a | epilogue_bit::sums_of_b;

  bool has(uint32_t any_of) const { return (bits_ & any_of) != 0; }
  bool has_real_sums() const { return !is_complex(d_.type) && d_.type != Type::i32; }

  void check_that_it_applies() const {
    const auto refuse_if = [&](bool is_refused, const char* what, int status = unsupported) {
      if (is_refused) operation_.refuse(of_operation::epilogue, what, status);
    };
    refuse_if(!is_known_epilogue(bits_), "the epilogue is not known", invalid);
    if (bits_ == epilogue_bit::none) return;
    refuse_if(!has_real_sums(), "a complex or i32 product has no epilogue");
    refuse_if(d_.is_pointer_array, "a batch of pointers has no epilogue");
    refuse_if(request_.d.is_by_rows && bits_ != epilogue_bit::relu && bits_ != epilogue_bit::gelu,
              "a D in row order takes only ReLU and GELU");
    refuse_if(has(sums_of_an_input) && size_of(request_.a.matrix.type) == 1,
              "8-bit inputs have no bias gradient");
    refuse_if(is_gradient(activation_in(bits_)) && is_fp8(d_.type),
              "a gradient is not stored as fp8");
  }

  /// The type that an attribute gives, which must be the usual one or else the other.
  Type type_in(int attribute, Type usual, Type other) const {
    if (operation_.has_default(attribute)) return usual;
    const std::optional<Type> given = blas::element_type(operation_.get<cudaDataType>(attribute));
    if (given != usual && given != other)
      operation_.refuse(attribute, "this type does not go with those of the matrices", invalid);
    return given.value_or(usual);
  }

  Index batch_step_in(int attribute) const {
    return request_.d.batch_count > 1 ? operation_.get<Index>(attribute) : 0;
  }

  void read_bias() {
    const Type with_fp8 = epilogue_.c_type == Type::f16 ? Type::f16 : Type::bf16;
    const Type type = has_fp8_inputs_ ? with_fp8 : d_.type == Type::i8 ? Type::f32 : d_.type;
    epilogue_.bias_type = type_in(of_operation::bias_type, type, type);
    epilogue_.bias = {operation_.get<void*>(of_operation::bias), 1,
                      batch_step_in(of_operation::bias_batch_stride)};
  }

  void read_aux() {
    using namespace of_operation;
    epilogue_.aux = {operation_.get<void*>(aux), operation_.get<Index>(aux_leading_dimension),
                     batch_step_in(aux_batch_stride)};
    if (epilogue_.aux.step < d_.rows || epilogue_.aux.step > INT32_MAX)
      operation_.refuse(aux_leading_dimension, "it is less than D's rows, or over 31 bits",
                        invalid);
    if (!uses_mask(epilogue_.activation)) {
      const Type usual = epilogue_.c_type;
      epilogue_.aux_type = type_in(aux_type, usual, d_.type == Type::e4m3 ? Type::e4m3 : usual);
      return;
    }
    for (const int step : {aux_leading_dimension, aux_batch_stride}) {
      if (operation_.bits(step) % 128 != 0)
        operation_.refuse(step, "for ReLU's mask it must be a multiple of 128", invalid);
    }
  }

  void read_pointer_mode() {
    const PointerMode mode = request_.pointer_mode;
    if (mode < PointerMode::host || mode > PointerMode::alpha_vector_and_host_beta)
      operation_.refuse(of_operation::pointer_mode, "the mode is not known", invalid);
    if (mode < PointerMode::vectors) return;
    if (!has_real_sums() || request_.types.scale == CUDA_R_16F || request_.d.is_by_rows) {
      operation_.refuse(of_operation::pointer_mode,
                        "vectors of alpha need a scale type of f32 or f64, and D in column order");
    }
    if (d_.is_pointer_array && mode != PointerMode::alpha_vector_and_host_beta) {
      operation_.refuse(of_operation::pointer_mode,
                        "a batch of pointers takes vectors of alpha only with beta on the host");
    }
    const Index batch_step =
        d_.is_pointer_array ? 0 : batch_step_in(of_operation::alpha_vector_batch_stride);
    if (batch_step != 0 && mode != PointerMode::alpha_vector_and_host_beta) {
      operation_.refuse(of_operation::alpha_vector_batch_stride,
                        "in this pointer mode the batch shares one vector", invalid);
    }
    epilogue_.alphas = {nullptr, 1, batch_step};
    epilogue_.betas.step = mode == PointerMode::vectors ? 1 : 0;
  }

  void allow_only_if(bool is_allowed, std::initializer_list<int> attributes,
                     const char* what) const {
    for (const int attribute : attributes) {
      if (!is_allowed && !operation_.has_default(attribute))
        operation_.refuse(attribute, what, invalid);
    }
  }

  SideOperand input_scale(int pointer, int mode_attribute) const {
    const auto mode = operation_.get<ScaleMode>(mode_attribute);
    if (mode != ScaleMode::single && mode != ScaleMode::outer_vector)
      operation_.refuse(mode_attribute, "only single scales and outer vectors are computed");
    allow_only_if(has_fp8_inputs_, {mode_attribute}, "it needs inputs of fp8");
    if (mode == ScaleMode::single) return {operation_.get<void*>(pointer), 0, 0};
    if (request_.d.batch_count > 1 || d_.is_pointer_array)
      operation_.refuse(mode_attribute, "outer vectors are not computed for a batch");
    return {operation_.get<void*>(pointer), 1, 0};
  }

  void read_scales() {
    using namespace of_operation;
    epilogue_.a_scale = input_scale(a_scale, a_scale_mode);
    epilogue_.b_scale = input_scale(b_scale, b_scale_mode);
    allow_only_if(has_fp8_inputs_, {a_scale, b_scale, c_scale, fast_accumulation},
                  "it needs inputs of fp8");
    allow_only_if(is_fp8(d_.type), {d_scale, d_amax}, "it needs a D of fp8");
    allow_only_if(is_fp8(epilogue_.aux_type), {aux_scale, aux_amax},
                  "it needs an auxiliary matrix of fp8");
    epilogue_.c_scale = operation_.get<const float*>(c_scale);
    epilogue_.d_scale = operation_.get<const float*>(d_scale);
    epilogue_.aux_scale = operation_.get<const float*>(aux_scale);
    epilogue_.d_amax = operation_.get<float*>(d_amax);
    epilogue_.aux_amax = operation_.get<float*>(aux_amax);
  }

  const MatmulRequest& request_;
  const Descriptor& operation_;
  Epilogue& epilogue_;
  uint32_t bits_;
  const Matrix& d_;
  bool has_fp8_inputs_;
};

}  // namespace

void describe_epilogue(MatmulRequest& request) { EpilogueReader(request).read(); }

}  // namespace cublas_lazy::lt
