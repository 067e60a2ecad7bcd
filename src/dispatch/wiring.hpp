// Gathers the functions that the bridge and the backends implement.
#pragma once

#include "src/core/function_table.hpp"

namespace cublas_lazy {

const Implementations& implementations();

}  // namespace cublas_lazy
