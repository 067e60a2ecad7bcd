// What must hold for any input to `fleet`. It gives the property that was broken, or nothing.
#pragma once

#include "tools/cli/fleet/cluster.hpp"
#include "tools/cli/node/report_stream.hpp"

namespace cublas_lazy::test {

inline std::string broken_by_reports(std::string_view bytes) {
  cli::Needs program;
  program.uses.push_back({cli::Via::linked,
                          "libcublas.so.12",
                          "program",
                          Library::blas,
                          {12, 9, 1},
                          {12, 9},
                          false,
                          {"cublasSgemm_v2"}});
  cli::Cluster cluster(&program);
  cli::ReportStream whole([&](cli::SavedReport report) { cluster.add(std::move(report)); });
  whole.feed(bytes);
  whole.finish();
  if (cluster.report_count() + whole.damaged.size() == 0)
    return "a source without reports is named";
  for (const cli::Group* group : cluster.groups()) {
    if (group->hosts.empty() || cli::host_list(group->hosts).size() > 4 * bytes.size())
      return "a group has a list of hosts";
  }

  size_t count = 0;
  cli::ReportStream halves([&](const cli::SavedReport&) { ++count; });
  halves.feed(bytes.substr(0, bytes.size() / 2));
  halves.feed(bytes.substr(bytes.size() / 2));
  halves.finish();
  return count == cluster.report_count() && halves.damaged.size() == whole.damaged.size()
             ? ""
             : "the size of the reads does not matter";
}

}  // namespace cublas_lazy::test
