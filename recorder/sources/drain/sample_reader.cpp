#include "recorder/sources/drain/sample_reader.h"

#include <algorithm>

#include "recorder/sources/events/event_cost.h"

namespace kreel::recorder {
namespace {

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

// In code without frame pointers, the kernel's unwinder reports program data as frames, even pieces of the
// environment. So the stack is cut at the first frame outside executable mappings or, if the mappings are
// unknown, at the first that cannot be a user address.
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

SampleReader::SampleReader(std::span<const PlannedEvent> events, ProcessTable& processes,
                           SymbolSource& symbols, TraceWriter& writer, TaskListener on_task)
    : processes_(processes),
      symbols_(symbols),
      writer_(writer),
      on_task_(std::move(on_task)),
      own_pid_(writer.info().recorder_pid),
      in_pid_namespace_(writer.info().pid_namespace != 0) {
  for (const PlannedEvent& event : events) {
    SampleType& type = types_.emplace_back(&event);
    if (event.format) type.decoder.emplace(*event.format);
    type.cost = cost_of_sample(event, writer.info().settings.get("virtual_machine") != "0");
    type.bulk_free = BulkFree::of(event.type);
    if (event.type.name.starts_with("uprobe:"))
      type.return_address = event.type.find_integer("return_address");
    type.stack_copy = StackCopyFields::of(event.type);
    for (const Field& field : event.type.fields) {
      if (field.pointee != Pointee::none && field.kind == FieldKind::integer)
        type.pointers.push_back({field.slot, field.pointee});
    }
  }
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

const SampleType* SampleReader::type_of(uint64_t id) const {
  const auto found = types_by_id_.find(id);
  return found == types_by_id_.end() ? nullptr : found->second;
}

const Task& SampleReader::find_task(const Sample& sample) {
  if (raw(sample.tid) > 0) return processes_.task_at(sample.time, sample.pid, sample.tid);
  const Tid host_tid = sample.host_tid();
  // Inside a pid namespace, every task outside it has the id 0.
  if (in_pid_namespace_) return host_tid == Tid::idle ? idle_ : outsider_;
  if (sample.tid == Tid::idle) return idle_;
  // A task that has been reaped has no ids left for its last events, but tracepoints still name it.
  return processes_.task_at(sample.time, Pid::unknown, host_tid);
}

SampleReader::KnownTask SampleReader::intern_task(const Sample& sample) {
  const Task& task = find_task(sample);
  if (raw(task.tid) > 0 && task.pid != own_pid_) on_task_(task);
  const AddressSpace* space = processes_.space_at(sample.time, task.pid);
  const uint64_t version = task.pid == own_pid_ ? 1 : space != nullptr ? space->version + 2 : 0;
  return {writer_.intern(task), task.tid, version,
          processes_.unchanged_range(sample.time, task.pid, task.tid)};
}

StackRef SampleReader::intern_stack(const Sample& sample) {
  const Task& task = find_task(sample);
  CallChain chain = split_contexts(sample.chain);
  // A counter without a stack still gets one frame: only frames are tied to mappings and symbols.
  if (sample.chain.empty() && sample.mode == PERF_RECORD_MISC_KERNEL) chain.kernel = {&sample.ip, 1};
  if (sample.chain.empty() && sample.mode == PERF_RECORD_MISC_USER) chain.user = {&sample.ip, 1};
  // In the recorder's own samples, kernel frames may explain other tasks' delays, but user frames do not.
  if (task.pid == own_pid_) chain.user = {};
  if (!chain.user.empty()) {
    chain.space = processes_.space_at(sample.time, task.pid);
    chain.user = true_frames(chain.user, chain.space);
  }
  chain.is_truncated = chain.kernel.size() + chain.user.size() >= sample.most_frames;
  return writer_.intern(chain);
}

StackRef SampleReader::copy_stack(const Sample& sample, const StackCopyFields& fields, StackCopier& copier,
                                  uint64_t* values, std::string_view* strings) {
  CallChain chain = split_contexts(sample.chain);
  chain.user = copier.read(sample.rest);
  // On a quiet machine, the recorder's own frames and their names would be most of the trace.
  if (sample.pid == own_pid_) chain.user = {};
  if (!chain.user.empty()) chain.space = processes_.space_at(sample.time, find_task(sample).pid);
  copier.fill(fields, chain.space, values, strings);
  return writer_.intern(chain);
}

void SampleReader::test_triggers(const PlannedEvent& plan, const Sample& sample, const Record& record,
                                 Cpu cpu) {
  if (trigger_ && trigger_->time <= sample.time) return;
  const Event seen{sample.time, &plan.type, &find_task(sample), nullptr, record, &symbols_, cpu};
  if (std::ranges::any_of(plan.triggers, [&](const Filter& filter) { return filter.matches(seen); })) {
    trigger_ = {sample.time, &plan.type};
  }
}

Time record_time(ByteSpan record) { return load<Time>(record.last(2 * sizeof(uint64_t)).data()); }

}  // namespace kreel::recorder
