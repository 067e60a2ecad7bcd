#include "tests/agreement/trial.hpp"

#include <deque>
#include <memory>
#include <stdexcept>

#include "loader/base/text.hpp"

namespace cublas_lazy::test {
namespace {

void succeed(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorName(status));
}

std::string bytes_of(const Operand& operand) {
  std::string bytes(operand.elements.size() * size_of(operand.type), '\0');
  write_elements(bytes.data(), operand.type, operand.elements);
  return bytes;
}

/// Exactly as large as its contents.
class Buffer {
 public:
  Buffer(std::string bytes, bool is_on_host) : host_(std::move(bytes)) {
    if (is_on_host) return;
    succeed(cudaMalloc(&device_, host_.size()));
    succeed(cudaMemcpy(device_, host_.data(), host_.size(), cudaMemcpyHostToDevice));
  }
  ~Buffer() { cudaFree(device_); }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  char* data() { return device_ != nullptr ? static_cast<char*>(device_) : host_.data(); }

  const std::string& contents() {
    if (device_ != nullptr)
      succeed(cudaMemcpy(host_.data(), device_, host_.size(), cudaMemcpyDeviceToHost));
    return host_;
  }

 private:
  std::string host_;
  void* device_ = nullptr;
};

template <class Call>
int replayed(cudaStream_t stream, Call call) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  succeed(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  const int status = call();
  succeed(cudaStreamEndCapture(stream, &graph));
  succeed(cudaGraphInstantiateWithFlags(&executable, graph, 0));
  succeed(cudaGraphLaunch(executable, stream));
  succeed(cudaStreamSynchronize(stream));
  succeed(cudaGraphExecDestroy(executable));
  succeed(cudaGraphDestroy(graph));
  return status;
}

}  // namespace

void Trial::round() {
  for (auto& [name, operand] : operands)
    operand.elements =
        read_elements(bytes_of(operand).data(), operand.type, operand.elements.size());
}

bool Trial::is_on_host(const Parameter& parameter) const {
  if (parameter.name == "info" || parameter.indirections == 0) return true;
  const bool follows_mode = parameter.is_scalar() || parameter.name == "result" ||
                            parameter.name == "param" || routine.has("x1");
  if (follows_mode) return values.at("mode") == 0;
  // Xt takes matrices on either side, though NVIDIA's spmm does not.
  return routine.is_xt() && (values.at("n") % 3 != 0 || routine.has("ap"));
}

bool Trial::is_asynchronous() const {
  return routine.has("handle") && !routine.is_xt() &&
         (values.at("mode") == 1 || !routine.has("result"));
}

Outcome Trial::run(const Library& library, cudaStream_t captured_stream) const {
  std::map<std::string, Buffer> buffers;
  std::deque<Buffer> arrays;
  std::vector<Word> words;
  for (const Parameter& parameter : routine.parameters) {
    const auto found = operands.find(parameter.name);
    if (found == operands.end()) {
      const int value = values.at(parameter.name);
      words.push_back(value == null ? Word{} : whole_number(parameter, value));
      continue;
    }
    const Operand& operand = found->second;
    const size_t size = size_of(operand.type);
    char* first = buffers.try_emplace(parameter.name, bytes_of(operand), is_on_host(parameter))
                      .first->second.data() +
                  operand.first * size;
    Word& word = words.emplace_back(word_of(first));
    if (parameter.indirections == 0) std::memcpy(word.data(), first, size);
    if (parameter.indirections < 2) continue;
    std::string pointers;
    for (size_t member = 0; member < operand.members; ++member)
      pointers.append(word_of(first + member * operand.member_step * size).data(), sizeof first);
    word = word_of(arrays.emplace_back(pointers, false).data());
  }
  succeed(cudaDeviceSynchronize());

  Outcome outcome;
  const auto call = [&] { return library.call(routine, values, words); };
  outcome.status = captured_stream != nullptr ? replayed(captured_stream, call) : call();
  succeed(cudaDeviceSynchronize());
  for (const Parameter& parameter : routine.parameters) {
    if (!parameter.is_output || operands.count(parameter.name) == 0) continue;
    const std::string& bytes = buffers.at(parameter.name).contents();
    Operand& output = outcome.outputs[parameter.name] = operands.at(parameter.name);
    output.elements = read_elements(bytes.data(), output.type, output.elements.size());
    outcome.bytes += bytes;
  }
  return outcome;
}

std::string Trial::description() const {
  std::string text = routine.name;
  for (const auto& [name, value] : values) {
    if (operands.count(name) == 0 || value != 1) text += concat(" ", name, "=", value);
  }
  return text;
}

}  // namespace cublas_lazy::test
