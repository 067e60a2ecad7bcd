#include "tests/support/node.hpp"

#include "loader/base/text.hpp"
#include "loader/discover/system_places.hpp"

namespace cublas_lazy::test {

Node::Node() {
  copy_to(build_folder() / "fakes/driver" / driver_soname, scratch / "driver" / driver_soname);
  environment = {{is_windows ? "PATH" : "LD_LIBRARY_PATH", (scratch / "driver").string()},
                 {"FAKE_TRACE", (scratch / "trace").string()}};
  set_driver(13000, "8.0");
}

void Node::set_driver(int cuda, const std::string& gpus) {
  environment["FAKE_DRIVER_CUDA"] = std::to_string(cuda);
  environment["FAKE_GPUS"] = gpus;
}

void Node::add_nvml() {
  copy_to(build_folder() / "fakes/nvml" / nvml_soname, scratch / "driver" / nvml_soname);
}

void Node::search(const std::vector<fs::path>& entries) {
  std::vector<std::string> texts;
  texts.reserve(entries.size());
  for (const fs::path& entry : entries) texts.push_back(entry.string());
  environment["CUBLAS_LAZY_PATH"] = join(texts, path_list_separator);
}

Outcome Node::run(const fs::path& program, const std::vector<std::string>& arguments) {
  fs::remove(scratch / "trace");
  return Command{program, arguments, environment, working_folder}.run();
}

Outcome Node::probe(const std::vector<std::string>& commands, const fs::path& program) {
  Outcome outcome = run(program, commands);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(lines_of(outcome.out), SizeIs(commands.size())) << "stdout belongs to the program";
  return outcome;
}

std::vector<std::string> Node::traced(const std::string& event) const {
  std::vector<std::string> files;
  for (const std::string& line : lines_of(read_file(scratch / "trace"))) {
    if (starts_with(line, event + " ")) files.push_back(line.substr(event.size() + 1));
  }
  return files;
}

std::vector<std::string> Node::libraries_loaded() const {
  std::vector<std::string> names;
  for (const std::string& file : traced("load")) {
    const std::string name = fs::path(file).filename().string();
    if (!starts_with(name, is_windows ? "nvcuda." : "libcuda.")) names.push_back(name);
  }
  return names;
}

}  // namespace cublas_lazy::test
