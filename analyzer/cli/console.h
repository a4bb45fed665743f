// Results go to standard output; warnings and progress to standard error.
#pragma once

#include <algorithm>
#include <set>

#include "analyzer/render/output_format.h"
#include "analyzer/replay/replay.h"
#include "analyzer/results/report.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// Writes to standard output. Throws if the write fails.
void print(std::string_view text);

// How many rows of a ranked table text shows, unless --top is given.
inline constexpr uint64_t kRowsInText = 20;

void print_warnings(const Warnings& warnings);

// Declares --json and --csv.
class FormatOptions {
 public:
  void declare(Options& options);
  // Throws UsageError if both were given.
  OutputFormat format() const;

 private:
  bool json_ = false;
  bool csv_ = false;
};

// Also declares --top and --fail-on, for a command whose rows have a severity.
class VerdictOptions : public FormatOptions {
 public:
  // `noun` is what a row is: "change".
  void declare(Options& options, const std::string& noun);
  void shorten(Report& report) const;
  int status_for(const auto& rows) const {
    return std::ranges::any_of(rows,
                               [this](const auto& row) { return fail_on_ && row.severity >= *fail_on_; })
               ? 4
               : 0;
  }

 private:
  std::optional<uint64_t> top_;
  std::optional<Severity> fail_on_;
};

// Prints each report as it arrives and writes its attachments. A warning that repeats is printed once.
class ReportPrinter {
 public:
  // `input` is the trace's path, which no attachment may replace.
  ReportPrinter(OutputFormat format, std::string input) : format_(format), input_(std::move(input)) {}
  void print(const Report& report);
  // Draws the report over the previous one on a terminal, with the warnings and the latest messages below it.
  // The next print() clears the screen.
  void redraw(const Report& report);
  // Prints a line on standard error, between reports.
  void say(const std::string& message);

 private:
  // Returns whether an attachment went to standard output, where it replaces the report.
  bool write_attachments(const Report& report) const;

  OutputFormat format_;
  std::string input_;
  bool is_first_ = true;
  std::set<std::string> warned_;
  bool has_drawn_ = false;
  std::vector<std::string> latest_messages_;
};

// Shows how far a long replay of a file has got, on a terminal only.
class ProgressLine {
 public:
  ProgressLine() = default;
  // Updates the line from the replay's progress, so show() need not be called.
  explicit ProgressLine(Replay& replay);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(const TraceReader& trace, Time reached);
  void show(const std::string& text);
  void clear();

 private:
  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + std::chrono::seconds(1);
  bool is_shown_ = false;
};

}  // namespace kreel::analyzer
