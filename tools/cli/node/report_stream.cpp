#include "tools/cli/node/report_stream.hpp"

#include <cstdio>
#include <memory>
#include <stdexcept>

#include "loader/base/path.hpp"
#include "loader/os/os.hpp"
#include "tools/cli/common/system.hpp"

namespace cublas_lazy::cli {
namespace {

constexpr size_t none = std::string_view::npos;
constexpr size_t most_open_in_a_channel = 64;

/// No string can hold this, as its quotes would be escaped there.
constexpr std::string_view report_start = "{\"format\":";

void limit(uint64_t size, uint64_t most, const char* what) {
  if (size > most)
    throw std::length_error(
        concat("the input is refused: ", what, " exceeds ", most >> 20, " MiB"));
}

struct Label {
  size_t start = none;
  size_t end = none;
};

/// mpirun puts "[1,0]<stdout>:" before each piece that it reads, even within a line.
Label next_mpirun_tag(std::string_view line) {
  for (size_t at = line.find("]<std"); at != none; at = line.find("]<std", at + 1)) {
    const std::string_view stream = line.substr(at + 1, 9);
    const size_t near = at - std::min<size_t>(at, 200);
    const size_t start = line.substr(near, at - near).rfind('[');
    if (start == none || (stream != "<stdout>:" && stream != "<stderr>:")) continue;
    // From Open MPI 5 the tag names the job, and a space follows.
    const bool has_space = line.substr(near + start, at - near - start).find('@') != none &&
                           line.substr(at + 10, 1) == " ";
    return {near + start, at + (has_space ? 11 : 10)};
  }
  return {};
}

/// Of " 3: " from srun, "node7: " from pdsh or clush, and "[3] " from MPICH. 0 if there is none.
size_t prefix_length(std::string_view line) {
  const size_t start = line.find_first_not_of(' ');
  const size_t end = line.find_first_of(" \"{},", start);
  if (end == none || end == start || line[end] != ' ') return 0;
  return line[end - 1] == ':' || (line[start] == '[' && line[end - 1] == ']') ? end + 1 : 0;
}

/// Where a JSON object could begin.
size_t next_object(std::string_view piece) {
  size_t at = piece.find('{');
  while (at != none && at + 1 < piece.size() && piece[at + 1] != '"') at = piece.find('{', at + 1);
  return at;
}

/// How many come before a quote or a backslash.
size_t plain_letters(std::string_view text) {
  text = text.substr(0, 256);
  text = text.substr(0, text.find('"'));
  return std::min(text.find('\\'), text.size());
}

/// The value after `key`, as it is written.
std::string_view value_after(std::string_view text, size_t at, std::string_view key) {
  if (at == none) return {};
  text.remove_prefix(at + key.size());
  text.remove_prefix(std::min(text.find_first_not_of(" \""), text.size()));
  return text.substr(0, std::min<size_t>(text.find_first_of("\",}"), 300));
}

std::string_view first_value(std::string_view text, std::string_view key) {
  return value_after(text, text.find(key), key);
}

std::string writer_at_start(std::string_view text) {
  text = text.substr(0, 1000);
  return concat(first_value(text, "\"host\":"), ":", first_value(text, "\"pid\":"));
}

std::string_view writer_at_end(std::string_view text) {
  constexpr std::string_view key = "\"writer\":";
  text.remove_prefix(text.size() - std::min<size_t>(text.size(), 400));
  return value_after(text, text.rfind(key), key);
}

}  // namespace

bool ReportStream::Open::expects_more() const {
  return is_in_string || std::string_view("[,:").find(text.back()) != none;
}

size_t ReportStream::Open::take(std::string_view bytes) {
  const size_t size_before = text.size();
  size_t count = 0;
  while (count < bytes.size() && depth <= deepest_report) {
    if (is_in_string && !is_escaped) count += plain_letters(bytes.substr(count));
    if (count == bytes.size()) break;
    const char letter = bytes[count++];
    if (is_escaped) {
      is_escaped = false;
    } else if (letter == '"') {
      is_in_string = !is_in_string;
    } else if (is_in_string) {
      is_escaped = letter == '\\';
    } else if (letter == '{' || letter == '[') {
      if (depth++ > 0) inner_starts.push_back(text.size() + count - 1);
    } else if (letter == '}' || letter == ']') {
      if (--depth == 0) break;
      text += bytes.substr(0, count);
      bytes.remove_prefix(std::exchange(count, 0));
      const size_t start = inner_starts.back();
      inner_starts.pop_back();
      if (letter == '}' && !starts_with(text, report_start) &&
          text.find(report_format_name, start) != none) {
        nested_start = start;
        break;
      }
    }
  }
  text += bytes.substr(0, count);
  return text.size() - size_before;
}

/// Tools that gather many nodes' output wrap the reports in JSON of their own, of any size.
void ReportStream::take_out_nested(Open& open) {
  const size_t start = *std::exchange(open.nested_start, std::nullopt);
  const std::string_view text = std::string_view(open.text).substr(start);
  std::optional<SavedReport> report;
  try {
    report = parse_report(text);
    if (!report) return;
  } catch (const std::runtime_error& error) {
    note_damage(place_of(line_number_, text), error.what());
  }
  unfinished_bytes_ -= text.size();
  open.text.resize(start);
  if (report) deliver(std::move(*report));
}

void ReportStream::deliver(SavedReport report) {
  ++found_in_source_;
  on_report_(std::move(report));
}

std::string ReportStream::place_of(size_t line, std::string_view text) const {
  const std::string_view host = first_value(text, "\"host\":");
  return concat(source_, ":", line, host.empty() ? "" : concat(" (", host, ")"));
}

void ReportStream::note_damage(std::string where, std::string cause) {
  if (damaged.size() == most_damaged)
    throw std::length_error(
        concat("the input is refused: more than ", most_damaged, " reports are damaged"));
  damaged.push_back({std::move(where), std::move(cause)});
  ++found_in_source_;
}

void ReportStream::drop(Channel& channel, size_t index, const std::string& cause) {
  const Open& open = channel[index];
  unfinished_bytes_ -= open.text.size();
  if (open.text.find("cublas_lazy.r") != none) {
    note_damage(place_of(open.line, open.text), cause);
  } else {
    other_bytes_ += open.text.size();
  }
  channel.erase(channel.begin() + static_cast<ptrdiff_t>(index));
}

void ReportStream::close(Channel& channel) {
  const std::string& text = channel.back().text;
  // The start of one report and the end of a like one would make valid JSON.
  for (size_t other = 0; other + 1 < channel.size(); ++other) {
    if (writer_at_end(text) == writer_at_start(text) ||
        writer_at_end(text) != writer_at_start(channel[other].text))
      continue;
    const char* cause = "it is mixed with another; have the launcher label its lines";
    drop(channel, channel.size() - 1, cause);
    return drop(channel, other, cause);
  }
  std::optional<SavedReport> report;
  try {
    report = parse_report(text);
  } catch (const std::runtime_error& error) {
    return drop(channel, channel.size() - 1, error.what());
  }
  if (!report)
    return drop(channel, channel.size() - 1, "it is inside a JSON string; decode that first");
  unfinished_bytes_ -= text.size();
  channel.pop_back();
  deliver(std::move(*report));
}

/// Gives the latest object the bytes up to its end, or up to the start of another report.
void ReportStream::go_on(Channel& channel, std::string_view& piece) {
  Open& open = channel.back();
  const size_t count = open.take(piece.substr(0, piece.find(report_start, 1)));
  piece.remove_prefix(count);
  unfinished_bytes_ += count;
  if (open.nested_start && open.text.size() <= largest_report) take_out_nested(open);
  if (open.depth > deepest_report) {
    drop(channel, channel.size() - 1,
         concat("it is nested deeper than ", deepest_report, " levels"));
    const size_t skipped = std::min(piece.find(report_start), piece.size());
    other_bytes_ += skipped;
    piece.remove_prefix(skipped);
  } else if (open.text.size() > largest_report) {
    drop(channel, channel.size() - 1, concat("it is larger than ", largest_report >> 20, " MiB"));
  } else if (open.depth == 0) {
    close(channel);
  }
}

void ReportStream::take_piece(std::string_view label, std::string_view piece) {
  const auto place = channels_.try_emplace(std::string(label)).first;
  Channel& channel = place->second;
  // A report that has been laid out over many lines begins with the second.
  bool begins = piece == "{" && (channel.empty() || !channel.back().expects_more());
  while (!piece.empty()) {
    if (channel.empty()) {
      const size_t skipped = std::min(next_object(piece), piece.size());
      other_bytes_ += skipped;
      piece.remove_prefix(skipped);
      if (piece.empty()) break;
    }
    if (channel.empty() || std::exchange(begins, false) || starts_with(piece, report_start)) {
      if (channel.size() == most_open_in_a_channel) drop(channel, 0, "it is cut short");
      channel.push_back({line_number_});
    }
    go_on(channel, piece);
  }
  if (channel.empty()) channels_.erase(place);
  limit(other_bytes_, most_other_text, "the text that is not reports");
  limit(unfinished_bytes_ + 200 * channels_.size(), most_unfinished_text,
        "the text of unfinished reports");
}

void ReportStream::take_line(std::string_view line) {
  if (++line_number_ == 1) is_utf16_ = starts_with(line, "\xff\xfe");
  // Empty lines count too, and for what they cost.
  other_bytes_ += 16;
  while (ends_with(line, "\r")) line.remove_suffix(1);
  Label tag = next_mpirun_tag(line);
  const size_t prefix = tag.start == none ? prefix_length(line) : 0;
  take_piece(trim(line.substr(0, prefix)), line.substr(0, tag.start).substr(prefix));
  while (tag.start != none) {
    const std::string_view label = line.substr(tag.start, tag.end - tag.start);
    line.remove_prefix(tag.end);
    tag = next_mpirun_tag(line);
    take_piece(label, line.substr(0, tag.start));
  }
}

void ReportStream::feed(std::string_view bytes) {
  limit(all_bytes_ += bytes.size(), most_input, "its size");
  while (!bytes.empty()) {
    const size_t end = bytes.find('\n');
    line_ += bytes.substr(0, end);
    limit(line_.size(), longest_line, "a line");
    if (end == none) return;
    take_line(line_);
    line_.clear();
    bytes.remove_prefix(end + 1);
  }
}

void ReportStream::finish() {
  take_line(std::exchange(line_, {}));
  for (auto& [label, channel] : channels_) {
    while (!channel.empty()) drop(channel, 0, "it is cut short");
  }
  channels_.clear();
  if (found_in_source_ == 0)
    note_damage(source_, is_utf16_
                             ? "it is in UTF-16, as Windows PowerShell's > writes; save it as UTF-8"
                             : "it holds no report");
  line_number_ = found_in_source_ = 0;
}

void ReportStream::read_file(const std::string& path) {
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };
  const bool is_stdin = path == "-";
  source_ = is_stdin ? "stdin" : path;
  const std::unique_ptr<std::FILE, Closer> opened(is_stdin ? nullptr : open_for_reading(path));
  if (!is_stdin && !opened)
    return note_damage(path, "it cannot be read: " + os::File(path).error());
  std::string buffer(size_t{64} << 10, '\0');
  while (const size_t count =
             std::fread(buffer.data(), 1, buffer.size(), is_stdin ? stdin : opened.get()))
    feed({buffer.data(), count});
  finish();
}

void ReportStream::read(const std::string& path) {
  const std::optional<os::FileStatus> status = path == "-" ? std::nullopt : os::file_status(path);
  if (!status || !status->is_folder) return read_file(path);
  std::vector<std::string> files;
  for (const os::FolderEntry& entry : os::list_folder(path))
    files.push_back(join_path(path, entry.name));
  std::sort(files.begin(), files.end());
  for (const std::string& file : files) {
    // A pipe among them could keep us waiting.
    const std::string error = os::File(file).error();
    error.empty() ? read_file(file) : note_damage(file, "it cannot be read: " + error);
  }
}

}  // namespace cublas_lazy::cli
