#include "analyzer/analyses/top/keyed_rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/common/grouping.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

using Source = EventKey::Source;

// Finds the name of the task whose id is in the key: COMM for the running task, prev_comm for prev_pid.
std::optional<std::string> find_task_name(const ShownKey& key, const EventType& type) {
  for (size_t part = 0; part < key.size(); ++part) {
    if (key.source(part) == Source::tid || key.source(part) == Source::pid) return "COMM";
    const std::string name = key.name(part);
    if (name == "common_pid") return "COMM";
    if (!name.ends_with("pid")) continue;
    std::string beside = name.substr(0, name.size() - 3) + "comm";
    if (type.find_text(beside) != nullptr) return beside;
  }
  return std::nullopt;
}

bool has_part(const ShownKey& key, Source source) {
  for (size_t part = 0; part < key.size(); ++part) {
    if (key.source(part) == source) return true;
  }
  return false;
}

}  // namespace

void KeyedRows::declare(Options& options) {
  options.value("-k,--key", "FIELD[+FIELD]",
                "Group by a field, tid, pid, comm, cgroup or cpu; key= in -e overrides it",
                [this](std::string_view key) { ask_for_key(key); });
  declare_grouping(options, [this](Grouping grouping) {
    constexpr std::array kKeys{"", "TID", "COMM", "CPU", "CGROUP"};
    ask_for_key(kKeys.at(raw(grouping)));
  });
  options.flag("--only-comm", "Group by the field that comm= names, or else by task name", only_comm_);
}

void KeyedRows::ask_for_key(std::string_view key) {
  if (asked_key_) throw UsageError("give one --key or --by; join several fields with '+', as in CPU+COMM");
  asked_key_ = key;
}

KeyedRows::Reader KeyedRows::make_reader(const ChosenEvent& event) const {
  // In order of priority: key= in -e, then --key or --by, then the key stored when recording.
  std::string key(event.attributes.get("key").value_or(default_key_));
  const bool is_overridden = asked_key_ && !event.typed.has("key");
  if (is_overridden) key = *asked_key_;
  Reader reader;
  if (!key.empty()) reader.key.emplace(key, *event.type);

  // A comm= that was stored when recording applies only to the key that was stored with it.
  const bool keeps_stored = key == event.type->attributes.get("key").value_or(default_key_);
  if (const auto comm = (keeps_stored ? event.attributes : event.typed).get("comm")) {
    reader.comm.emplace(*comm, *event.type);
    reader.comm_priority = 3;
  } else if (const auto name = reader.key ? find_task_name(*reader.key, *event.type) : std::nullopt) {
    reader.comm.emplace(*name, *event.type);
    reader.comm_priority = 2;
  }
  if (!only_comm_) return reader;
  if (reader.key && !reader.comm) {
    throw UsageError(fmt::format("--only-comm needs a name for the key '{}' of {}; give one with comm=FIELD",
                                 key, event.type->name));
  }
  return {.key = reader.comm ? std::move(*reader.comm) : ShownKey("COMM", *event.type)};
}

void KeyedRows::require_alike(const std::vector<ChosenEvent>& events) const {
  const auto shape = [](const Reader& reader) {
    std::vector<bool> is_text;
    for (size_t part = 0; reader.key && part < reader.key->size(); ++part)
      is_text.push_back(reader.key->is_text(part));
    return is_text;
  };
  for (size_t i = 1; i < readers_.size(); ++i) {
    if (shape(readers_[i]) == shape(readers_[0])) continue;
    throw UsageError(
        fmt::format("the keys of {} and {} cannot share rows: they need the same number and kinds of parts\n"
                    "Choose events with -e and give each a key=, or give them all the same key with --key",
                    events[0].type->name, events[i].type->name));
  }
}

void KeyedRows::resolve(const std::vector<ChosenEvent>& events, size_t most_rows) {
  most_rows_ = most_rows;
  for (const ChosenEvent& event : events) readers_.push_back(make_reader(event));
  require_alike(events);
  if (readers_.empty() || !readers_[0].key) return;
  parts_ = readers_[0].key->size();
  key_has_birth_ = parts_ < EventKey::kMostParts;
  for (const Reader& reader : readers_) {
    has_comm_ |= reader.comm.has_value();
    key_has_birth_ &= has_part(*reader.key, Source::tid);
    for (size_t part = 0; part < parts_; ++part) has_words_[part] |= reader.key->has_words(part);
  }
}

size_t KeyedRows::add_row(const Reader& reader, const EventKey::Values& key, const Event& event) {
  if (rows_.size() >= most_rows_) {
    if (rows_.size() == most_rows_)
      rows_.push_back({.name = "(others)", .comm = "(others)", .comm_priority = 4});
    return most_rows_;
  }
  Row& row = rows_.emplace_back(Row{.name = reader.key ? reader.key->text(event) : "all"});
  for (size_t part = 0; part < parts_; ++part) {
    row.cells.push_back(reader.key->value(part, event));
    if (has_words_[part]) row.cells.emplace_back(reader.key->word(part, event));
  }
  return positions_[key] = rows_.size() - 1;
}

size_t KeyedRows::row_of(size_t chosen, const Event& event) {
  const Reader& reader = readers_[chosen];
  EventKey::Values key = reader.key ? reader.key->of(event) : EventKey::Values{};
  if (key_has_birth_) key.back() = static_cast<uint64_t>(to_ns(event.task->birth));
  if (!latest_ || latest_->first != key) {
    const auto found = positions_.find(key);
    latest_ = {key, found != positions_.end() ? found->second : add_row(reader, key, event)};
  }
  if (!reader.comm) return latest_->second;

  // Use the latest name, since exec renames a task. For a process, prefer the name of its main thread.
  Row& row = rows_[latest_->second];
  const bool is_other_thread = reader.key && reader.key->source(0) == Source::pid &&
                               reader.comm_priority == 2 && raw(event.task->pid) != raw(event.task->tid);
  const int priority = reader.comm_priority - (is_other_thread ? 1 : 0);
  if (priority < row.comm_priority) return latest_->second;
  const EventKey::Values comm = reader.comm->of(event);
  if (row.comm_priority == 0 || comm != row.comm_values) row.comm = reader.comm->text(event);
  row.comm_values = comm;
  row.comm_priority = priority;
  return latest_->second;
}

void KeyedRows::clear() {
  rows_.clear();
  positions_.clear();
  latest_.reset();
}

void KeyedRows::append_columns(std::vector<Column>& columns, const std::vector<Column>& later) const {
  const auto add = [&](std::string key, std::string title, ColumnRole role = ColumnRole::detail) {
    const auto is_taken = [&] {
      return std::ranges::count(columns, key, &Column::key) + std::ranges::count(later, key, &Column::key) >
             0;
    };
    while (is_taken()) key.insert(0, "key_");
    columns.push_back({std::move(key), std::move(title), role});
  };
  for (size_t part = 0; part < parts_; ++part) {
    const std::string name = readers_[0].key->name(part);
    add(name, to_upper(name), kKey);
    if (has_words_[part]) add(name + "_name", "NAME");
  }
  if (has_comm_) add("comm", "COMM");
}

void KeyedRows::append_cells(std::vector<Value>& cells, size_t row) const {
  const Row& from = rows_[row];
  const size_t end = cells.size() + parts_ + static_cast<size_t>(std::ranges::count(has_words_, true));
  cells.insert(cells.end(), from.cells.begin(), from.cells.end());
  cells.resize(end);
  if (has_comm_) cells.push_back(from.comm_priority > 0 ? Value(from.comm) : Value());
}

void KeyedRows::warn_of_overflow(Warnings& warnings) const {
  if (rows_.size() <= most_rows_) return;
  warnings.push_back(
      {WarningCode::left_out,
       fmt::format("only the first {} have a row, and the rest share one; narrow the filter, or use -i",
                   format_count(most_rows_, "key"))});
}

}  // namespace kreel::analyzer
