// The command's side of src/auditor/protocol.hpp.
#include "loader/base/path.hpp"
#include "loader/catalog/toolkits.hpp"
#include "loader/discover/inspect.hpp"
#include "loader/facts/describe.hpp"
#include "loader/report/announce.hpp"
#include "src/auditor/protocol.hpp"
#include "tools/cli/common/system.hpp"
#include "tools/cli/node/saved_report.hpp"
#include "tools/cli/node/this_node.hpp"
#include "tools/cli/program/needs.hpp"
#include "tools/cli/program/outlook.hpp"
#include "tools/cli/run/run.hpp"
#include "tools/cli/run/search_paths.hpp"
#include "tools/cli/supply/supplier.hpp"

namespace cublas_lazy::cli {
namespace {

using auditor::Fields;
namespace field = auditor::field;

/// A remark starts with one of these, and goes on with the reason, if there is one.
constexpr char routine = '.';
constexpr char surprising = '!';

/// A program may hide GPUs between two questions.
std::string start_of_memo() {
  return os::unguarded_environment("CUDA_VISIBLE_DEVICES").value_or("all") + "\n";
}

/// The driver's facts, or nothing; then each cuBLAS and its Lt.
void add_memo(const Memo& memo, Fields& answer) {
  Report report;
  report.facts.driver = memo.driver.value_or(Driver());
  answer.add(field::memo, memo.driver ? start_of_memo() + to_json(report) : "");
  for (const auto& [cublas, lt] : memo.lt_of) {
    answer.add(field::memo, cublas);
    answer.add(field::memo, lt);
  }
}

Memo memo_in(const Fields& question) {
  const std::vector<std::string> values = question.all(field::memo);
  Memo memo;
  if (std::string_view first = values.empty() ? std::string_view() : values[0];
      consume(first, start_of_memo()))
    memo.driver = parse_report(first).value().facts.driver;
  for (size_t at = 1; at + 1 < values.size(); at += 2) memo.lt_of[values[at]] = values[at + 1];
  return memo;
}

std::string program_of(const Fields& question) {
  if constexpr (is_windows)
    return question[field::program];
  else
    return os::as_started(question[field::program], question.all(field::started_as));
}

/// A script's first line can name a launcher, such as env, and then the program that matters.
std::string script_or_program_of(const Fields& question) {
  for (const std::string& name : question.all(field::started_as)) {
    if (os::file_status(name) && !read_binary(name).defect.empty()) return name;
  }
  return program_of(question);
}

Request request_of(const Fields& question) {
  Request request{question[field::name], question.all(field::asker), question.all(field::loaded),
                  question.has(field::is_required)};
  std::replace(request.askers.begin(), request.askers.end(), question[field::program],
               program_of(question));
  return request;
}

Fields answer_sought(const Fields& question, const Settings& settings) {
  const Request request = request_of(question);
  Fields answer;
  if (request.is_required && !settings.errors.empty()) {
    answer.add(field::problem, join(settings.errors, "; "));
    return answer;
  }
  Supplier supplier(program_of(question), question[field::stand_ins], memo_in(question));
  const Supply supply = supplier.supply(request);
  if (supply.is_our_own_choice) return {};
  const bool is_linked = request.is_linked();
  if (!supply.problem.empty())
    log_once(is_linked || !supply.path.empty() ? LogLevel::warn : LogLevel::info, supply.problem);

  if (supply.path.empty() && !supply.problem.empty()) answer.add(field::problem, supply.problem);
  add_memo(supplier.memo(), answer);
  if (supply.replaces_a_failure || settings.log_level <= LogLevel::info ||
      !settings.report_file.empty())
    answer.add(field::remark, (supply.replaces_a_failure ? surprising : routine) + supply.reason);
  if (supply.reason.empty()) return answer;
  const bool is_loaded =
      std::any_of(request.loaded.begin(), request.loaded.end(),
                  [&](const std::string& path) { return is_same_file(path, supply.path); });
  if (is_loaded && is_linked && file_name(request.name) != request.name) {
    log_once(
        LogLevel::warn,
        concat(
            request.name,
            " is linked by its path, and cannot be replaced by a library that is already loaded (",
            supply.reason, ")"));
    return answer;
  }
  answer.add(field::path, supply.path);
  if (is_loaded) answer.add(field::is_loaded, "");
  if (!covered_library(request.name)) answer.add(field::is_driver, "");
  return answer;
}

/// The node, with the libraries that are mapped as those in use.
Report report_of(const Fields& question, const Request& request) {
  Report report;
  Facts& facts = report.facts = Supplier(program_of(question), {}).node_for(request);
  int major = 0;
  for (const std::string& path : request.loaded) {
    const Binary& file = read_binary(path);
    if (major_of(file) != 0) major = major_of(file);
    if (file.is_stand_in() || major_of(file) == 0 || file.is(Library::lt)) continue;
    const std::string real = os::real_path(path);
    auto found = std::find_if(facts.candidates.begin(), facts.candidates.end(),
                              [&](const Candidate& one) { return one.path == real; });
    if (found == facts.candidates.end()) {
      Folders folders;
      found = facts.candidates.insert(found, Inspector({}, folders).inspect(path));
      found->origin = Origin::loaded;
    }
    found->defect = {};
    found->is_loaded = true;
    found->library = &facts;  // Only its being set is looked at.
  }
  if (major >= oldest_caller_major && major <= newest_known_major) {
    Use use{};
    use.set_major(major);
    facts.caller = caller_for(use.cublas_headers, use.runtime_headers, false);
  }
  report.selection = select(facts);
  return report;
}

void answer_mapped(const Fields& question, const Settings& settings) {
  const Request request = request_of(question);
  const std::string path = question[field::path];
  const std::string remark = question[field::remark];
  log_once(remark[0] == surprising ? LogLevel::warn : LogLevel::info,
           concat(file_name(request.name), " is ",
                  read_binary(path).is_stand_in() ? "the stand-in " : "", os::real_path(path),
                  remark.size() > 1 ? concat(" (", remark.substr(1), ")") : ""));
  const bool is_by_us =
      std::any_of(request.askers.begin(), request.askers.end(),
                  [](const std::string& asker) { return read_binary(asker).note; });
  if (!settings.report_file.empty() && covered_library(request.name) && !is_by_us)
    save_report(report_of(question, request));
}

Fields answer_cannot_serve(const Fields& question) {
  log_once(LogLevel::info,
           "setting search paths, because an auditor would do harm in " + question[field::program]);
  Fields answer;
  for (const Setting& setting :
       search_paths_for(script_or_program_of(question), question[field::stand_ins], true)
           .variables())
    answer.add(setting.name, setting.whole_value());
  return answer;
}

}  // namespace

int answer_auditor(const std::string& event, const std::vector<std::string>& fields) {
  const Reply reply;
  Fields question;
  for (const std::string& word : fields) question.read(word);
  const bool has_askers = question.has(field::asker) || event == auditor::event::cannot_serve;
  if (!question.has(field::pid) || !has_askers)
    throw UsageError("only the auditor of `run` asks this");
  search_for_dlls_in(question.all(field::dll_folder));
  speak_for_process(std::stol(question[field::pid]));
  const Settings settings = settings_of_this_process();
  configure_log(settings.log_level, settings.log_file);

  Fields answer;
  if (event == auditor::event::sought) answer = answer_sought(question, settings);
  if (event == auditor::event::mapped) answer_mapped(question, settings);
  if (event == auditor::event::cannot_serve) answer = answer_cannot_serve(question);
  if (event == auditor::event::report)
    answer.add(field::report, to_json(report_of(question, request_of(question))));
  std::string text;
  for (const std::string& word : answer.words()) text += word + '\0';
  reply.send_and_exit(text);
}

}  // namespace cublas_lazy::cli
