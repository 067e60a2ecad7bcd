// What check finds out, before it is put into words.
#pragma once

#include "tools/cli/node/saved_report.hpp"
#include "tools/cli/program/outlook.hpp"

namespace cublas_lazy::cli {

struct Answer {
  Needs needs;
  Outlook outlook;
};

Answer answer_for_this_node(const std::string& file, const std::string& stand_ins);
Answer answer_for_report(const std::string& file, const SavedReport& report);

}  // namespace cublas_lazy::cli
