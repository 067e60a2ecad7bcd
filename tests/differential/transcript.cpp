#include "tests/differential/transcript.hpp"

#include <map>
#include <stdexcept>

#include "loader/base/text.hpp"

namespace cublas_lazy::test {

std::string Entry::routine() const { return call.substr(0, call.find(' ')); }

std::string Entry::argument(const std::string& name) const {
  for (std::string_view word : split(call, " ")) {
    if (consume(word, name + "=")) return std::string(word);
  }
  return {};
}

int Entry::status() const { return starts_with(outcome, "crash") ? crashed : std::stoi(outcome); }

bool Entry::changed_an_output() const { return outcome.find(':') != std::string::npos; }

Transcript parse_transcript(const std::string& printed) {
  constexpr std::string_view arrow = " -> ";
  Transcript transcript;
  for (std::string_view line : split(printed, "\n")) {
    if (!consume(line, "@ ")) continue;
    const size_t end = line.rfind(arrow);
    transcript.push_back(
        {std::string(line.substr(0, end)), std::string(line.substr(end + arrow.size()))});
  }
  return transcript;
}

std::string record_of(const Transcript& transcript) {
  std::map<std::string, std::string> outcomes;
  for (const Entry& entry : transcript) outcomes[entry.routine()] += " " + entry.outcome;
  std::string record;
  for (const auto& [routine, line] : outcomes) record += concat(routine, line, "\n");
  return record;
}

Transcript replay(const std::string& record, Transcript calls) {
  std::map<std::string, std::vector<std::string_view>> outcomes;
  for (const std::string_view line : split(record, "\n")) {
    const std::vector<std::string_view> words = split(line, " ");
    outcomes[std::string(words.at(0))].assign(words.rbegin(), words.rend() - 1);
  }
  for (Entry& entry : calls) {
    std::vector<std::string_view>& left = outcomes[entry.routine()];
    if (left.empty()) throw std::runtime_error("no outcome is recorded for " + entry.call);
    entry.outcome = left.back();
    left.pop_back();
  }
  for (const auto& [routine, left] : outcomes) {
    if (!left.empty()) throw std::runtime_error(concat("recorded calls were not made: ", routine));
  }
  return calls;
}

}  // namespace cublas_lazy::test
