// Groups events into rows by their keys, and names the rows. An analysis keeps its values by row number.
#pragma once

#include <absl/container/flat_hash_map.h>

#include "analyzer/analyses/top/counted_events.h"
#include "analyzer/analyses/top/shown_key.h"
#include "format/base/options.h"

namespace kreel::analyzer {

class KeyedRows {
 public:
  // `default_key` is for events that have no key of their own. If it is empty, they all share one row.
  explicit KeyedRows(std::string default_key) : default_key_(std::move(default_key)) {}

  // --key, --by and --only-comm.
  void declare(Options& options);
  // Throws UsageError unless all keys have the same shape. Keys beyond `most_rows` share one extra row.
  void resolve(const std::vector<ChosenEvent>& events, size_t most_rows);

  // `chosen` is an index into the events given to resolve(). Rows are numbered in order of first appearance.
  size_t row_of(size_t chosen, const Event& event);
  size_t size() const { return rows_.size(); }
  void clear();

  bool has_keys() const { return parts_ > 0; }
  // The key as text.
  const std::string& name(size_t row) const { return rows_[row].name; }
  // Adds a column for each part of the key, then "comm". Their keys avoid those in `columns` and `later`.
  void append_columns(std::vector<Column>& columns, const std::vector<Column>& later) const;
  void append_cells(std::vector<Value>& cells, size_t row) const;
  void warn_of_overflow(Warnings& warnings) const;

 private:
  struct Reader {
    std::optional<ShownKey> key;
    std::optional<ShownKey> comm;
    int comm_priority = 0;  // a row takes its name from the event with the highest priority
  };
  struct Row {
    std::string name;
    std::vector<Value> cells;  // each part's value, followed by its name if ShownKey::has_words()
    std::string comm;
    EventKey::Values comm_values{};
    int comm_priority = 0;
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
  bool key_has_birth_ = false;  // so that a reused tid gets a new row
  size_t most_rows_ = 0;
  std::vector<Row> rows_;
  absl::flat_hash_map<EventKey::Values, size_t> positions_;
  // The last key and its row. Consecutive events often share a key, so this saves hash lookups.
  std::optional<std::pair<EventKey::Values, size_t>> latest_;
};

}  // namespace kreel::analyzer
