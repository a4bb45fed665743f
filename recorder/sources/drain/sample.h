// The kernel's sample records.
#pragma once

#include "format/model/bulk_free.h"
#include "format/system/process/stack_copy.h"
#include "recorder/sources/events/event_plan.h"
#include "recorder/sources/long_waits_abi.h"

namespace kreel::recorder {

// What is needed to decode the samples of one event.
struct SampleType {
  struct Pointer {
    uint32_t slot;
    Pointee pointee;
  };

  const PlannedEvent* plan = nullptr;
  std::optional<RecordDecoder> decoder;
  std::optional<StackCopyFields> stack_copy;
  std::optional<BulkFree> bulk_free;
  const Field* return_address = nullptr;  // of a probe on a function's entry
  std::vector<Pointer> pointers;
  uint64_t cost = 0;  // see cost_of_sample
};

struct Sample {
  // `words` are those after the event's id.
  Sample(const PlannedEvent& plan, const perf_event_header& header, const uint64_t* words)
      : mode(header.misc & PERF_RECORD_MISC_CPUMODE_MASK) {
    if (plan.has(PERF_SAMPLE_IP)) ip = *words++;
    pid = Pid{static_cast<int32_t>(*words)};
    tid = Tid{static_cast<int32_t>(*words++ >> 32)};
    time = time_from_ns(static_cast<int64_t>(*words++));
    if (plan.has(PERF_SAMPLE_ADDR)) address = *words++;
    period = plan.has(PERF_SAMPLE_PERIOD) ? *words++ : plan.attr.sample_period;
    if (plan.has(PERF_SAMPLE_CALLCHAIN)) {
      chain = {words + 1, *words};
      words += 1 + chain.size();
      most_frames = plan.most_frames;
    }
    if (plan.has(PERF_SAMPLE_RAW)) {
      const auto* bytes = reinterpret_cast<const uint8_t*>(words);
      raw = {bytes + sizeof(uint32_t), load<uint32_t>(bytes)};
      words += (sizeof(uint32_t) + raw.size()) / sizeof *words;
    }
    rest = words;
    if (plan.is_about_other_task) [[unlikely]] {
      const auto record = load<LongWaitRecord>(raw.data() - sizeof(LongWaitRecord::not_sent));
      pid = Pid{static_cast<int32_t>(record.pid)};
      tid = Tid{static_cast<int32_t>(record.tid)};
      chain = {reinterpret_cast<const uint64_t*>(raw.data() - sizeof record.not_sent + sizeof record),
               record.chain_words};
    }
  }

  // Every tracepoint's record starts with these two.
  uint8_t common_flags() const { return raw.empty() ? 0 : raw[2]; }
  Tid host_tid() const { return raw.empty() ? Tid::unknown : load<Tid>(&raw[4]); }

  uint16_t mode;
  uint64_t ip = 0;
  Pid pid{};
  Tid tid{};
  Time time{};
  uint64_t address = 0;
  uint64_t period = 0;
  std::span<const uint64_t> chain;
  size_t most_frames = SIZE_MAX;
  ByteSpan raw;
  const uint64_t* rest = nullptr;
};

}  // namespace kreel::recorder
