#include "analyzer/render/text_report.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "analyzer/render/table_writer.h"
#include "analyzer/results/overloaded.h"
#include "analyzer/results/value.h"
#include "format/base/printable.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/base/utf8.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kIndent = 4;

bool is_block(const Value& value) {
  return value.get<CallStack>() != nullptr || value.get<Histogram>() != nullptr ||
         value.get<std::shared_ptr<const Table>>() != nullptr;
}

class TextWriter {
 public:
  explicit TextWriter(const TimeLabels& times) : times_(times) {}
  std::string take() { return std::move(out_); }

  void line(size_t indent, std::string_view text) {
    text = text.substr(0, text.find_last_not_of(' ') + 1);
    out_.append(text.empty() ? 0 : indent, ' ').append(text) += '\n';
  }

  void blank_line() {
    if (!out_.empty() && !out_.ends_with("\n\n")) out_ += '\n';
  }

  void facts(const std::vector<Fact>& facts) {
    size_t width = 0;
    for (const Fact& fact : facts) width = std::max(width, fact.value.is_null() ? 0 : width_of(fact.title));
    for (const Fact& fact : facts) {
      if (fact.title.empty() || fact.value.is_null()) continue;
      line(0, printable(fact.title) + std::string(width + 2 - width_of(fact.title), ' ') +
                  to_text(fact.value, times_));
      block(fact.value, kIndent);
    }
  }

  void table(const Table& table, size_t indent) {
    if (table.rows.empty()) {
      if (!table.when_empty.empty()) line(indent, printable(table.when_empty));
      return;
    }
    if (!table.title.empty()) line(indent, printable(table.title));
    const std::vector<size_t> shown = shown_columns(table);
    ColumnAligner aligner(shown.size());
    for (size_t i = 0; i < shown.size(); ++i) {
      aligner.fit(i, table.columns[shown[i]].title);
      for (const auto& row : table.rows)
        aligner.fit(i, to_text(row[shown[i]], times_), is_words(row[shown[i]]));
    }
    const auto aligned_line = [&](const auto& text_of) {
      std::vector<std::string> texts;
      for (const size_t column : shown) texts.push_back(text_of(column));
      std::string text;
      aligner.append_line(text, texts);
      line(indent, text);
    };
    const auto has_heading = [&](size_t column) { return table.columns[column].title != " "; };
    if (std::ranges::any_of(shown, has_heading))
      aligned_line([&](size_t column) { return printable(table.columns[column].title); });
    for (const auto& row : table.rows) {
      aligned_line([&](size_t column) { return to_text(row[column], times_); });
      const size_t before = out_.size();
      bool has_stack = false;
      for (size_t column = 0; column < row.size(); ++column) {
        const std::string& title = table.columns[column].title;
        if (title.empty()) continue;
        // Without a heading, a second stack would read as the rest of the first.
        const auto* stack = row[column].get<CallStack>();
        if (stack != nullptr && std::exchange(has_stack, true) && !stack->empty())
          line(indent + kIndent / 2, printable(title));
        block(row[column], indent + kIndent);
      }
      if (out_.size() > before && indent == 0) blank_line();
    }
    if (table.omitted_rows > 0)
      line(indent, "... and " + format_count(table.omitted_rows) + " more; --top 0 shows all");
  }

 private:
  // A column with nothing to show on the line is left out.
  static std::vector<size_t> shown_columns(const Table& table) {
    std::vector<size_t> shown;
    for (size_t column = 0; column < table.columns.size(); ++column) {
      const auto is_on_line = [&](const auto& row) {
        return !row[column].is_null() && !is_block(row[column]);
      };
      if (!table.columns[column].title.empty() && std::ranges::any_of(table.rows, is_on_line))
        shown.push_back(column);
    }
    return shown;
  }

  void block(const Value& value, size_t indent) {
    if (const auto* stack = value.get<CallStack>()) {
      for (const NamedFrame& frame : *stack) line(indent, describe(frame));
    } else if (const auto* bars = value.get<Histogram>()) {
      histogram(*bars, indent);
    } else if (const auto* inner = value.get<std::shared_ptr<const Table>>()) {
      table(**inner, indent);
    }
  }

  void histogram(const Histogram& histogram, size_t indent) {
    constexpr double kLongestBar = 40;
    const auto bound = [&](uint64_t value) {
      return histogram.of_durations ? format_duration(Duration{static_cast<int64_t>(value)})
                                    : format_count(value);
    };
    uint64_t most = 1;
    for (const auto& bucket : histogram.buckets) most = std::max(most, bucket.count);
    for (const auto& [low, high, count] : histogram.buckets) {
      // Any count above 0 gets a mark, because the rare slow case is what people look for.
      const auto length =
          static_cast<size_t>(static_cast<double>(count) / static_cast<double>(most) * kLongestBar);
      line(indent, fmt::format("{:>9} .. {:<9} {:>{}} {}", bound(low), bound(high), format_count(count),
                               format_count(most).size(),
                               std::string(count > 0 ? std::max<size_t>(1, length) : 0, '#')));
    }
  }

  TimeLabels times_;
  std::string out_;
};

}  // namespace

std::string to_text(const Report& report) {
  const TimeLabels times(report.origin, report.clock);
  TextWriter writer(times);
  if (report.interval) {
    writer.line(0, fmt::format("== {} to {} ==", to_text(report.interval->begin, times),
                               to_text(report.interval->end, times)));
  }
  if (!report.prose.empty())
    return writer.take() + printable_lines(report.prose) + (report.interval ? "\n" : "");
  writer.facts(report.facts);
  for (const Table& table : report.tables) {
    const bool is_untitled = std::ranges::all_of(table.columns, &std::string::empty, &Column::title);
    if (table.rows.empty() ? table.when_empty.empty() : is_untitled) continue;
    writer.blank_line();
    writer.table(table, 0);
  }
  std::string text = writer.take();
  if (text.ends_with("\n\n")) text.pop_back();
  return report.interval ? text + '\n' : text;
}

std::string to_text(const Value& value, const TimeLabels& times) {
  return std::visit(
      Overloaded{[](std::monostate) -> std::string { return "-"; },
                 [](bool flag) -> std::string { return flag ? "yes" : "no"; },
                 [](int64_t count) {
                   const auto size = static_cast<uint64_t>(count);
                   return count < 0 ? "-" + format_count(0 - size) : format_count(size);
                 },
                 [](uint64_t count) { return format_count(count); },
                 [](double number) { return fmt::format("{:.2f}", number); },
                 [](Identifier id) { return std::to_string(id.number); },
                 [](ByteCount size) { return (size.is_negative ? "-" : "") + format_size(size.bytes); },
                 [](Address address) { return fmt::format("{:#x}", address.address); },
                 [](Duration duration) { return format_duration(duration); },
                 [&](Time time) {
                   // To the microsecond, and in a form that --from and --to take.
                   const bool by_clock = times.clock != nullptr;
                   const std::string seconds = by_clock ? format_time_of_day(*times.clock, time)
                                                        : format_seconds(time - times.origin);
                   return seconds.substr(0, seconds.size() - 3) + (by_clock ? "" : "s");
                 },
                 [](const std::string& text) { return printable(text); },
                 [](const std::vector<std::string>& texts) { return printable(join(texts, ", ")); },
                 [](const auto& /*block*/) { return std::string(); }},
      value.held);
}

}  // namespace kreel::analyzer
