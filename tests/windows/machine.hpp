// A Windows machine with a fake driver.
#pragma once

#include <nlohmann/json.hpp>

#include "loader/base/text.hpp"
#include "tests/support/node.hpp"

namespace cublas_lazy::test {

class Machine : public Node {
 protected:
  Machine() { environment["CUBLAS_LAZY_BACKEND"] = "vendor"; }

  /// In the scratch folder, as Windows spells it. Only u8path turns this UTF-8 back into a path.
  std::string at(const std::string& name) const {
    return (scratch / fs::u8path(name)).make_preferred().string();
  }

  std::string install(const std::string& kit, const std::string& folder,
                      const std::string& prefix = "") {
    return install_fake(kit, fs::u8path(at(folder)), prefix).string();
  }

  std::string folder_chosen(const fs::path& program = built("probe")) {
    return fs::u8path(probe({"path:0"}, program)["path"]).parent_path().string();
  }

  nlohmann::json doctor() {
    return nlohmann::json::parse(run(built("cublas-lazy"), {"doctor", "--json"}).out);
  }
};

}  // namespace cublas_lazy::test
