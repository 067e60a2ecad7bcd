#include "tools/cli/config/config.hpp"

#include <cstdio>

#include "loader/base/json_writer.hpp"
#include "loader/base/path.hpp"
#include "loader/catalog/toolkits.hpp"
#include "tools/cli/common/exit_code.hpp"
#include "tools/cli/config/toolkit_major.hpp"
#include "tools/cli/program/find_program.hpp"

namespace cublas_lazy::cli {
namespace {

using Words = std::vector<std::string>;

/// One major's libraries, and beside them the files that take NVIDIA's link names.
struct Libraries {
  int major;
  std::string folder;

  std::string names() const { return join_path(folder, "cublas_lazy/names"); }
  std::string guard() const { return join_path(names(), concat("require_cuda_", major, ".h")); }
};

/// The wheel has a folder for each major, and any other install has one major.
std::vector<Libraries> installed_libraries() {
  const std::string own = parent_folder(parent_folder(installed_file("relink.cmake")));
  std::vector<Libraries> all;
  for (int major = oldest_caller_major; major <= newest_known_major; ++major) {
    for (const std::string& folder :
         {join_path(parent_folder(own), concat("cuda", major, "/lib")), own}) {
      if (Libraries libraries{major, folder}; os::file_status(libraries.guard()))
        all.push_back(libraries);
    }
  }
  if (all.empty())
    throw std::runtime_error(concat(own, " has no libraries to relink with; the wheel has them"));
  return all;
}

Libraries libraries_for(int given_major, const std::vector<Libraries>& all) {
  const ToolkitMajor toolkit =
      given_major != 0 ? ToolkitMajor{given_major, "--cuda"} : toolkit_major();
  if (toolkit.major == 0 && all.size() == 1) return all[0];
  if (toolkit.major == 0)
    throw UsageError("no CUDA toolkit was found; name the major of your headers, as in --cuda 12");
  Words majors;
  for (const Libraries& libraries : all) {
    if (libraries.major == toolkit.major) return libraries;
    majors.push_back(concat(libraries.major));
  }
  throw std::runtime_error(concat("by ", toolkit.source, " the headers are of CUDA ", toolkit.major,
                                  ", and this cublas_lazy has libraries only for ",
                                  join(majors, ", ")));
}

Words cmake_arguments(int given_major) {
  Words words{"-DCMAKE_PROJECT_INCLUDE=" + installed_file("relink.cmake")};
  if (given_major != 0) words.push_back(concat("-DCUBLAS_LAZY_CUDA_MAJOR=", given_major));
  if (is_windows) std::replace(words[0].begin(), words[0].end(), '\\', '/');
  return words;
}

Words compiler_flags(const Libraries& libraries) { return {"-include", libraries.guard()}; }

/// In words that nvcc, GCC and clang all take. They hold the guard too, for a line that compiles.
Words linker_flags(const Libraries& libraries) {
  Words words = compiler_flags(libraries);
  append(words, {"-L" + libraries.names(), "-L" + libraries.folder});
  // The archive is linked even where these come before the objects, and then nothing is left for a
  // library of NVIDIA's that is named by its path.
  if (!is_windows)
    append(words, {"-Xlinker", "--as-needed", "-Xlinker", "--undefined=cublas_lazy_version"});
  // Given -l, nvcc's device linker would warn of the wheel's linker script.
  append(words, is_windows
                    ? Words{"-lcublas_lazy"}
                    : Words{"-Xlinker", "--library=cublas_lazy", "-ldl", "-lpthread", "-lm"});
  return words;
}

/// As make's recipes and `eval` read it.
std::string escaped(const std::string& word) {
  if (is_windows) return word.find(' ') == std::string::npos ? word : concat("\"", word, "\"");
  std::string text;
  for (const char letter : word) {
    if (std::string_view(" \t\"'\\$`&|;<>()*?#[]").find(letter) != std::string_view::npos)
      text += '\\';
    text += letter;
  }
  return text;
}

std::string as_json(const Libraries& libraries, int given_major) {
  return json::object({{"format", json::string("cublas_lazy.config")},
                       {"format_version", json::number(1)},
                       {"cuda_major", json::number(libraries.major)},
                       {"library_dir", json::string(libraries.folder)},
                       {"cmake", json::array(cmake_arguments(given_major), json::string)},
                       {"cflags", json::array(compiler_flags(libraries), json::string)},
                       {"ldflags", json::array(linker_flags(libraries), json::string)}})
      .text;
}

std::string as_line(Words words) {
  std::transform(words.begin(), words.end(), words.begin(), escaped);
  return join(words, " ");
}

std::string answer_to(const ConfigOptions& options) {
  const std::vector<Libraries> all = installed_libraries();
  // CMake tells the major by itself.
  if (options.cmake && options.major == 0) return as_line(cmake_arguments(0));
  const Libraries libraries = libraries_for(options.major, all);
  if (options.json) return as_json(libraries, options.major);
  if (options.cmake) return as_line(cmake_arguments(options.major));
  return as_line(options.ldflags ? linker_flags(libraries) : compiler_flags(libraries));
}

}  // namespace

int config(const ConfigOptions& options) {
  if (!options.cmake && !options.cflags && !options.ldflags && !options.json)
    throw UsageError("say what to print: --cmake, --ldflags, --cflags or --json");
  try {
    std::puts(answer_to(options).c_str());
  } catch (const std::runtime_error&) {
    // $(...) drops the exit status, and the build would go on to link NVIDIA's libraries.
    if (!options.json) std::puts("--cublas-lazy-config-failed");
    throw;
  }
  return exit_good;
}

}  // namespace cublas_lazy::cli
