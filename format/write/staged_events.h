// The events of the chunk that is being filled, row by row.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <string>
#include <vector>

#include "format/codec/chunk_layout.h"
#include "format/write/trace_writer.h"

namespace kreel {

class StagedEvents {
 public:
  struct Row {
    Time time;
    uint64_t site;
    Cpu cpu;
    uint32_t task;
    Tid tid;
    uint32_t first_value;
  };

  // Reserves address space for `capacity` bytes of events; only what is used takes memory.
  explicit StagedEvents(size_t capacity);

  void add(const NewEvent& event, uint32_t task, const chunk_layout::SlotOrder& order);
  // By CPU, then time, then the order of adding.
  void sort();
  void clear();

  std::span<const Row> rows() const { return rows_; }
  // A row's values start at its first_value, in slot order. Text is a position in strings().
  const uint64_t* values() const { return values_.data(); }
  const std::deque<std::string>& strings() const { return strings_; }
  size_t memory() const {
    return rows_.size() * sizeof(Row) + values_.size() * sizeof(uint64_t) + string_memory_;
  }

 private:
  uint32_t intern(std::string_view text);

  std::vector<Row> rows_;
  std::vector<uint64_t> values_;
  std::deque<std::string> strings_;
  absl::flat_hash_map<std::string_view, uint32_t> string_positions_;
  size_t string_memory_ = 0;
};

}  // namespace kreel
