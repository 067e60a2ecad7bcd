// What stands in the way of the builtin and the cpu backend. An empty answer means nothing does.
#pragma once

#include <string>
#include <vector>

#include "loader/facts/facts.hpp"

namespace cublas_lazy {

/// Whatever CUBLAS_LAZY_REQUIRE says.
std::string why_node_lacks_builtin(const Facts& facts, Component component);
std::string why_no_builtin(const Facts& facts, Component component);
std::string why_no_cpu(const Facts& facts);

std::optional<Tier> tier_of(const Facts& facts, const Gpu& gpu);
std::vector<size_t> gpus_without_kernels(const Facts& facts);

}  // namespace cublas_lazy
