#include "analyzer/files/import/time_order.h"

#include <algorithm>

#include "format/base/error.h"
#include "format/file/read/trace_reader.h"

namespace kreel::analyzer::perf_data {
namespace {

constexpr size_t kSortedBlockBytes = size_t{64} << 10;
constexpr std::string_view kSortFileName = "a temporary file of sorted records";

// Equal times are ordered by file offset, which is the order in which the runs were spilled.
constexpr auto kIsLater = [](const auto& one, const auto& other) {
  return std::pair(one.next.time, one.offset) > std::pair(other.next.time, other.offset);
};

}  // namespace

void TimeOrder::add(Time time, const PerfRecord& record) {
  if (!entries_.empty() && time < entries_.back().time) run_starts_.push_back(entries_.size());
  entries_.push_back({time, held_.size()});
  const RecordHeader header{time, static_cast<uint16_t>(record.kind), record.misc,
                            static_cast<uint32_t>(record.body.size())};
  append(held_, bytes_of(header));
  append(held_, record.body);
  // Times 4, because each vector may have twice the capacity that it uses, and has a spare.
  if (4 * (held_.size() + entries_.size() * sizeof(Entry)) > max_memory_) spill();
}

// release() copies the records that remain, so wait until the held bytes have doubled since the last call.
void TimeOrder::advance(Time time) {
  if (held_.size() >= 2 * kept_bytes_) release(time);
}

ByteSpan TimeOrder::stored(const Entry& entry) const {
  return ByteSpan(held_).subspan(entry.offset,
                                 sizeof(RecordHeader) + load<RecordHeader>(&held_[entry.offset]).size);
}

void TimeOrder::deliver(ByteSpan stored) const {
  const auto header = load<RecordHeader>(stored.data());
  sink_(header.time, {header.kind, header.misc, stored.subspan(sizeof header)});
}

// Merges neighbouring runs until one is left.
void TimeOrder::sort() {
  const size_t runs = run_starts_.size() + 1;
  const auto start = [&](size_t run) {
    return run == 0 ? 0 : run < runs ? run_starts_[run - 1] : entries_.size();
  };
  for (size_t width = 1; width < runs; width *= 2) {
    spare_entries_.resize(entries_.size());
    for (size_t run = 0; run < runs; run += 2 * width) {
      const auto part = [&](size_t first) {
        return std::span(entries_).subspan(start(first), start(first + width) - start(first));
      };
      std::ranges::merge(part(run), part(run + width), &spare_entries_[start(run)], {}, &Entry::time,
                         &Entry::time);
    }
    entries_.swap(spare_entries_);
  }
  run_starts_.clear();
}

void TimeOrder::spill() {
  sort();
  if (!file_) file_ = open_scratch_file();
  spare_held_.clear();
  for (const Entry& entry : entries_) append(spare_held_, stored(entry));
  write_all(file_.get(), spare_held_, kSortFileName);
  spilled_.push_back({file_size_, file_size_ + spare_held_.size(), load<RecordHeader>(spare_held_.data())});
  std::ranges::push_heap(spilled_, kIsLater);
  file_size_ += spare_held_.size();
  held_.clear();
  entries_.clear();
  kept_bytes_ = 0;
}

ByteSpan TimeOrder::read(SpilledRun& run, size_t size) const {
  if (run.offset + size > run.buffer_offset + run.buffer.size()) {
    run.buffer.resize(std::min<uint64_t>(std::max(size, kSortedBlockBytes), run.end - run.offset));
    run.buffer_offset = run.offset;
    if (read_at(file_.get(), run.buffer, run.offset, kSortFileName) < run.buffer.size())
      throw Error(std::string(kSortFileName) + " has shrunk");
  }
  return ByteSpan(run.buffer).subspan(run.offset - run.buffer_offset, size);
}

void TimeOrder::release_spilled(Time until) {
  while (!spilled_.empty() && spilled_.front().next.time <= until) {
    std::ranges::pop_heap(spilled_, kIsLater);
    SpilledRun& run = spilled_.back();
    deliver(read(run, sizeof(RecordHeader) + run.next.size));
    run.offset += sizeof(RecordHeader) + run.next.size;
    if (run.offset == run.end) {
      spilled_.pop_back();
      continue;
    }
    run.next = load<RecordHeader>(read(run, sizeof(RecordHeader)).data());
    std::ranges::push_heap(spilled_, kIsLater);
  }
}

void TimeOrder::release(Time until) {
  sort();
  const auto due_end = std::ranges::upper_bound(entries_, until, {}, &Entry::time);
  for (auto entry = entries_.begin(); entry != due_end; ++entry) {
    release_spilled(entry->time);
    deliver(stored(*entry));
  }
  release_spilled(until);
  if (due_end != entries_.begin()) {
    entries_.erase(entries_.begin(), due_end);
    spare_held_.clear();
    for (Entry& entry : entries_) {
      const size_t offset = spare_held_.size();
      append(spare_held_, stored(entry));
      entry.offset = offset;
    }
    held_.swap(spare_held_);
  }
  kept_bytes_ = held_.size();
}

}  // namespace kreel::analyzer::perf_data
