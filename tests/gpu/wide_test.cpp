// Each _64 function and each batched GEMV, fallback beside native, on seeded random arguments that
// are made from the names of its parameters.
#include <cstring>
#include <map>

#include "src/bridge/blas/wide.hpp"
#include "tests/gpu/beside_native.hpp"

namespace cublas_lazy::test {
namespace {

using namespace bridge;

/// Stand for any pointer, integer and enum: the calling convention passes them all alike.
cublasStatus_t call(void* address, const Words& w) {
  using Any = cublasStatus_t(Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word,
                             Word, Word, Word, Word, Word, Word, Word, Word, Word, Word, Word);
  return reinterpret_cast<Any*>(address)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9],
                                         w[10], w[11], w[12], w[13], w[14], w[15], w[16], w[17],
                                         w[18], w[19], w[20], w[21], w[22]);
}

struct Subject {
  WideFunction function;
  void* wide;
  void* narrow;
};

template <class Signature>
void* address_of(Signature* function) {
  return reinterpret_cast<void*>(function);
}

#define CUBLAS_LAZY_WIDE(name, names)                                     \
  {Wide_##name::describe(), address_of<signature_##name##_64>(name##_64), \
   address_of<signature_##name>(name)},
const Subject subjects[] = {
#include "src/bridge/generated/wide.inc"
};

constexpr int largest = 12;
constexpr int most_members = 3;
constexpr size_t member_elements = 512;
constexpr size_t region_bytes = most_members * member_elements * 16;
constexpr size_t most_regions = 8;

/// The memory that one pointer argument points into.
struct Region {
  cudaDataType type;
  bool is_on_host;
};

bool is_any_of(std::string_view name, std::string_view names) {
  return contains(split(names, " "), name);
}

class WideFunctions : public BesideNative {
 protected:
  void SetUp() override {
    BesideNative::SetUp();
    if (stream == nullptr) return;
    device_ = upload(bytes_);
    arrays_ = upload(std::vector<char*>(most_regions * most_members));
    ASSERT_EQ(cudaMallocHost(reinterpret_cast<void**>(&host_), bytes_.size()), cudaSuccess);
  }

  /// Gives how many of the calls succeeded.
  int compare(const WideFunction& function, void* theirs, void* ours, int rounds) {
    int successes = 0;
    for (int round = 0; round < rounds; ++round) {
      const Words words = make_arguments(function);
      auto [expected_status, expected] = run(theirs, words);
      auto [status, found] = run(ours, words);
      for (size_t index = 0; index < regions_.size() && found != expected; ++index) {
        drop_signs_of_zeros(&found[index * region_bytes], regions_[index].type);
        drop_signs_of_zeros(&expected[index * region_bytes], regions_[index].type);
      }
      std::string arguments;
      for (size_t i = 0; i < function.parameter_count; ++i) arguments += concat(" ", words[i]);
      SCOPED_TRACE(concat(function.name, " (", function.parameter_names, "):", arguments));
      // No older call takes 16-bit vectors backwards.
      if (status == CUBLAS_STATUS_NOT_SUPPORTED && is_16_bit_backwards_) continue;
      EXPECT_EQ(status, expected_status);
      EXPECT_TRUE(found == expected)
          << "at byte "
          << std::mismatch(found.begin(), found.end(), expected.begin()).first - found.begin();
      if (status != expected_status || found != expected) break;
      successes += status == CUBLAS_STATUS_SUCCESS ? 1 : 0;
    }
    return successes;
  }

 private:
  Words make_arguments(const WideFunction& function) {
    const std::string_view name = function.name;
    regions_.clear();
    is_16_bit_backwards_ = false;
    has_device_scalars_ = between(0, 1) != 0;
    EXPECT_EQ(cublasSetPointerMode(handle, static_cast<cublasPointerMode_t>(has_device_scalars_)),
              0);
    const bool is_complex_ex = starts_with(name, "cublasC") && !starts_with(name, "cublasCopy");
    untyped_ = is_complex_ex ? CUDA_C_32F : CUDA_R_32F;
    Words words{};
    const std::vector<std::string_view> names = split(function.parameter_names, " ");
    for (size_t i = 0; i < names.size(); ++i) {
      const Parameter& parameter = function.parameters[i];
      const bool is_pointer =
          parameter.kind != Parameter::other && parameter.kind != Parameter::size;
      words[i] = names[i] == "handle"   ? to_word(handle)
                 : names[i] == "stream" ? to_word(stream)
                 : is_pointer           ? make_pointer(name, names[i], parameter)
                                        : make_number(name, names[i]);
    }
    return words;
  }

  Word make_number(std::string_view routine, std::string_view name) {
    // Now and then a size is empty or wrong. Against its manual, cuBLAS's batched GEMV takes a
    // negative size for an empty one; ours rejects it.
    const bool is_batched_gemv =
        routine.find("gemv") != std::string::npos && routine.find("Batched") != std::string::npos;
    if (is_any_of(name, "m n k rows cols"))
      return between(0, 11) == 0 ? between(is_batched_gemv ? 0 : -1, 0) : between(1, largest);
    if (is_any_of(name, "kl ku")) return between(0, 3);
    if (starts_with(name, "ld")) return between(largest + 1, largest + 4);
    if (starts_with(name, "stride")) return member_elements;
    if (name == "batchcount") return between(0, most_members);
    if (name == "elemsize") return 4;
    if (name == "computetype") return CUBLAS_COMPUTE_32F;
    if (name == "algo") return CUBLAS_GEMM_DEFAULT;
    if (ends_with(name, "type")) return untyped_;
    if (starts_with(name, "trans")) return between(0, 2);
    if (is_any_of(name, "uplo side diag mode")) return between(0, 1);
    EXPECT_TRUE(starts_with(name, "inc")) << name;
    const bool is_backwards = between(0, 3) == 0 && routine.find("Vector") == std::string::npos;
    is_16_bit_backwards_ |=
        is_backwards && (starts_with(routine, "cublasH") || starts_with(routine, "cublasT"));
    return Word{between(1, 3)} * (is_backwards ? -1 : 1);
  }

  Word make_pointer(std::string_view routine, std::string_view name, const Parameter& parameter) {
    const bool is_rotation =
        routine.find("ot_") != std::string::npos || routine.find("RotEx") != std::string::npos;
    const bool is_scalar =
        is_any_of(name, "alpha beta result param") || (is_rotation && is_any_of(name, "c s"));
    const size_t index = regions_.size();
    const bool is_host_side =
        index == (starts_with(routine, "cublasSet") ? 0 : 1) &&
        (starts_with(routine, "cublasSet") || starts_with(routine, "cublasGet"));
    const auto type = parameter.element_type >= 0
                          ? static_cast<cudaDataType>(parameter.element_type)
                      : starts_with(routine, "cublasT") ? CUDA_R_16BF
                                                        : untyped_;
    regions_.push_back({type, is_host_side || (is_scalar && !has_device_scalars_)});
    fill(index, name == "param");
    char* start = (regions_.back().is_on_host ? host_ : device_) + index * region_bytes;
    if (parameter.kind != Parameter::pointer_array) return to_word(start);
    // Out of order, so that nothing can pass for a stride.
    const size_t step = member_elements * element_size(type);
    const std::array<char*, most_members> members{start + step, start, start + 2 * step};
    char** array = arrays_ + index * most_members;
    EXPECT_EQ(cudaMemcpy(array, members.data(), sizeof members, cudaMemcpyHostToDevice),
              cudaSuccess);
    return to_word(array);
  }

  template <class Number>
  std::vector<char> random_numbers() {
    std::vector<char> bytes(2 * region_bytes);
    for (size_t at = 0; at < bytes.size(); at += sizeof(Number)) {
      const int whole = between(1, 2) * (between(0, 1) * 2 - 1);
      const auto value = static_cast<Number>(static_cast<float>(whole));
      std::memcpy(&bytes[at], &value, sizeof value);
    }
    return bytes;
  }

  /// With small whole numbers, whose sums are exact in any order.
  void fill(size_t region, bool is_rotation_matrix) {
    static const std::map<cudaDataType, std::vector<char>> pools = {
        {CUDA_R_16F, random_numbers<__half>()}, {CUDA_R_16BF, random_numbers<__nv_bfloat16>()},
        {CUDA_R_32F, random_numbers<float>()},  {CUDA_C_32F, random_numbers<float>()},
        {CUDA_R_64F, random_numbers<double>()}, {CUDA_C_64F, random_numbers<double>()}};
    const cudaDataType type = regions_[region].type;
    char* start = &bytes_[region * region_bytes];
    std::memcpy(start, &pools.at(type)[static_cast<size_t>(between(0, 1000)) * 8], region_bytes);
    // Its first number says which form it has.
    const float single = -1;
    const double wide = -1;
    if (is_rotation_matrix) {
      std::memcpy(start, type == CUDA_R_64F ? static_cast<const void*>(&wide) : &single,
                  element_size(type));
    }
  }

  /// The status, and all of device and host memory afterwards.
  std::pair<cublasStatus_t, std::vector<char>> run(void* address, const Words& words) {
    const size_t used = regions_.size() * region_bytes;
    std::memcpy(host_, bytes_.data(), used);
    EXPECT_EQ(cudaMemcpyAsync(device_, host_, used, cudaMemcpyHostToDevice, stream), cudaSuccess);
    wait();
    const cublasStatus_t status = call(address, words);
    wait();
    std::vector<char> memory = download(device_, used);
    for (size_t index = 0; index < regions_.size(); ++index) {
      char* region = &memory[index * region_bytes];
      if (regions_[index].is_on_host)
        std::memcpy(region, host_ + index * region_bytes, region_bytes);
    }
    return {status, memory};
  }

  /// Which zero a sum gives depends on its order.
  static void drop_signs_of_zeros(char* region, cudaDataType type) {
    const size_t size = element_size(type) / (is_complex(type) ? 2 : 1);
    for (char* number = region; number < region + region_bytes; number += size) {
      uint64_t bits = 0;
      std::memcpy(&bits, number, size);
      if (bits == uint64_t{1} << (size * 8 - 1)) std::memset(number, 0, size);
    }
  }

  std::vector<char> bytes_ = std::vector<char>(most_regions * region_bytes);
  char* device_ = nullptr;
  char* host_ = nullptr;
  char** arrays_ = nullptr;
  std::vector<Region> regions_;
  cudaDataType untyped_ = CUDA_R_32F;
  bool has_device_scalars_ = false;
  bool is_16_bit_backwards_ = false;
};

TEST_F(WideFunctions, EachAgreesWithTheNativeOne) {
  EXPECT_EQ(std::size(subjects), 229U) << "all but grouped GEMM";
  for (const Subject& subject : subjects) {
    EXPECT_GE(compare(subject.function, native(subject.function.name), subject.wide, 16), 4)
        << subject.function.name;
  }
}

TEST_F(WideFunctions, SoDoesEachBatchedGemv) {
  int count = 0;
  for (const Subject& subject : subjects) {
    std::string name = subject.function.name;
    if (name.find("gemv") == std::string::npos || name.find("Batched") == std::string::npos)
      continue;
    name.resize(name.find("_64"));
    EXPECT_GE(compare(subject.function, native(name.c_str()), subject.narrow, 100), 25) << name;
    ++count;
  }
  EXPECT_EQ(count, 16);
}

}  // namespace
}  // namespace cublas_lazy::test
