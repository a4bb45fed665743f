// Sorts events into rows by their keys, and names the rows. An analysis keeps its figures by row number.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "analyzer/analyses/top/counted_events.h"
#include "analyzer/analyses/top/shown_key.h"
#include "format/base/options.h"

namespace kreel::analyzer {

class KeyedRows {
 public:
  // The key of events that are given none; empty for one row in all.
  explicit KeyedRows(std::string default_key) : default_key_(std::move(default_key)) {}

  // --key, --by and --only-comm.
  void declare(Options& options);
  // Throws a UsageError unless the events' keys are alike. Keys beyond `most_rows` share one more row.
  void resolve(const std::vector<ChosenEvent>& events, size_t most_rows);

  // `chosen` is a position in what resolve() was given. Rows are numbered in the order of their first events.
  size_t row_of(size_t chosen, const Event& event);
  size_t size() const { return rows_.size(); }
  void clear();

  bool has_keys() const { return parts_ > 0; }
  // The key as text.
  const std::string& name(size_t row) const { return rows_[row].name; }
  // Each part of the key, then "comm". They keep clear of the keys that `columns` and `later` have.
  void append_columns(std::vector<Column>& columns, const std::vector<Column>& later) const;
  void append_cells(std::vector<Value>& cells, size_t row) const;
  std::optional<std::string> overflow_warning() const;

 private:
  struct Reader {
    std::optional<ShownKey> key;
    std::optional<ShownKey> comm;
    int comm_merit = 0;  // a row takes its name from the events with the most
  };
  struct Row {
    std::string name;
    std::vector<Value> cells;  // a value for each part, and its word where the part has words
    std::string comm;
    EventKey::Values comm_values{};
    int comm_merit = 0;
  };

  void ask_for_key(std::string_view key);
  Reader make_reader(const ChosenEvent& event) const;
  void require_alike(const std::vector<ChosenEvent>& events) const;
  size_t add_row(const Reader& reader, const EventKey::Values& key, const Event& event);

  std::string default_key_;
  std::optional<std::string> asked_key_;
  bool only_comm_ = false;

  std::vector<Reader> readers_;
  size_t parts_ = 0;
  std::array<bool, EventKey::kMostParts> has_words_{};
  bool has_comm_ = false;
  bool tells_births_ = false;  // so that a tid that is used again gets a new row
  size_t most_rows_ = 0;
  std::vector<Row> rows_;
  absl::flat_hash_map<EventKey::Values, size_t> positions_;
  // Events of one row tend to come together, and this spares them the hashing.
  std::optional<std::pair<EventKey::Values, size_t>> latest_;
};

}  // namespace kreel::analyzer
