#include "analyzer/sql/completion.h"

#include <algorithm>
#include <set>

#include "analyzer/sql/schema.h"
#include "format/base/strings.h"

namespace kreel {
namespace {

char fold_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

std::string folded(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), fold_case);
  return result;
}

bool is_in_word(char c) {
  return (fold_case(c) >= 'a' && fold_case(c) <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

std::string_view last_word(std::string_view text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_in_word).base();
  return {start, text.end()};
}

}  // namespace

Completer::Completer(const TraceDatabase& database, std::span<const std::string_view> commands)
    : tables_(database.tables()), commands_(commands.begin(), commands.end()), words_(sql::keywords()) {
  for (const std::string& function : database.function_names()) {
    if (is_in_word(function[0])) words_.push_back(function + "(");
  }
}

std::vector<std::string> Completer::columns_for(const std::string& statement) const {
  std::string spaced = folded(statement);
  std::ranges::replace_if(spaced, [](char c) { return !is_in_word(c); }, ' ');
  const std::vector<std::string_view> words = split(spaced, ' ');
  const auto is_named = [&](const RowTable& table) {
    return std::ranges::count(words, folded(table.name)) > 0;
  };
  const bool names_any = std::ranges::any_of(tables_, is_named);
  std::vector<std::string> columns;
  for (const RowTable& table : tables_) {
    if (names_any && !is_named(table)) continue;
    for (const RowColumn& column : table.columns) columns.push_back(sql::quote_name(column.name));
  }
  return columns;
}

Completion Completer::complete(std::string_view before_cursor, std::string_view after_cursor) const {
  std::string_view word = last_word(before_cursor);
  const std::string_view earlier = trim(before_cursor.substr(0, before_cursor.size() - word.size()));
  const std::string previous = folded(last_word(earlier));

  std::vector<std::string> candidates;
  if (earlier == ".") {
    word = trim(before_cursor);
    candidates = commands_;
  } else {
    if (previous != "from" && previous != "join" && !earlier.starts_with('.')) {
      candidates = columns_for(std::string(before_cursor) + std::string(after_cursor));
      if (!earlier.ends_with('.')) candidates.insert(candidates.end(), words_.begin(), words_.end());
    }
    for (const RowTable& table : tables_.first(earlier.ends_with('.') ? 0 : tables_.size()))
      candidates.push_back(sql::quote_name(table.name));
  }

  std::set<std::string> choices;
  for (const std::string& candidate : candidates) {
    if (folded(candidate).substr(candidate.starts_with('"') ? 1 : 0).starts_with(folded(word)))
      choices.insert(candidate);
  }
  Completion found{word.size(), {choices.begin(), choices.end()}, choices.empty() ? "" : *choices.rbegin()};
  for (const std::string& choice : choices) {
    const auto same = std::ranges::mismatch(found.common, choice, {}, fold_case, fold_case);
    found.common.erase(same.in1, found.common.end());
  }
  return found;
}

}  // namespace kreel
