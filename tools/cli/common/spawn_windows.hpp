// Starts other programs on Windows.
#pragma once

#include <string>
#include <vector>

namespace cublas_lazy::cli {

/// One that the C runtime splits into these words again.
std::wstring command_line_of(const std::vector<std::string>& words);

/// For this process and those that it starts.
void set_variable(const std::string& name, const std::string& value);

enum class Errors { with_output, to_our_stderr };

/// What a program prints, up to a megabyte. It is ended if it takes longer than this.
std::string output_of(const std::vector<std::string>& words, Errors errors, unsigned most_ms);

}  // namespace cublas_lazy::cli
