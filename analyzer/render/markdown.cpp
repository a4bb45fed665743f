#include "analyzer/render/markdown.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <algorithm>

#include "analyzer/render/text_report.h"
#include "format/base/contains.h"
#include "format/base/printable.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

std::string backticks_beyond(std::string_view text, size_t fewest) {
  size_t run = 0, longest = 0;
  for (const char c : text) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  return std::string(std::max(fewest, longest + 1), '`');
}

// Bug trackers turn these words into links even when they are escaped, but not inside a code span.
bool would_be_linked(std::string_view word) {
  return word.find_first_of("@#") != std::string_view::npos || contains(word, "://") ||
         contains(word, "www.");
}

void append_word(std::string& out, std::string_view word) {
  if (would_be_linked(word)) {
    const std::string fence = backticks_beyond(word, 1);
    out += fence + " " + std::string(word) + " " + fence;
    return;
  }
  for (size_t i = 0; i < word.size(); ++i) {
    const char c = word[i];
    const bool is_inside =
        i > 0 && i + 1 < word.size() && absl::ascii_isalnum(word[i - 1]) && absl::ascii_isalnum(word[i + 1]);
    if (c == '<' || c == '>' || c == '&') {
      out += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
      continue;
    }
    if (contains("\\`*[]|~$", c) || (c == '_' && !is_inside)) out += '\\';
    out += c;
  }
}

std::string markdown_table(const Table& table, Time origin) {
  if (table.rows.empty())
    return table.when_empty.empty() ? "" : "\n" + markdown_text(table.when_empty) + "\n";
  std::string heading, rule;
  std::vector<std::string> rows(table.rows.size());
  for (size_t column = 0; column < table.columns.size(); ++column) {
    if (table.columns[column].title.empty()) continue;
    heading += "| " + markdown_text(table.columns[column].title) + " ";
    rule += "|---";
    for (size_t i = 0; i < rows.size(); ++i) {
      // A bar ends a cell even inside a code span.
      const Value& value = table.rows[i][column];
      const std::string text = value.is_null() ? "" : markdown_text(to_text(value, origin));
      rows[i] += "| " + absl::StrReplaceAll(text, {{"\\|", "\\|"}, {"|", "\\|"}}) + " ";
    }
  }
  return "\n#### " + markdown_text(table.title) + "\n\n" + heading + "|\n" + rule + "|\n" +
         join(rows, "|\n") + "|\n" +
         (table.omitted_rows > 0 ? "\nAnd " + std::to_string(table.omitted_rows) + " more.\n" : "");
}

}  // namespace

std::string to_markdown(const Report& report) {
  std::string out;
  for (const Fact& fact : report.facts) {
    if (!fact.title.empty())
      out += "- " + markdown_text(fact.title + ": " + to_text(fact.value, report.origin)) + "\n";
  }
  for (const Table& table : report.tables) out += markdown_table(table, report.origin);
  if (!report.warnings.empty()) out += "\n#### Warnings\n\n";
  for (const Warning& warning : report.warnings) out += "- " + markdown_text(warning.text) + "\n";
  return out;
}

std::string markdown_text(std::string_view text) {
  const std::string safe = printable(trim(text));
  std::string out;
  for (const std::string_view word : split(safe, ' ')) {
    if (!out.empty()) out += ' ';
    append_word(out, word);
  }
  // At the start of a list item these would open another list.
  const size_t mark = out.find_first_not_of("0123456789");
  const bool opens_list =
      mark != std::string::npos && (mark == 0 ? out[0] == '-' || out[0] == '+'
                                              : out.substr(mark, 2) == ". " || out.substr(mark, 2) == ") ");
  if (opens_list) out.insert(mark, "\\");
  return out;
}

std::string markdown_block(const std::vector<std::string>& lines) {
  std::string body;
  for (const std::string& line : lines) body += printable(line) + '\n';
  const std::string fence = backticks_beyond(body, 3);
  return fence + '\n' + body + fence + '\n';
}

}  // namespace kreel::analyzer
