// A C++ program with its own spdlog and exceptions, while cublas_lazy throws and logs inside.
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <stdexcept>
#include <string>

extern "C" int status_of_bad_call();

// NOLINTNEXTLINE(bugprone-exception-escape): one that does fails the test.
int main() {
  try {
    // The same name as ours, and settings that would silence or reformat a shared registry.
    const auto logger = spdlog::stdout_logger_mt("cublas_lazy");
    spdlog::set_pattern("own: %v");
    spdlog::set_level(spdlog::level::critical);
    throw std::runtime_error("status " + std::to_string(status_of_bad_call()));
  } catch (const std::exception& error) {
    spdlog::get("cublas_lazy")->critical("caught {}", error.what());
  }
}
