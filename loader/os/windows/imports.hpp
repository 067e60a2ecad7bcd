// Finds which DLL or function keeps another from loading. Windows gives only a number.
#pragma once

#include <string>

namespace cublas_lazy::os {

enum class Scrutiny {
  own_folder,  ///< Only the DLLs that lie beside it. What is wrong with those is certain.
  everything,  ///< Also the system's, and those that are nowhere. For after a failure.
};

/// The first import of a DLL or of its dependencies that cannot be met, as a clause; or nothing.
std::string unmet_import(const std::string& path, Scrutiny scrutiny);

}  // namespace cublas_lazy::os
