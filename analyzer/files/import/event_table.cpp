#include "analyzer/files/import/event_table.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/files/import/byte_reader.h"
#include "format/base/limits.h"
#include "format/base/units.h"

namespace kreel::analyzer::perf_data {
namespace {

constexpr size_t kMostEvents = limits::kEventTypes / 2;
constexpr uint64_t kMostIds = uint64_t{4} << 20;
constexpr uint64_t kKnownReadFormats = (PERF_FORMAT_LOST << 1) - 1;

}  // namespace

void EventTable::add(ByteSpan attr, ByteSpan ids) {
  if (attr.size() < PERF_ATTR_SIZE_VER0) throw FormatError("an event's description is too short");
  listed_ids_ += ids.size() / sizeof(uint64_t);
  if (events_.size() == kMostEvents)
    throw Error("it is past the limit of " + format_count(kMostEvents, "event"));
  if (listed_ids_ > kMostIds) throw Error("it is past the limit of " + format_count(kMostIds, "event id"));

  PerfEvent event;
  std::memcpy(&event.attr, attr.data(), std::min(attr.size(), sizeof event.attr));
  if (event.has(PERF_SAMPLE_READ) && (event.attr.read_format & ~kKnownReadFormats) != 0) {
    throw Error(
        fmt::format("its samples hold counter values in a newer form (read_format {:#x}); "
                    "record without the modifier :S",
                    event.attr.read_format));
  }
  for (ByteReader list(ids); list.left() >= sizeof(uint64_t);)
    instances_.try_emplace(list.word(), Instance{static_cast<uint32_t>(events_.size())});
  events_.push_back(std::move(event));
}

void EventTable::read_index(ByteSpan body) {
  struct Entry {
    uint64_t id, ring, cpu, tid;
  };
  ByteReader reader(body);
  for (uint64_t left = reader.word(); left > 0; --left) {
    const auto entry = reader.take<Entry>();
    const auto found = instances_.find(entry.id);
    if (found == instances_.end() || std::exchange(found->second.is_indexed, true)) continue;
    PerfEvent& event = events_[found->second.event];
    event.is_indexed = true;
    if (entry.cpu < limits::kCpus) {
      found->second.cpu = Cpu{static_cast<uint32_t>(entry.cpu)};
      event.cpus.push_back(found->second.cpu);
    }
    if (const Tid tid{static_cast<int32_t>(entry.tid)}; tid != Tid::unknown) event.tids.push_back(tid);
  }
}

void EventTable::read_update(ByteSpan body) {
  constexpr uint64_t kName = 2;
  ByteReader reader(body);
  const uint64_t what = reader.word();
  const Instance* instance = find(reader.word());
  if (what == kName && instance != nullptr)
    events_[instance->event].name = reader.take_text(reader.left()).substr(0, PerfEvent::kLongestName);
}

}  // namespace kreel::analyzer::perf_data
