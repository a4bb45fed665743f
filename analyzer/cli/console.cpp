#include "analyzer/cli/console.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

#include "analyzer/cli/screen.h"
#include "analyzer/render/csv_report.h"
#include "analyzer/render/json_report.h"
#include "analyzer/render/output_file.h"
#include "analyzer/render/text_report.h"
#include "format/base/error.h"
#include "format/base/printable.h"
#include "format/base/program.h"
#include "format/base/units.h"

namespace kreel::analyzer {

void print(std::string_view text) { write_all(STDOUT_FILENO, as_byte_span(text), "standard output"); }

void print_warnings(const Warnings& warnings) {
  for (const Warning& warning : warnings) print_message("kreel", "warning: " + printable(warning.text));
}

void FormatOptions::declare(Options& options) {
  options.group("Output");
  options.flag("--json", "Print JSON", json_);
  options.flag("--csv", "Print CSV", csv_);
}

OutputFormat FormatOptions::format() const {
  if (json_ && csv_) throw UsageError("--json and --csv cannot be given together");
  return json_ ? OutputFormat::json : csv_ ? OutputFormat::csv : OutputFormat::text;
}

void VerdictOptions::declare(Options& options, const std::string& noun) {
  FormatOptions::declare(options);
  options.value("--top", "N", "How many " + noun + "s to list; 0 for all (default: 20 in text, else all)",
                store(top_, parse_count));
  options.value("--fail-on", "SEVERITY",
                "Exit with 4 if a " + noun + " is at least this severe: notice, warning or critical",
                store(fail_on_, parse_severity));
}

void VerdictOptions::shorten(Report& report) const {
  if (const uint64_t rows = top_.value_or(format() == OutputFormat::text ? kRowsInText : 0); rows > 0)
    report.keep_top(rows);
}

bool ReportPrinter::write_attachments(const Report& report) const {
  for (const Attachment& attachment : report.attachments) refuse_to_replace(attachment.path, input_);
  bool is_replaced = false;
  for (const Attachment& attachment : report.attachments) {
    if (attachment.path == "-" && format_ != OutputFormat::text) {
      throw UsageError(
          "--json and --csv cannot be given with an option that prints something else, such as --folded");
    }
    OutputFile file(attachment.path, input_, 0666);
    file.write(attachment.content);
    file.commit();
    is_replaced = is_replaced || attachment.path == "-";
  }
  return is_replaced;
}

void ReportPrinter::print(const Report& report) {
  if (std::exchange(has_drawn_, false)) {
    analyzer::print(kClearScreen);
    for (const std::string& message : latest_messages_) print_message("kreel", message);
  }
  if (!write_attachments(report)) {
    analyzer::print(format_ == OutputFormat::json  ? to_json(report)
                    : format_ == OutputFormat::csv ? to_csv(report, is_first_)
                                                   : to_text(report));
  }
  is_first_ = false;
  for (const Warning& warning : report.warnings) {
    if (!warned_.contains(warning.text)) print_warnings({warning});
  }
  const std::vector<std::string> texts = texts_of(report.warnings);
  warned_ = {texts.begin(), texts.end()};
}

void ReportPrinter::redraw(const Report& report) {
  write_attachments(report);
  std::string footer;
  for (const Warning& warning : report.warnings) footer += "warning: " + printable(warning.text) + "\n";
  for (const std::string& message : latest_messages_) footer += message + "\n";
  analyzer::print(draw_screen(to_text(report), footer));
  has_drawn_ = true;
}

void ReportPrinter::say(const std::string& message) {
  constexpr size_t kMostMessages = 3;
  if (latest_messages_.size() == kMostMessages) latest_messages_.erase(latest_messages_.begin());
  print_message("kreel", latest_messages_.emplace_back(printable(message)));
}

ProgressLine::ProgressLine(Replay& replay) {
  if (!replay.trace().is_file() || ::isatty(STDERR_FILENO) == 0) return;
  replay.on_progress([this, &replay](Time reached) {
    show(replay.trace(), reached);
    return true;
  });
}

void ProgressLine::show(const TraceReader& trace, Time reached) {
  const TraceStatus& status = trace.status();
  if (!trace.is_file() || status.end <= status.begin || std::chrono::steady_clock::now() < next_) return;
  const double part = std::chrono::duration<double>(reached - status.begin) / (status.end - status.begin);
  show(fmt::format("replaying: {:.0f}%", 100 * part));
}

void ProgressLine::show(const std::string& text) {
  const auto now = std::chrono::steady_clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(200);
  if (::isatty(STDERR_FILENO) == 0) return;
  std::fprintf(stderr, "\r%s\x1b[K", text.c_str());
  is_shown_ = true;
}

void ProgressLine::clear() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace kreel::analyzer
