// What the emulator knows of an address.
#pragma once

#include "tests/emulator/driver/driver_api.hpp"

namespace cublas_lazy::emulator {

struct Allocation {
  CUdeviceptr start = 0;
  size_t size = 0;
  unsigned long long id = 0;
  unsigned type = 0;  ///< A CUmemorytype, or 0 for memory that the driver does not know.
  bool is_managed = false;
};

Allocation allocation_at(CUdeviceptr address);

inline char* on_host(CUdeviceptr address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

inline CUdeviceptr on_device(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

}  // namespace cublas_lazy::emulator
