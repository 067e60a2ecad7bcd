#include "loader/catalog/catalog.hpp"

#include <algorithm>
#include <string>

#include "loader/base/text.hpp"
#include "loader/catalog/toolkits.hpp"

namespace cublas_lazy {
namespace {

constexpr Function catalog[] = {
#include "loader/catalog/generated/catalog.inc"
};
static_assert(std::size(catalog) <= FunctionSet().size());

/// A name that changed its meaning within a major.
struct Break {
  FunctionId id;
  Version release;
};

constexpr Break breaks[] = {
#include "loader/catalog/generated/breaks.inc"
};

constexpr DriverRoute driver_routes[] = {
#include "loader/catalog/generated/driver_routes.inc"
};

Majors forwards_for(const Function& entry, int caller_major) {
  const auto row = static_cast<size_t>(caller_major - oldest_caller_major);
  return row < entry.forwards.size() ? entry.forwards[row] : 0;
}

std::string without(std::string name, std::string_view part) {
  const size_t at = name.find(part);
  if (at != std::string::npos) name.erase(at, part.size());
  return name;
}

}  // namespace

const DriverRoute* driver_route(FunctionId id, int caller_major) {
  const auto is_before = [](const DriverRoute& route, FunctionId sought) {
    return route.id < sought;
  };
  const DriverRoute* route =
      std::lower_bound(std::begin(driver_routes), std::end(driver_routes), id, is_before);
  for (; route != std::end(driver_routes) && route->id == id; ++route) {
    if (includes(route->callers, caller_major)) return route;
  }
  return nullptr;
}

bool includes(Majors majors, int major) {
  const int bit = std::min(major, newest_known_major + 1) - oldest_toolkit.major;
  return bit >= 0 && (majors >> bit & 1) != 0;
}

bool Function::is_declared_in(int caller_major) const {
  return forwards_for(*this, caller_major) != 0;
}

bool has_same_abi(FunctionId id, const Version& headers, const Version& loaded) {
  if (!includes(forwards_for(catalog[id], headers.major), loaded.major)) return false;
  return headers.major != loaded.major ||
         std::none_of(std::begin(breaks), std::end(breaks), [&](const Break& change) {
           return change.id == id && (headers < change.release) != (loaded < change.release);
         });
}

size_t function_count() { return std::size(catalog); }

const Function& function(FunctionId id) { return catalog[id]; }

std::optional<FunctionId> find_function(std::string_view symbol) {
  const Function* found = std::lower_bound(
      std::begin(catalog), std::end(catalog), symbol,
      [](const Function& entry, std::string_view name) { return entry.name < name; });
  if (found == std::end(catalog) || found->name != symbol) return std::nullopt;
  return static_cast<FunctionId>(found - catalog);
}

std::vector<FunctionId> members(const FunctionSet& set) {
  std::vector<FunctionId> ids;
  for (FunctionId id = 0; id < function_count(); ++id) {
    if (set[id]) ids.push_back(id);
  }
  return ids;
}

std::vector<FunctionId> symbols_for(std::string_view name, const FunctionSet& linked) {
  const std::string_view stem = name.substr(0, name.find('_'));
  std::vector<FunctionId> ids;
  for (FunctionId id = 0; id < function_count(); ++id) {
    const std::string_view symbol = catalog[id].name;
    if (!linked[id] || !equal_ignoring_case(symbol.substr(0, symbol.find('_')), stem)) continue;
    const std::string without_twin = without(without(std::string(symbol), "_ptsz"), "_ptds");
    if (equal_ignoring_case(symbol, name) || equal_ignoring_case(without_twin, name) ||
        equal_ignoring_case(without(without_twin, "_v2"), name)) {
      ids.push_back(id);
    }
  }
  // In cuBLAS the plain symbol is the legacy API, and it sorts before its _v2.
  if (!ids.empty() && catalog[ids[0]].library == Library::blas) {
    std::reverse(ids.begin(), ids.end());
  }
  return ids;
}

}  // namespace cublas_lazy
