#include "analyzer/files/import/record_parser.h"

#include <algorithm>

#include "analyzer/files/import/byte_reader.h"
#include "format/base/limits.h"

namespace kreel::analyzer::perf_data {
namespace {

constexpr size_t kWord = sizeof(uint64_t);
constexpr uint64_t kBranchCounters = 1 << 19;
constexpr uint64_t kStampFields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
                                  PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

size_t count_bits(uint64_t bits) { return static_cast<size_t>(std::popcount(bits)); }

// All events have the id in the same place, so the first one tells where.
const PerfEvent& first_event(const EventTable& events) {
  if (events.all().empty()) throw FormatError("a record comes before any event");
  return events.all().front();
}

bool has_id(const PerfEvent& event) { return event.has(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID); }

Instance instance_of_sample(const EventTable& events, ByteSpan body) {
  const PerfEvent& first = first_event(events);
  const bool is_alone = events.all().size() == 1;
  if (!has_id(first)) {
    if (!is_alone) throw Error("it has several events, and its samples do not say which one they belong to");
    return {};
  }
  constexpr uint64_t kBeforeId = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
  ByteReader reader(body);
  if (!first.has(PERF_SAMPLE_IDENTIFIER))
    reader.take_bytes(count_bits(first.attr.sample_type & kBeforeId) * kWord);
  const Instance* instance = events.find(reader.word());
  if (instance == nullptr && !is_alone) throw FormatError("a sample is of no known event");
  return instance != nullptr ? *instance : Instance{};
}

uint64_t word_from_end(ByteSpan body, size_t words) {
  if (body.size() < words * kWord) throw FormatError("a record is too short");
  return load<uint64_t>(body.last(words * kWord).data());
}

[[gnu::always_inline]] inline void take_task_and_time(ByteReader& reader, const PerfEvent& event,
                                                      Stamp& stamp) {
  if (event.has(PERF_SAMPLE_TID)) {
    stamp.pid = reader.take<Pid>();
    stamp.tid = reader.take<Tid>();
  }
  if (event.has(PERF_SAMPLE_TIME)) stamp.time = reader.take<Time>();
}

[[gnu::always_inline]] inline void take_cpu(ByteReader& reader, const PerfEvent& event, Stamp& stamp) {
  if (event.has(PERF_SAMPLE_ID)) reader.word();
  if (event.has(PERF_SAMPLE_STREAM_ID)) reader.word();
  if (event.has(PERF_SAMPLE_CPU)) stamp.cpu = Cpu{static_cast<uint32_t>(reader.word())};
}

bool is_in_range(const Stamp& stamp) {
  return TimeRange{}.contains(stamp.time.value_or(Time{})) &&
         (raw(stamp.cpu) < limits::kCpus || stamp.cpu == Cpu::none);
}

ByteSpan take_counter_values(ByteReader& reader, uint64_t format) {
  const size_t times = count_bits(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
  const size_t each = 1 + count_bits(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
  const bool is_group = (format & PERF_FORMAT_GROUP) != 0;
  const uint64_t count = is_group ? reader.word() : 1;
  reader.take_bytes(times * kWord);
  const ByteSpan values = reader.take_array(count, each * kWord);
  return is_group && (format & PERF_FORMAT_ID) != 0 ? values : ByteSpan();
}

uint64_t skip_branches(ByteReader& reader, uint64_t branch_type) {
  const uint64_t count = reader.word();
  if ((branch_type & PERF_SAMPLE_BRANCH_HW_INDEX) != 0) reader.word();
  reader.take_array(count, ((branch_type & kBranchCounters) != 0 ? 4 : 3) * kWord);
  return count;
}

void take_user_state(ByteReader& reader, const PerfEvent& event, Sample& sample) {
  if (event.has(PERF_SAMPLE_REGS_USER)) sample.register_abi = reader.word();
  if (sample.register_abi != PERF_SAMPLE_REGS_ABI_NONE)
    sample.registers = reader.take_bytes(count_bits(event.attr.sample_regs_user) * kWord);
  if (!event.has(PERF_SAMPLE_STACK_USER)) return;
  const ByteSpan room = reader.take_bytes(reader.word());
  if (!room.empty()) sample.stack = room.first(std::min<uint64_t>(reader.word(), room.size()));
}

}  // namespace

// Parsing stops after the user stack. Later fields, including any that a newer kernel adds, are ignored.
Sample parse_sample(const EventTable& events, ByteSpan body) {
  const Instance instance = instance_of_sample(events, body);
  const PerfEvent& event = events.all()[instance.event];
  Sample sample{{.event = instance.event, .cpu = instance.cpu}};
  ByteReader reader(body);
  if (event.has(PERF_SAMPLE_IDENTIFIER)) reader.word();
  if (event.has(PERF_SAMPLE_IP)) sample.ip = reader.word();
  take_task_and_time(reader, event, sample);
  if (event.has(PERF_SAMPLE_ADDR)) sample.address = reader.word();
  take_cpu(reader, event, sample);
  if (!is_in_range(sample)) throw FormatError("a sample's time or CPU is out of range");
  const uint64_t usual_period = event.attr.freq ? 1 : event.attr.sample_period;
  sample.period = event.has(PERF_SAMPLE_PERIOD) ? reader.word() : usual_period;
  if (event.has(PERF_SAMPLE_READ)) sample.group_values = take_counter_values(reader, event.attr.read_format);
  if (event.has(PERF_SAMPLE_CALLCHAIN)) sample.chain = reader.take_array(reader.word(), kWord);
  if (event.has(PERF_SAMPLE_RAW)) sample.raw = reader.take_bytes(reader.take<uint32_t>());
  if (event.has(PERF_SAMPLE_BRANCH_STACK))
    sample.branches = skip_branches(reader, event.attr.branch_sample_type);
  take_user_state(reader, event, sample);
  return sample;
}

Stamp parse_stamp(const EventTable& events, ByteSpan body) {
  const PerfEvent& first = first_event(events);
  if (!first.attr.sample_id_all) return {};
  const size_t after_id =
      first.has(PERF_SAMPLE_IDENTIFIER)
          ? 0
          : count_bits(first.attr.sample_type & (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU));
  const uint64_t id = has_id(first) ? word_from_end(body, after_id + 1) : 0;
  const Instance* instance = events.find(id);
  // Records that perf synthesizes may have no id.
  if (instance == nullptr && has_id(first) && events.all().size() > 1) return {.time = Time{}};

  Stamp stamp{.event = instance != nullptr ? instance->event : 0};
  const PerfEvent& event = events.all()[stamp.event];
  const size_t size = count_bits(event.attr.sample_type & kStampFields) * kWord;
  if (body.size() < size) throw FormatError("a record is too short");
  ByteReader reader(body.last(size));
  take_task_and_time(reader, event, stamp);
  take_cpu(reader, event, stamp);
  if (!is_in_range(stamp)) stamp = {.event = stamp.event, .time = Time{}};
  if (stamp.time == Time{}) stamp.cpu = Cpu::none;
  if (stamp.cpu == Cpu::none && instance != nullptr) stamp.cpu = instance->cpu;
  return stamp;
}

}  // namespace kreel::analyzer::perf_data
