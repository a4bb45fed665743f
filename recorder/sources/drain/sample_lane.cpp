#include "recorder/sources/drain/sample_lane.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "format/system/kernel/common_flags.h"

namespace kreel::recorder {

SampleLane::SampleLane(SampleReader& reader, TraceWriter& writer, size_t number)
    : reader_(reader), writer_(writer), staged_(writer.lane(number)), own_pid_(writer.info().recorder_pid) {}

// `ask` may add definitions to the writer, which leaves less room for the lane, so room_ is refreshed.
template <typename Ask>
[[gnu::noinline]] auto SampleLane::with_lock(Ask ask) {
  const std::scoped_lock lock(reader_.mutex());
  const auto answer = ask();
  room_ = writer_.room();
  return answer;
}

void SampleLane::begin_pass(Time until) {
  ++pass_;
  until_ = until;
  const uint32_t segment = with_lock([this] { return writer_.segment(); });
  if (std::exchange(segment_, segment) == segment) return;
  stacks_.fill({});
  described_.fill({});
}

inline const SampleType* SampleLane::find_type(uint64_t id) {
  auto& memo = types_[id % types_.size()];
  if (memo.first != id) [[unlikely]] {
    const SampleType* type = reader_.type_of(id);
    if (type == nullptr) return nullptr;
    memo = {id, type};
  }
  return memo.second;
}

inline const SampleReader::KnownTask& SampleLane::find_task(const Sample& sample) {
  const Tid host_tid = raw(sample.tid) > 0 ? Tid{} : sample.host_tid();
  TaskMemo& memo = tasks_[static_cast<uint32_t>(raw(sample.tid) ^ raw(host_tid)) % tasks_.size()];
  if (memo.pass != pass_ || memo.pid != sample.pid || memo.tid != sample.tid || memo.host_tid != host_tid ||
      !memo.task.when.contains(sample.time)) [[unlikely]] {
    memo = {pass_, sample.pid, sample.tid, host_tid, with_lock([&] { return reader_.intern_task(sample); })};
  }
  return memo.task;
}

inline StackRef SampleLane::find_stack(const Sample& sample, uint64_t space) {
  if (sample.chain.empty() && sample.ip == 0) return StackRef::none;
  const std::array<uint64_t, 2> lone_frame{sample.mode, sample.ip};
  const std::span<const uint64_t> words = sample.chain.empty() ? lone_frame : sample.chain;
  const XXH128_hash_t hash = XXH3_128bits(words.data(), words.size_bytes());
  const uint64_t low = hash.low64 ^ space;
  const auto high = static_cast<uint32_t>(hash.high64 ^ sample.most_frames);
  StackMemo& memo = stacks_[low % stacks_.size()];
  if (memo.low != low || memo.high != high) [[unlikely]] {
    memo = {low, high, with_lock([&] { return reader_.intern_stack(sample); })};
  }
  return memo.stack;
}

// At a function's entry, the frame pointer still belongs to its caller, so most kernels leave the caller out.
void SampleLane::add_caller(Sample& sample, uint64_t return_address) {
  const auto user = std::ranges::find(sample.chain, PERF_CONTEXT_USER);
  const auto frames = sample.chain.end() - user - 1;
  if (frames < 1 || (frames > 1 && user[2] == return_address)) return;
  completed_.assign(sample.chain.begin(), sample.chain.end());
  completed_.insert(completed_.begin() + (user - sample.chain.begin()) + 2, return_address);
  sample.chain = completed_;
}

inline void SampleLane::describe(Pointee pointee, uint64_t address) {
  auto& memo = described_[(address ^ address >> 10) % described_.size()];
  if (memo == std::pair(address, pointee)) [[likely]] {
    return;
  }
  memo = with_lock([&] {
    writer_.describe(pointee, address);
    return std::pair(address, pointee);
  });
}

// Returns false if the sample is too late for this pass.
inline bool SampleLane::add(const perf_event_header& header, ByteSpan record, Cpu cpu, Time& last,
                            EventCosts& costs) {
  const auto* words = reinterpret_cast<const uint64_t*>(record.data() + sizeof header);
  const SampleType* type = find_type(*words);
  if (type == nullptr) return true;
  const PlannedEvent& plan = *type->plan;
  Sample sample(plan, header, words + 1);
  if (sample.time > until_) return false;
  last = sample.time;
  costs[raw(plan.use)] += type->cost + cost_of_bytes(record.size());
  if (sample.pid == own_pid_ && !plan.in_recorder && (sample.common_flags() & common_flags::kInterrupt) == 0)
    return true;

  uint64_t* const values = staged_.next_values();
  if (type->decoder) {
    type->decoder->decode(sample.raw, values, strings_.data());
    if (type->bulk_free) type->bulk_free->clear_past_end(values);
  } else {
    const uint64_t third = plan.has(PERF_SAMPLE_IP) ? sample.ip : sample.address;
    std::ranges::copy(std::array<uint64_t, 4>{sample.period, sample.mode, third, sample.address}, values);
  }
  if (type->return_address != nullptr) [[unlikely]] {
    add_caller(sample, values[type->return_address->slot]);
  }
  const SampleReader::KnownTask& task = find_task(sample);
  const auto copy_stack = [&] {
    return reader_.copy_stack(sample, *type->stack_copy, copier_, values, strings_.data());
  };
  const StackRef stack = type->stack_copy ? with_lock(copy_stack) : find_stack(sample, task.space);
  for (const SampleType::Pointer& pointer : type->pointers) describe(pointer.pointee, values[pointer.slot]);
  if (!plan.triggers.empty()) [[unlikely]] {
    const std::scoped_lock lock(reader_.mutex());
    reader_.test_triggers(plan, sample, {values, strings_.data()}, cpu);
  }
  staged_.add({sample.time, cpu, plan.type.id, task.number, task.tid, stack}, strings_.data());
  ++samples_;
  return true;
}

bool SampleLane::read(CpuRings& rings, Time& last, EventCosts& costs, const OtherRecord& on_other) {
  const auto take = [&, cpu = rings.cpu](const perf_event_header& header, ByteSpan record) {
    if (header.type != PERF_RECORD_SAMPLE) [[unlikely]] {
      on_other(header, record);
      return true;
    }
    return add(header, record, cpu, last, costs);
  };
  return rings.samples.read_until([this] { return is_full(); }, take);
}

}  // namespace kreel::recorder
