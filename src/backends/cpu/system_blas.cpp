#include "src/backends/cpu/system_blas.hpp"

#include "loader/base/path.hpp"
#include "loader/base/text.hpp"
#include "loader/os/log.hpp"
#include "loader/os/read_library.hpp"
#include "loader/os/shared.hpp"

namespace cublas_lazy::cpu {
namespace {

struct Vendor {
  CpuBlas id;
  const char* name;
  const char* file_stem;
};

// Not libblas.so.3: it can be NVBLAS, or a reference BLAS slower than our own.
constexpr Vendor vendors[] = {{CpuBlas::openblas, "OpenBLAS", "libopenblas"},
                              {CpuBlas::blis, "BLIS", "libblis"},
                              {CpuBlas::mkl, "MKL", "libmkl_rt"}};

constexpr std::array<const char*, 4> routine_names{"sgemm_", "dgemm_", "cgemm_", "zgemm_"};

/// OpenBLAS crashes once its callers and its own threads have used up its buffers. Its smallest
/// builds have 50, and its threads take up to half.
struct Seats {
  std::array<os::Mutex, 16> locks;
  std::atomic<size_t> queued{0};
};

Shared<Seats> shared_seats("system BLAS seats");

std::vector<std::string> blas_folders(const Process& process) {
  std::vector<std::string> folders;
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX", "MKLROOT"}) {
    const std::string root = process.environment(variable);
    if (!is_absolute(root)) continue;
    folders.push_back(join_path(root, is_windows ? "Library/bin" : "lib"));
    folders.push_back(join_path(root, is_windows ? "bin" : "lib/intel64"));
  }
  for (std::string& folder : system_folders(process)) folders.push_back(std::move(folder));
  return folders;
}

}  // namespace

std::unique_lock<os::Mutex> SystemBlas::take_seat() {
  Seats& seats = shared_seats.get();
  for (os::Mutex& seat : seats.locks) {
    if (std::unique_lock lock(seat, std::try_to_lock); lock) return lock;
  }
  return std::unique_lock(seats.locks[seats.queued++ % seats.locks.size()]);
}

bool SystemBlas::try_file(const std::string& path) {
  std::string error = read_library(path).defect;
  void* library = error.empty() ? os::open_library(path, error) : nullptr;
  for (size_t index = 0; index < routines_.size() && error.empty(); ++index) {
    routines_[index] = os::find_symbol<Routine>(library, routine_names[index]);
    if (routines_[index] == nullptr) error = concat("it has no ", routine_names[index]);
  }
  if (error.empty()) return true;
  log_once(LogLevel::info, concat("skipped ", path, ": ", error));
  os::close_library(library);
  return false;
}

SystemBlas SystemBlas::load(CpuBlas wanted, const Process& process) {
  if (wanted == CpuBlas::embedded) return {};
  Folders listings;
  const std::vector<std::string> folders = blas_folders(process);
  for (const Vendor& vendor : vendors) {
    if (wanted != CpuBlas::automatic && wanted != vendor.id) continue;
    for (const std::string& folder : folders) {
      for (const std::string& file : listings.library_files(folder, vendor.file_stem)) {
        SystemBlas blas;
        if (!blas.try_file(file)) continue;
        // OpenBLAS stops its threads before a fork, even in the middle of a product.
        os::guard_against_fork_first();
        blas.description_ = concat(vendor.name, " (", file, ")");
        return blas;
      }
    }
    if (wanted == vendor.id) {
      log_once(LogLevel::warn, concat("CUBLAS_LAZY_CPU_BLAS: no ", vendor.name,
                                      " was found; the embedded GEMM is used"));
    }
  }
  return {};
}

}  // namespace cublas_lazy::cpu
