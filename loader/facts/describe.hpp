// The words that messages, the text report and the JSON report share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loader/facts/facts.hpp"

namespace cublas_lazy {

Version toolkit_of(const Candidate& candidate);

std::string_view name_of(Component component);
std::string_view name_of(Origin origin);
std::string_view name_of(Cause cause);
std::string_view name_of(VersionSource source);

/// "11.11.3" for cuBLAS, "11.8" for a runtime; empty if the file did not tell.
std::string version_text(const Candidate& candidate);

/// "cuBLAS 11.11.3 (CUDA 11.8)" or "CUDA runtime 11.8".
std::string describe_release(Component component, const Version& version);

/// The release and its folder, or the path of a file that could not be identified.
std::string describe(const Candidate& candidate);

/// "GPU 1 (Tesla P40, capability 6.1)".
std::string describe_gpus(const std::vector<Gpu>& gpus, const std::vector<size_t>& indexes);

}  // namespace cublas_lazy
