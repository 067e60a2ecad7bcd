#include "tools/cli/program/binary.hpp"

#include <utility>

#include "loader/base/own_names.hpp"
#include "loader/catalog/library_names.hpp"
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
                               {"cublas-", "cuBLAS", Kind::covered},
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

Binary read_anew(const std::string& path) {
  const os::File source(path);
  std::string magic(2, '\0');
  source.read(0, magic.data(), magic.size());
  const LibraryFile file = read_any(source, magic);
  Binary binary;
  binary.path = path;
  binary.defect = file.defect;
  binary.is_pe = magic == "MZ";
  binary.interpreter = file.interpreter;
  binary.skips_default_folders = file.skips_default_folders;
  binary.wraps_dlopen = file.has_export("dlopen");
  binary.machine = file.machine;
  binary.soname = file.soname;
  binary.needed = {file.needed.begin(), file.needed.end()};
  binary.runpath = folders_in(file.runpath, ":");
  if (file.runpath.empty()) binary.rpath = folders_in(file.rpath, ":");
  for (const Import& import : file.imports) {
    if (is_cuda_function(import.function)) binary.cuda_imports.emplace_back(import.function);
  }
  for (const std::string_view name : file.exports) {
    if (is_cuda_function(name)) binary.cuda_exports.emplace(name);
  }
  for (const std::string_view notes : file.notes) {
    if (!binary.note) binary.note = our_note_in(notes);
  }
  return binary;
}

thread_local BinariesByPath* own_cache = nullptr;

BinariesByPath& cache_in_use() {
  if (own_cache != nullptr) return *own_cache;
  static BinariesByPath of_process;
  return of_process;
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

std::optional<KnownLibrary> covered_library(std::string_view name) {
  std::optional<KnownLibrary> known = known_library(file_name(name));
  return known && known->kind == Kind::covered ? known : std::nullopt;
}

std::string soname_of(Library library, int major) {
  const bool has_minor = library == Library::runtime && major == 11;
  return is_windows ? concat(file_stem(library), "_", major, has_minor ? "0" : "", ".dll")
                    : concat(file_stem(library), ".so.", major, has_minor ? ".0" : "");
}

std::vector<std::string> folders_in(std::string_view list, std::string_view separators) {
  std::vector<std::string> folders;
  for (size_t at = 0; !list.empty() && at <= list.size();) {
    const size_t end = std::min(list.find_first_of(separators, at), list.size());
    folders.emplace_back(end > at ? list.substr(at, end - at) : ".");
    at = end + 1;
  }
  return folders;
}

bool Binary::is_stand_in() const {
  return std::any_of(needed.begin(), needed.end(), is_stand_in_core);
}

bool Binary::is(Library library) const {
  const std::optional<KnownLibrary> known = covered_library(soname.empty() ? path : soname);
  return known && known->library == library;
}

int major_of(const Binary& file) {
  const std::optional<KnownLibrary> known = covered_library(file.soname);
  return known ? known->major : 0;
}

const Binary& read_binary(const std::string& path) {
  BinariesByPath& all = cache_in_use();
  const auto known = all.find(path);
  return known != all.end() ? known->second : all[path] = read_anew(path);
}

OwnBinaryCache::OwnBinaryCache(BinariesByPath& cache) : outer_(std::exchange(own_cache, &cache)) {}

OwnBinaryCache::~OwnBinaryCache() { own_cache = outer_; }

}  // namespace cublas_lazy::cli
