// A machine with a fake driver, for programs of this build's major.
#pragma once

#include <nlohmann/json.hpp>

#include "loader/base/text.hpp"
#include "tests/support/node.hpp"
#include "tests/support/this_build.hpp"

namespace cublas_lazy::test {

using nlohmann::json;

class CommandNode : public Node {
 protected:
  CommandNode() {
    environment["HOME"] = scratch / "home";
    environment["PATH"] = "/usr/bin:/bin";
    search({fake_kit(other_kit)});
  }

  /// The report of this node, under another name.
  std::string report_of(const std::string& host) {
    auto report = nlohmann::ordered_json::parse(tool({"doctor", "--json"}).out);
    report["host"] = host;
    report["writer"] = concat(host, ":", report["pid"].dump());
    return report.dump() + "\n";
  }

  const std::string own_major = std::to_string(headers_major);
  const std::string own_kit = linked_kit;
  const std::string other_major = own_major == "13" ? "12" : "13";
  const std::string other_kit = own_major == "13" ? "12.4" : "13.0";
  const std::string own_cublas = "libcublas.so." + own_major;
  const fs::path stand_ins = build_folder() / "lib/cublas_lazy/stand-ins" / own_major;
};

}  // namespace cublas_lazy::test
