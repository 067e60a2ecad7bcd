#include "src/bridge/blas/wide_call.hpp"

#include "loader/base/text.hpp"

namespace cublas_lazy::bridge {

std::optional<size_t> WideCall::position(std::string_view name) const {
  std::string_view names = function_->parameter_names;
  for (size_t index = 0; index < function_->parameter_count; ++index) {
    const size_t end = std::min(names.find(' '), names.size());
    if (names.substr(0, end) == name) return index;
    names.remove_prefix(std::min(end + 1, names.size()));
  }
  return std::nullopt;
}

Parameter::Kind WideCall::kind_of(std::string_view name) const {
  return function_->parameters[position(name).value()].kind;
}

std::string_view WideCall::pointer_before(std::string_view stride) const {
  size_t index = position(stride).value();
  while (function_->parameters[index].kind != Parameter::pointer) --index;
  return split(function_->parameter_names, " ")[index];
}

std::string WideCall::routine() const {
  const std::string_view name = function_->name;
  return lower(name.substr(0, name.find('_')).substr(std::string_view("cublas").size()));
}

cudaDataType WideCall::type_of(std::string_view pointer) const {
  const int8_t declared = function_->parameters[position(pointer).value()].element_type;
  return static_cast<cudaDataType>(declared >= 0 ? declared : (*this)[concat(pointer, "type")]);
}

void WideCall::advance(std::string_view pointer, Word elements) {
  const Word size = kind_of(pointer) == Parameter::pointer_array ? Word{sizeof(void*)}
                    : has("elemsize")                            ? (*this)["elemsize"]
                                      : static_cast<Word>(element_size(type_of(pointer)));
  if (size <= 0) unsupported(Component::cublas, "a call with this type cannot be split");
  Word bytes = 0;
  require(!__builtin_mul_overflow(elements, size, &bytes), CUBLAS_STATUS_INVALID_VALUE,
          "the sizes reach past the end of memory");
  // A null pointer stays null, for the 32-bit form to ignore or reject.
  Word& address = (*this)[pointer];
  if (address != 0)
    address = to_word(static_cast<uint64_t>(address) + static_cast<uint64_t>(bytes));
}

bool WideCall::sizes_fit() const {
  for (size_t index = 0; index < function_->parameter_count; ++index) {
    const bool is_size = function_->parameters[index].kind == Parameter::size;
    if (is_size && !fits(words_[index])) return false;
  }
  return true;
}

cublasStatus_t WideCall::call_narrow() const {
  if (!sizes_fit()) {
    unsupported(Component::cublas, "a size does not fit in 32 bits, and this call cannot be split");
  }
  return function_->call_narrow(words_);
}

cublasStatus_t WideCall::call_for_index() const {
  auto* result = from_word<int64_t*>((*this)["result"]);
  require_blas_output(result);
  if (!has_device_scalars(handle())) {
    int index = 0;
    WideCall narrow = *this;
    narrow["result"] = to_word(&index);
    const cublasStatus_t status = narrow.call_narrow();
    if (status == CUBLAS_STATUS_SUCCESS) *result = index;
    return status;
  }
  // The 32-bit form writes the low half in place, and the high half is zeroed in stream order.
  static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
  const cublasStatus_t status = call_narrow();
  if (status != CUBLAS_STATUS_SUCCESS) return status;
  int* high_half = reinterpret_cast<int*>(result) + 1;
  require(driver::cuMemsetD32Async(high_half, 0U, size_t{1}, stream_of(handle())) == 0,
          CUBLAS_STATUS_EXECUTION_FAILED, "the index could not be widened on the device");
  return status;
}

cublasStatus_t WideCall::run() const {
  if (is_vector_routine(function_->parameter_names) && (!sizes_fit() || spans_too_far(*this))) {
    return has("result") ? split_reduction(*this) : split_elementwise(*this);
  }
  if (has("result") && kind_of("result") == Parameter::index_result) return call_for_index();
  if (!sizes_fit() && routine().find("gemm") != std::string::npos) return split_gemm(*this);
  return call_narrow();
}

}  // namespace cublas_lazy::bridge
