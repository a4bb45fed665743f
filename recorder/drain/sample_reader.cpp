#include "recorder/drain/sample_reader.h"

#include <algorithm>

#include "recorder/events/own_activity.h"

namespace kreel {
namespace {

// Every tracepoint's record starts with these.
constexpr size_t kCommonFlagsOffset = 2;
constexpr size_t kCommonPidOffset = 4;

// The kernel puts a marker before the frames of each context.
CallChain split_contexts(std::span<const uint64_t> words) {
  CallChain chain;
  const auto is_marker = [](uint64_t word) { return word >= PERF_CONTEXT_MAX; };
  for (auto marker = words.begin(); marker != words.end();) {
    const auto next = std::find_if(marker + 1, words.end(), is_marker);
    if (*marker == PERF_CONTEXT_KERNEL) chain.kernel = {marker + 1, next};
    if (*marker == PERF_CONTEXT_USER) chain.user = {marker + 1, next};
    marker = next;
  }
  return chain;
}

// In code without frame pointers the kernel's walk goes astray, and reports the program's data as frames:
// pieces of its environment, for one. The first that is not in code ends the stack. Where the mappings are
// not known, only what cannot be a user address does.
std::span<const uint64_t> true_frames(std::span<const uint64_t> frames, const AddressSpace* space) {
  constexpr uint64_t kLowest = 4096, kHighest = uint64_t{1} << 56;
  const Mapping* mapping = space != nullptr ? space->find(frames.front()) : nullptr;
  const auto is_code = [&, is_known = mapping != nullptr](uint64_t address) {
    if (!is_known) return address >= kLowest && address < kHighest;
    return mapping->contains(address) || (mapping = space->find(address)) != nullptr;
  };
  return {frames.begin(), std::find_if_not(frames.begin() + 1, frames.end(), is_code)};
}

}  // namespace

struct SampleReader::Sample {
  uint64_t ip = 0;
  Pid pid{};
  Tid tid{};
  Time time{};
  uint64_t address = 0;
  uint64_t period = 0;
  std::span<const uint64_t> chain;
  ByteSpan raw;
  const uint64_t* rest = nullptr;
};

SampleReader::SampleReader(std::span<const PlannedEvent> events, ProcessTable& processes,
                           SymbolSource& symbols, TraceWriter& writer)
    : processes_(processes),
      symbols_(symbols),
      writer_(writer),
      own_pid_(writer.info().recorder_pid),
      in_pid_namespace_(writer.info().pid_namespace != 0) {
  size_t slots = 4;
  for (const PlannedEvent& event : events) {
    types_.push_back({&event, event.format ? std::optional(RecordDecoder(*event.format)) : std::nullopt,
                      StackCopyFields::of(event.type)});
    slots = std::max<size_t>(slots, event.type.slot_count);
  }
  values_.resize(slots);
  strings_.resize(slots);
}

void SampleReader::set_ids(size_t slot, const std::vector<SampleId>& ids) {
  recent_ids_.resize(std::max(recent_ids_.size(), slot + 1));
  auto& [older, newer] = recent_ids_[slot];
  for (const SampleId& id : older) types_by_id_.erase(id.id);
  older = std::exchange(newer, ids);
  for (const auto* list : {&older, &newer}) {
    for (const SampleId& id : *list) types_by_id_[id.id] = &types_[raw(id.type)];
  }
}

std::optional<TypeId> SampleReader::type_of(uint64_t id) const {
  const auto found = types_by_id_.find(id);
  return found == types_by_id_.end() ? std::nullopt : std::optional(found->second->plan->type.id);
}

inline SampleReader::Sample SampleReader::parse(const PlannedEvent& plan, const uint64_t* words) {
  Sample sample;
  if (plan.has(PERF_SAMPLE_IP)) sample.ip = *words++;
  sample.pid = Pid{static_cast<int32_t>(*words)};
  sample.tid = Tid{static_cast<int32_t>(*words++ >> 32)};
  sample.time = time_from_ns(static_cast<int64_t>(*words++));
  if (plan.has(PERF_SAMPLE_ADDR)) sample.address = *words++;
  sample.period = plan.has(PERF_SAMPLE_PERIOD) ? *words++ : plan.attr.sample_period;
  if (plan.has(PERF_SAMPLE_CALLCHAIN)) {
    sample.chain = {words + 1, *words};
    words += 1 + sample.chain.size();
  }
  if (plan.has(PERF_SAMPLE_RAW)) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(words);
    sample.raw = {bytes + sizeof(uint32_t), load<uint32_t>(bytes)};
    words += (sizeof(uint32_t) + sample.raw.size()) / sizeof *words;
  }
  sample.rest = words;
  return sample;
}

inline const Task& SampleReader::find_task(const Sample& sample) {
  if (raw(sample.tid) > 0) [[likely]] {
    return processes_.task_at(sample.time, sample.pid, sample.tid);
  }
  const Tid host_tid = sample.raw.empty() ? Tid::unknown : load<Tid>(&sample.raw[kCommonPidOffset]);
  // Inside a pid namespace, every task outside it has the id 0.
  if (in_pid_namespace_) return host_tid == Tid::idle ? idle_ : outsider_;
  if (sample.tid == Tid::idle) return idle_;
  // A task that has been reaped has no ids left for its last events, but tracepoints still name it.
  return processes_.task_at(sample.time, Pid::unknown, host_tid);
}

StackRef SampleReader::intern_stack(const Sample& sample, const Task& task, uint16_t mode) {
  CallChain chain = split_contexts(sample.chain);
  // A counter without a stack still gets one frame: only frames are tied to mappings and symbols.
  if (sample.chain.empty() && mode == PERF_RECORD_MISC_KERNEL) chain.kernel = {&sample.ip, 1};
  if (sample.chain.empty() && mode == PERF_RECORD_MISC_USER) chain.user = {&sample.ip, 1};
  // Where the kernel was may matter to others; where the recorder's own code was does not.
  if (task.pid == own_pid_) chain.user = {};
  if (!chain.user.empty()) {
    chain.space = processes_.space_at(sample.time, task.pid);
    chain.user = true_frames(chain.user, chain.space);
  }
  return writer_.intern(chain);
}

StackRef SampleReader::copy_stack(const Sample& sample, const Task& task, const StackCopyFields& fields) {
  CallChain chain = split_contexts(sample.chain);
  chain.user = copier_.read(sample.rest);
  // Its own frames and their names would be most of what the recorder writes on a quiet machine.
  if (sample.pid == own_pid_) chain.user = {};
  if (!chain.user.empty()) chain.space = processes_.space_at(sample.time, task.pid);
  copier_.fill(fields, chain.space, values_.data(), strings_.data());
  return writer_.intern(chain);
}

Time SampleReader::read(const perf_event_header& header, ByteSpan record, Cpu cpu) {
  const auto* words = reinterpret_cast<const uint64_t*>(record.data() + sizeof header);
  const auto found = types_by_id_.find(*words);
  if (found == types_by_id_.end()) return {};
  const Type& type = *found->second;
  const PlannedEvent& plan = *type.plan;
  const Sample sample = parse(plan, words + 1);
  if (sample.pid == own_pid_ && !plan.in_recorder &&
      (sample.raw.empty() || (sample.raw[kCommonFlagsOffset] & kInterruptFlags) == 0)) {
    return sample.time;
  }
  const uint16_t mode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
  if (type.decoder) {
    type.decoder->decode(sample.raw, values_.data(), strings_.data());
  } else {
    const uint64_t third = plan.has(PERF_SAMPLE_IP) ? sample.ip : sample.address;
    std::ranges::copy(std::array<uint64_t, 4>{sample.period, mode, third, sample.address}, values_.begin());
  }
  const Task& task = find_task(sample);
  const StackRef stack = type.stack_copy ? copy_stack(sample, task, *type.stack_copy)
                         : !sample.chain.empty() || sample.ip != 0 ? intern_stack(sample, task, mode)
                                                                   : StackRef::none;
  const NewEvent event{sample.time, cpu, plan.type.id, &task, stack, {values_.data(), strings_.data()}};
  writer_.add(event);
  ++samples_;
  if (!plan.triggers.empty() && !trigger_) test_triggers(plan, event);
  return sample.time;
}

void SampleReader::test_triggers(const PlannedEvent& plan, const NewEvent& event) {
  const Event seen{event.time, &plan.type, event.task, nullptr, event.record, &symbols_, event.cpu};
  if (std::ranges::any_of(plan.triggers, [&](const Filter& filter) { return filter.matches(seen); })) {
    trigger_ = {event.time, &plan.type};
  }
}

Time record_time(ByteSpan record) { return load<Time>(record.last(2 * sizeof(uint64_t)).data()); }

}  // namespace kreel
