// The libraries that a file may load by itself, as the strings in it show.
#pragma once

#include <set>
#include <string>

namespace cublas_lazy::cli {

/// The names of cuBLAS, Lt, the runtime and the driver, each with its folder if it has one. A name
/// whose number is filled in at run time counts for every major. It takes reading the whole file.
const std::set<std::string>& libraries_named_in(const std::string& path);

}  // namespace cublas_lazy::cli
