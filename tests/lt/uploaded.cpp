#include "tests/lt/uploaded.hpp"

namespace cublas_lazy::test {
namespace {

bench::Bytes encoded(const Operand& operand) {
  if (operand.type != bits) return bench::encode(operand.values, operand.type);
  bench::Bytes bytes(operand.values.size() / 8);
  for (size_t bit = 0; bit < operand.values.size(); ++bit)
    bytes[bit / 8] |= static_cast<unsigned char>((operand.values[bit] != 0.0 ? 1 : 0) << bit % 8);
  return bytes;
}

std::vector<Number> decoded(const bench::Bytes& bytes, cudaDataType type) {
  if (type != bits) return bench::decode(bytes, type);
  std::vector<Number> values(8 * bytes.size());
  for (size_t bit = 0; bit < values.size(); ++bit) values[bit] = bytes[bit / 8] >> bit % 8 & 1;
  return values;
}

bool lies_on_host(Role role, PointerMode mode) {
  return (role == alpha && mode == PointerMode::host) ||
         (role == beta &&
          (mode == PointerMode::host || mode == PointerMode::alpha_vector_and_host_beta));
}

}  // namespace

Uploaded::Uploaded(Whose its_lt, cublasLtHandle_t its_handle, const Problem& problem,
                   size_t its_workspace_bytes)
    : whose(its_lt), handle(its_handle), workspace_bytes(its_workspace_bytes), problem_(problem) {
  for (size_t role = 0; role < roles; ++role) {
    const Operand& operand = problem.operands[role];
    if (operand.values.empty()) continue;
    bytes_[role] = encoded(operand);
    memory_[role] = allocate(bytes_[role].size());
    const size_t skipped = static_cast<size_t>(operand.offset) * bench::element_size(operand.type);
    pointers[role] = lies_on_host(static_cast<Role>(role), problem.pointer_mode)
                         ? bytes_[role].data()
                         : static_cast<unsigned char*>(memory_[role]) + skipped;
  }
  workspace = allocate(workspace_bytes);
  upload();
  EXPECT_EQ(LT(MatmulPreferenceCreate)(&preference), success);
  prefer(of_preference::workspace_bytes, workspace_bytes);
  for (const Role role : {a, b, d, c}) describe_matrix(role);
  if (problem.uses_pointer_arrays && problem.pointer_mode >= PointerMode::vectors)
    point_to_members(alpha);
  describe_operation();
}

Uploaded::~Uploaded() {
  for (void* memory : allocations_) EXPECT_EQ(cudaFree(memory), cudaSuccess);
  for (cublasLtMatrixLayout_t layout : layouts) LT(MatrixLayoutDestroy)(layout);
  LT(MatmulDescDestroy)(operation);
  LT(MatmulPreferenceDestroy)(preference);
}

void* Uploaded::allocate(size_t bytes) {
  EXPECT_EQ(cudaMalloc(&allocations_.emplace_back(), bytes), cudaSuccess);
  return allocations_.back();
}

void Uploaded::describe_matrix(Role role) {
  const bool is_d_again = role == c && problem_.is_in_place;
  const Operand& operand = problem_.operands[is_d_again ? d : role];
  EXPECT_EQ(
      LT(MatrixLayoutCreate)(&layouts[role], operand.type, static_cast<uint64_t>(operand.rows),
                             static_cast<uint64_t>(operand.columns), operand.leading_dimension),
      success);
  set(role, of_layout::order, operand.is_by_rows ? CUBLASLT_ORDER_ROW : CUBLASLT_ORDER_COL);
  set(role, of_layout::batch_count, problem_.batch_count);
  set(role, of_layout::batch_stride, operand.stride);
  const auto size = static_cast<int64_t>(bench::element_size(operand.type));
  const int64_t bytes =
      operand.offset * size | operand.leading_dimension * size | operand.stride * size | 256;
  prefer(of_preference::alignment_of_a + role, static_cast<uint32_t>(bytes & -bytes));
  if (problem_.uses_pointer_arrays) set(role, of_layout::batch_mode, BatchMode::pointer_array);
  if (is_d_again) pointers[c] = pointers[d];
  if (!is_d_again && problem_.uses_pointer_arrays) point_to_members(role);
}

void Uploaded::point_to_members(Role role) {
  const Operand& operand = problem_.operands[role];
  const auto size = static_cast<int64_t>(bench::element_size(operand.type));
  std::vector<char*> members;
  members.reserve(static_cast<size_t>(problem_.batch_count));
  for (int batch = 0; batch < problem_.batch_count; ++batch)
    members.push_back(static_cast<char*>(pointers[role]) + batch * operand.stride * size);
  pointers[role] = allocate(members.size() * sizeof(char*));
  cudaMemcpy(pointers[role], static_cast<void*>(members.data()), members.size() * sizeof(char*),
             cudaMemcpyHostToDevice);
}

void Uploaded::describe_operation() {
  namespace of = of_operation;
  const std::array<Operand, roles>& operands = problem_.operands;
  EXPECT_EQ(LT(MatmulDescCreate)(&operation, problem_.types.compute, problem_.types.scale),
            success);
  set(of::transa, problem_.transa);
  set(of::transb, problem_.transb);
  set(of::pointer_mode, problem_.pointer_mode);
  set(of::epilogue, problem_.epilogue);
  set(of::bias_batch_stride, operands[bias].stride);
  set(of::aux_leading_dimension, operands[aux].leading_dimension);
  set(of::aux_batch_stride, operands[aux].stride);
  set(of::alpha_vector_batch_stride, operands[alpha].stride);
  if (operands[aux].type == e4m3) set(of::aux_type, e4m3);
  if (problem_.accumulates_fast) set(of::fast_accumulation, int8_t{1});
  for (const int mode : {of::a_scale_mode, of::b_scale_mode}) {
    if (problem_.has_outer_scales) set(mode, ScaleMode::outer_vector);
  }
  const std::pair<int, Role> by_pointer[] = {
      {of::bias, bias},           {of::aux, aux},         {of::a_scale, a_scale},
      {of::b_scale, b_scale},     {of::c_scale, c_scale}, {of::d_scale, d_scale},
      {of::aux_scale, aux_scale}, {of::d_amax, d_amax},   {of::aux_amax, aux_amax}};
  for (const auto& [attribute, role] : by_pointer) {
    if (pointers[role] != nullptr) set(attribute, reinterpret_cast<uintptr_t>(pointers[role]));
  }
}

cublasStatus_t Uploaded::search(int wanted) {
  found.resize(static_cast<size_t>(std::max(wanted, 1)));
  int count = 0;
  const cublasStatus_t status =
      LT(MatmulAlgoGetHeuristic)(handle, operation, layouts[a], layouts[b], layouts[c], layouts[d],
                                 preference, wanted, found.data(), &count);
  found.resize(static_cast<size_t>(count));
  return status;
}

cublasStatus_t Uploaded::check(const cublasLtMatmulAlgo_t& algorithm,
                               cublasLtMatmulHeuristicResult_t& result) {
  return LT(MatmulAlgoCheck)(handle, operation, layouts[a], layouts[b], layouts[c], layouts[d],
                             &algorithm, &result);
}

cublasStatus_t Uploaded::multiply(const cublasLtMatmulAlgo_t* algorithm, cudaStream_t stream) {
  return LT(Matmul)(handle, operation, pointers[alpha], pointers[a], layouts[a], pointers[b],
                    layouts[b], pointers[beta], pointers[c], layouts[c], pointers[d], layouts[d],
                    algorithm, workspace, workspace_bytes, stream);
}

void Uploaded::upload() {
  for (size_t role = 0; role < roles; ++role)
    EXPECT_EQ(
        cudaMemcpy(memory_[role], bytes_[role].data(), bytes_[role].size(), cudaMemcpyHostToDevice),
        cudaSuccess);
}

Contents Uploaded::download() const {
  Contents contents;
  for (size_t role = 0; role < roles; ++role) {
    bench::Bytes bytes(bytes_[role].size());
    EXPECT_EQ(cudaMemcpy(bytes.data(), memory_[role], bytes.size(), cudaMemcpyDeviceToHost),
              cudaSuccess);
    contents[role] = decoded(bytes, problem_.operands[role].type);
  }
  return contents;
}

void Uploaded::expect_right(const Reference& reference, const cublasLtMatmulAlgo_t* algorithm) {
  upload();
  ASSERT_EQ(multiply(algorithm), success) << problem_.describe();
  std::array<int, 3> settings{};
  for (size_t number = 0; number < settings.size() && algorithm != nullptr; ++number)
    LT(MatmulAlgoConfigGetAttribute)
  (algorithm, static_cast<cublasLtMatmulAlgoConfigAttributes_t>(number), &settings[number],
   sizeof(int), nullptr);
  EXPECT_EQ(reference.first_fault_in(download()), "")
      << problem_.describe() << "; id " << settings[0] << ", splits " << settings[2];
}

}  // namespace cublas_lazy::test
