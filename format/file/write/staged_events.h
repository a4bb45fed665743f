// The events of a chunk that is being filled, row by row.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <deque>
#include <string>
#include <vector>

#include "format/file/codec/chunk_layout.h"
#include "format/file/write/trace_writer.h"
#include "format/model/chunk_summary.h"

namespace kreel {

// An event whose task and stack have their numbers in the open segment.
struct NumberedEvent {
  Time time{};
  Cpu cpu{};
  TypeId type{};
  TaskRef task{};
  Tid tid{};
  StackRef stack = StackRef::none;
};

// Throws if a trace cannot hold this time or this CPU.
void check_time_and_cpu(Time time, Cpu cpu);

class StagedEvents {
 public:
  static constexpr unsigned kValueBits = 24;

  struct Row {
    Time time;
    uint64_t site_and_first_value;
    TaskRef task;
    Tid tid;

    uint64_t site() const { return site_and_first_value >> kValueBits; }
    size_t first_value() const { return site_and_first_value & ((1U << kValueBits) - 1); }
  };

  // The rows' positions by CPU, then time, then the order of adding; and how many each CPU has.
  struct Order {
    std::vector<uint32_t> positions;
    std::vector<CpuRun> runs;
  };

  // Reserves address space for `capacity` bytes of events; untouched pages take no memory. `orders` has an
  // entry for each type, and must outlive this object.
  StagedEvents(size_t capacity, std::span<const chunk_layout::SlotOrder> orders);

  // To add an event, write its slots here and then call add(). memory() must be below the capacity.
  uint64_t* next_values() { return values_.get() + value_count_; }
  // `strings` are what its text slots refer to.
  void add(const NumberedEvent& event, const std::string_view* strings) {
    if (event.cpu != cpu_ || event.time < previous_ || event.time > kEndOfTime) [[unlikely]] {
      start_stretch(event.time, event.cpu);
    }
    const chunk_layout::SlotOrder& order = orders_[raw(event.type)];
    const size_t slots = order.slots.size();
    if (order.first_text < slots) intern_texts(event, strings);
    const uint64_t site = chunk_layout::make_site(event.type, raw(event.stack));
    rows_.emplace_back(event.time, site << kValueBits | value_count_, event.task, event.tid);
    value_count_ += slots;
    memory_ += sizeof(Row) + slots * sizeof(uint64_t);
    late_ += event.time < watermark_ ? 1 : 0;
    previous_ = event.time;
  }
  // Events before this count as late from now on.
  void advance(Time watermark) { watermark_ = watermark; }
  void clear();

  void put_in_order(Order& order) const;
  std::span<const Row> rows() const { return rows_; }
  // In slot order. Text is a position in strings().
  const uint64_t* values(const Row& row) const { return values_.get() + row.first_value(); }
  const std::deque<std::string>& strings() const { return strings_; }
  uint32_t late() const { return late_; }
  size_t memory() const { return memory_; }

 private:
  // Consecutive rows of one CPU, in time order. A stretch ends where the next one begins.
  struct Stretch {
    Cpu cpu;
    uint32_t first;
  };
  struct TextHash {
    size_t operator()(std::string_view text) const;
  };
  using TextPositions = absl::flat_hash_map<std::string_view, uint32_t, TextHash>;

  void start_stretch(Time time, Cpu cpu);
  void intern_texts(const NumberedEvent& event, const std::string_view* strings);
  std::pair<std::string_view, uint32_t> intern(std::string_view text);

  std::span<const chunk_layout::SlotOrder> orders_;
  std::vector<Row> rows_;
  std::unique_ptr<uint64_t[]> values_;
  size_t value_count_ = 0;
  size_t memory_ = 0;
  Cpu cpu_{};
  Time previous_ = Time::max();
  Time watermark_{};
  uint32_t late_ = 0;
  std::vector<Stretch> stretches_;

  std::deque<std::string> strings_;
  TextPositions string_positions_;
  // A cache, hashed by type, stack and slot, as a field often repeats its text. Unused entries are null.
  std::array<std::pair<std::string_view, uint32_t>, 512> recent_strings_{};
};

}  // namespace kreel
