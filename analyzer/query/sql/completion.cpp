#include "analyzer/query/sql/completion.h"

#include <algorithm>
#include <set>

#include "analyzer/query/sql/schema.h"
#include "format/base/strings.h"

namespace kreel::analyzer {
namespace {

std::string_view last_word(std::string_view text) {
  const auto start = std::find_if_not(text.rbegin(), text.rend(), is_word_character).base();
  return {start, text.end()};
}

}  // namespace

Completer::Completer(const TraceDatabase& database, std::span<const std::string_view> commands)
    : tables_(database.tables()), commands_(commands.begin(), commands.end()), words_(sql::keywords()) {
  for (const std::string& function : database.function_names()) {
    if (is_word_character(function[0])) words_.push_back(function + "(");
  }
}

std::vector<std::string> Completer::columns_for(const std::string& statement) const {
  std::string spaced = to_lower(statement);
  std::ranges::replace_if(spaced, [](char c) { return !is_word_character(c); }, ' ');
  const std::vector<std::string_view> words = split(spaced, ' ');
  const auto is_named = [&](const RowTable& table) {
    return std::ranges::count(words, to_lower(table.name)) > 0;
  };
  const bool names_any = std::ranges::any_of(tables_, is_named);
  std::vector<std::string> columns;
  for (const RowTable& table : tables_) {
    if (names_any && !is_named(table)) continue;
    for (const RowColumn& column : table.columns) columns.push_back(sql::quote_name(column.key));
  }
  return columns;
}

Completion Completer::complete(std::string_view before_cursor, std::string_view after_cursor) const {
  std::string_view word = last_word(before_cursor);
  const std::string_view earlier = trim(before_cursor.substr(0, before_cursor.size() - word.size()));
  const std::string previous = to_lower(last_word(earlier));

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
    if (to_lower(candidate).substr(candidate.starts_with('"') ? 1 : 0).starts_with(to_lower(word)))
      choices.insert(candidate);
  }
  Completion found{word.size(), {choices.begin(), choices.end()}, choices.empty() ? "" : *choices.rbegin()};
  for (const std::string& choice : choices) {
    const std::string common = to_lower(found.common), other = to_lower(choice);
    found.common.resize(static_cast<size_t>(std::ranges::mismatch(common, other).in1 - common.begin()));
  }
  return found;
}

}  // namespace kreel::analyzer
