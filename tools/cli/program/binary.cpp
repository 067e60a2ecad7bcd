#include "tools/cli/program/binary.hpp"

#include <cstring>

#include "loader/base/text.hpp"
#include "loader/formats/library_file.hpp"
#include "loader/os/os.hpp"

namespace cublas_lazy::cli {
namespace {

using Kind = KnownLibrary::Kind;

struct Family {
  std::string_view start;
  const char* title;
  Kind kind = Kind::not_covered;
  Library library = Library::blas;
};

/// In lower case, without "lib". The first that fits counts.
constexpr Family families[] = {{"cublas_lazy_shared", "cublas_lazy", Kind::ours},
                               {"cublaslt", "cuBLASLt", Kind::covered, Library::lt},
                               {"cublasmp", "cuBLASMp"},
                               {"cublas.", "cuBLAS", Kind::covered},
                               {"cublas64_", "cuBLAS", Kind::covered},
                               {"cudart", "the CUDA runtime", Kind::covered, Library::runtime},
                               {"cuda.so", "the driver", Kind::driver},
                               {"nvcuda.", "the driver", Kind::driver},
                               {"cudnn", "cuDNN"},
                               {"cudss", "cuDSS"},
                               {"cufft", "cuFFT"},
                               {"cufile", "cuFile"},
                               {"cupti", "CUPTI"},
                               {"curand", "cuRAND"},
                               {"cusolver", "cuSOLVER"},
                               {"cusparse", "cuSPARSE"},
                               {"cutensor", "cuTENSOR"},
                               {"nccl", "NCCL"},
                               {"npp", "NPP"},
                               {"nvblas", "NVBLAS"},
                               {"nvinfer", "TensorRT"},
                               {"nvjitlink", "nvJitLink"},
                               {"nvjpeg", "nvJPEG"},
                               {"nvrtc", "NVRTC"},
                               {"nvshmem", "NVSHMEM"}};

/// libcudart.so.11.0, cudart64_110.dll and cublas_lazy_shared_11.dll are all of 11.
int major_in(std::string_view name) {
  const size_t in_soname = name.find(".so.");
  name.remove_prefix(in_soname != std::string_view::npos ? in_soname + 4 : name.rfind('_') + 1);
  const std::optional<ParsedVersion> number =
      parse_version(name.substr(0, name.find_first_not_of("0123456789")));
  const int major = number ? number->version.major : 0;
  return major >= 30 ? major / 10 : major;
}

bool is_cuda_function(std::string_view name) {
  consume(name, "__");
  return (consume(name, "cublas") || consume(name, "cuda")) && !name.empty() && name[0] >= 'A' &&
         name[0] <= 'Z';
}

LibraryFile read_any(const os::File& source, std::string_view magic) {
  if (magic == "MZ") return LibraryFile::read_pe(source, FileKind::any);
#ifndef _WIN32
  if (magic == "\177E") return LibraryFile::read_elf(source, FileKind::any);
#endif
  LibraryFile file;
  file.defect = !source.error().empty() ? "the file cannot be read: " + source.error()
                : magic == "#!"         ? "it is a script; name the program or library that it uses"
                : is_windows            ? "it is not a PE file"
                                        : "it is neither an ELF nor a PE file";
  return file;
}

std::vector<std::string> strings_of(const std::vector<std::string_view>& views) {
  return {views.begin(), views.end()};
}

void add_names_in(std::string_view bytes, std::set<std::string>& names) {
  for (const std::string_view start : {"libcublas.so.", "libcublasLt.so.", "libcudart.so.",
                                       "cublas64_", "cublasLt64_", "cudart64_"}) {
    for (size_t at = bytes.find(start); at != std::string_view::npos;
         at = bytes.find(start, at + 1)) {
      const std::string_view rest = bytes.substr(at + start.size(), 12);
      const size_t end = rest.find('\0');
      const std::string_view ending = rest.substr(0, end);
      const bool is_whole_name =
          end != std::string_view::npos && !ending.empty() && is_digit(ending[0]) &&
          ending.find_first_not_of("0123456789.dl") == std::string_view::npos;
      if (is_whole_name && names.size() < 32) names.insert(concat(start, ending));
    }
  }
}

}  // namespace

std::optional<KnownLibrary> known_library(std::string_view file_name) {
  const std::string lowered = lower(file_name);
  std::string_view name = lowered;
  consume(name, "lib");
  for (const Family& family : families) {
    if (starts_with(name, family.start))
      return KnownLibrary{family.kind, family.library, family.title, major_in(name)};
  }
  return std::nullopt;
}

Binary read_binary(const std::string& path) {
  const os::File source(path);
  std::string magic(2, '\0');
  source.read(0, magic.data(), magic.size());
  const LibraryFile file = read_any(source, magic);
  Binary binary;
  binary.path = path;
  binary.defect = file.defect;
  binary.is_pe = magic == "MZ";
  binary.machine = file.machine;
  binary.needed = strings_of(file.needed);
  binary.runpath = strings_of(split(file.runpath, ":"));
  if (file.runpath.empty()) binary.rpath = strings_of(split(file.rpath, ":"));
  for (const Import& import : file.imports) {
    if (is_cuda_function(import.function)) binary.cuda_imports.emplace_back(import.function);
  }
  for (const std::string_view notes : file.notes) {
    if (!binary.note) binary.note = our_note_in(notes);
  }
  return binary;
}

std::set<std::string> libraries_named_in(const std::string& path) {
  constexpr uint64_t piece_size = 1 << 20;
  constexpr uint64_t overlap = 32;
  constexpr uint64_t most_bytes = uint64_t{2} << 30;
  const os::File source(path);
  std::set<std::string> names;
  std::string piece;
  for (uint64_t at = 0; at < std::min(source.size(), most_bytes); at += piece_size) {
    piece.resize(std::min(piece_size + overlap, source.size() - at));
    if (source.read(at, piece.data(), piece.size())) add_names_in(piece, names);
  }
  return names;
}

}  // namespace cublas_lazy::cli
