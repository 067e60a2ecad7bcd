#include "tools/cli/check/check.hpp"

#include <cstdio>
#include <map>

#include "loader/base/json_writer.hpp"
#include "loader/base/path.hpp"
#include "tools/cli/check/answer.hpp"
#include "tools/cli/common/terminal.hpp"
#include "tools/cli/node/report_stream.hpp"
#include "tools/cli/program/find_program.hpp"

namespace cublas_lazy::cli {
namespace {

constexpr size_t most_names_in_a_list = 12;

std::string_view standing_of(const FunctionOutlook& one) {
  const Service service = one.served.service;
  return one.is_unknown                ? "unknown"
         : service == Service::native  ? "native"
         : service == Service::missing ? "unavailable"
                                       : "bridged";
}

SavedReport read_node(const std::string& path, const std::string& host) {
  std::optional<SavedReport> found;
  ReportStream stream([&](SavedReport report) {
    if (!host.empty() && report.host != host) return;
    if (found && found->host != report.host)
      throw UsageError(path + " holds the reports of several nodes; name one with --host");
    found = std::move(report);
  });
  stream.read(path);
  if (found) return std::move(*found);
  if (stream.damaged.empty()) throw UsageError(concat(path, " holds no report of ", host));
  throw UsageError(concat(stream.damaged[0].where, ": ", stream.damaged[0].cause));
}

std::string heading_of(const UseOutlook& outlook) {
  const Use& use = outlook.use;
  const std::string user(file_name(use.user));
  if (use.via == Via::archive)
    return concat(use.name, " for CUDA ", use.major(), ", inside ", user);
  return concat(use.name,
                use.via == Via::named_in_code ? ", named in the code of " : ", needed by ", user);
}

void write_functions(Terminal& out, const UseOutlook& outlook, bool names_all) {
  std::map<std::tuple<Service, std::string_view, std::string>, std::vector<std::string>> groups;
  for (const FunctionOutlook& one : outlook.functions)
    groups[{one.served.service, standing_of(one), one.served.reason}].push_back(one.name);
  for (auto& [how, names] : groups) {
    const auto& [service, standing, reason] = how;
    const size_t count = names.size();
    if (!names_all && !outlook.use.shows_functions() && count > most_names_in_a_list) {
      names.resize(most_names_in_a_list);
      names.push_back(
          concat("and ", count - most_names_in_a_list, " more (--functions names them)"));
    }
    const Colour colour = service == Service::native  ? Colour::green
                          : standing == "unavailable" ? Colour::red
                                                      : Colour::yellow;
    const bool is_bridged = standing == "bridged";
    out.row(standing, colour,
            concat(count, is_bridged ? concat(" (", name_of(service), ")") : "",
                   reason.empty() ? "" : ": " + reason));
    out.wrapped(names);
  }
}

void write_use(Terminal& out, const UseOutlook& outlook, bool names_all) {
  out.heading(heading_of(outlook));
  if (outlook.is_left_to_fail)
    return out.row("served by", Colour::plain, "nothing, as the program has another in its place");
  if (!outlook.problem.empty()) return out.row("problem", Colour::red, outlook.problem);
  out.row("served by", Colour::plain,
          concat(outlook.is_stand_in ? "a stand-in, on " : "", outlook.server));
  if (!outlook.use.shows_functions()) {
    out.row("functions", Colour::plain,
            concat("check cannot tell which are used; this node would ",
                   outlook.functions.empty() ? "serve them all" : "not serve these"));
  }
  write_functions(out, outlook, names_all);
}

void print_text(const CheckOptions& options, const std::string& node, const Needs& needs,
                const Outlook& outlook, bool is_pe) {
  Terminal out(options.colour);
  const std::string where = concat(options.program, " on ", node);
  std::vector<std::string> untold;
  for (const std::string& reason : outlook.reasons_to_run) {
    if (outlook.obstacle.find(reason) == std::string::npos) untold.push_back(reason);
  }
  const std::string reasons = untold.empty() ? "" : " (" + join(untold, "; ") + ")";
  if (!outlook.obstacle.empty()) {
    out.answer("No: ", Colour::red, concat(where, ": ", outlook.obstacle, reasons));
  } else if (needs.uses.empty() && !outlook.needs_run()) {
    out.answer("Nothing to serve: ", Colour::green,
               concat(options.program, " shows no use of cuBLAS or the CUDA runtime"));
  } else {
    const char* how = !outlook.needs_run() ? ", as it is"
                      : is_pe ? ", under cublas-lazy run or with the DLLs that it needs beside it"
                              : ", under cublas-lazy run";
    out.answer("Yes: ", Colour::green, concat(where, how, reasons));
  }
  for (const UseOutlook& use : outlook.uses) write_use(out, use, options.every_function);
  out.list("Not covered by cublas_lazy, so the node must have them", needs.not_covered);
  out.list("Not found on this machine, and so not read", needs.not_found);
  out.list("Warnings", needs.warnings);
}

json::Value function_json(const FunctionOutlook& one) {
  return json::object({{"name", json::string(one.name)},
                       {"standing", json::string(standing_of(one))},
                       {"service", json::string(name_of(one.served.service))},
                       {"reason", json::string_or_null(one.served.reason)}});
}

json::Value use_json(const UseOutlook& outlook) {
  const Use& use = outlook.use;
  return json::object({{"name", json::string(use.name)},
                       {"via", json::string(name_of(use.via))},
                       {"user", json::string(use.user)},
                       {"major", json::number(use.major())},
                       {"stand_in", json::boolean(outlook.is_stand_in)},
                       {"served_by", json::string_or_null(outlook.server)},
                       {"problem", json::string_or_null(outlook.problem)},
                       {"functions_are_known", json::boolean(use.shows_functions())},
                       {"functions", json::array(outlook.functions, function_json)}});
}

void print_json(const CheckOptions& options, const std::string& node, const Needs& needs,
                const Outlook& outlook) {
  const json::Value document =
      json::object({{"format", json::string("cublas_lazy.check")},
                    {"format_version", json::number(1)},
                    {"program", json::string(options.program)},
                    {"host", json::string(node)},
                    {"runs", json::boolean(outlook.obstacle.empty())},
                    {"needs_run", json::boolean(outlook.needs_run())},
                    {"reasons_to_run", json::array(outlook.reasons_to_run, json::string)},
                    {"obstacle", json::string_or_null(outlook.obstacle)},
                    {"uses", json::array(outlook.uses, use_json)},
                    {"not_covered", json::array(needs.not_covered, json::string)},
                    {"not_found", json::array(needs.not_found, json::string)},
                    {"warnings", json::array(needs.warnings, json::string)}});
  std::puts(document.text.c_str());
}

}  // namespace

ExitCode check(const CheckOptions& options) {
  const std::string file = file_to_check(options.program);
  const bool is_pe = read_binary(file).is_pe;
  std::optional<SavedReport> report;
  if (!options.report.empty()) report = read_node(options.report, options.host);
  const std::string node = report ? report->host : os::host_name();
  const auto [needs, outlook] =
      report ? answer_for_report(file, *report)
             : answer_for_this_node(file, stand_in_folder(options.stand_ins));
  options.json ? print_json(options, node, needs, outlook)
               : print_text(options, node, needs, outlook, is_pe);
  return outlook.obstacle.empty() ? exit_good : exit_no;
}

}  // namespace cublas_lazy::cli
