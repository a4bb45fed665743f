#include "analyzer/files/import/event_importer.h"

#include "analyzer/files/import/byte_reader.h"
#include "analyzer/files/import/task_records.h"
#include "format/base/limits.h"

namespace kreel::analyzer::perf_data {
namespace {

constexpr size_t kTaskMemory = size_t{256} << 20;
constexpr size_t kMostCounters = size_t{4} << 20;
constexpr Pid kKthreadd{2};

}  // namespace

EventImporter::EventImporter(const PerfHeader& header, std::span<const ImportedEvent> events,
                             TraceWriter& writer)
    : header_(header),
      writer_(writer),
      processes_(kTaskMemory),
      stacks_(header.architecture),
      values_(limits::kSlotsPerType),
      strings_(limits::kSlotsPerType),
      in_pid_namespace_(writer.info().pid_namespace != 0) {
  for (size_t i = 0; i < events.size(); ++i) {
    Plan& plan = plans_.emplace_back(Plan{&events[i]});
    if (!events[i].type) continue;
    const EventType& type = writer.info().type(*events[i].type);
    const bool is_tracepoint = type.source == EventSource::tracepoint;
    const PerfEvent& event = header.events.all()[i];
    plan.has_stack = !is_tracepoint || event.has(PERF_SAMPLE_CALLCHAIN);
    plan.has_raw_field = is_tracepoint && !events[i].decoder;
    if (events[i].has_stack_copy) plan.stack_copy = StackCopyFields::of(type);
  }
}

void EventImporter::add_task_record(Time time, const PerfRecord& record) {
  using Kind = TaskChange::Kind;
  auto change = parse_task_record(record);
  if (!change || raw(change->pid) <= 0) return;
  change->time = time;
  if (change->kind == Kind::map) {
    if (record.mode() == PERF_RECORD_MISC_KERNEL) return;
    if (change->file.build_id.empty()) change->file.build_id = header_.build_id_of(change->file.path);
    if (!processes_.knows(change->pid)) processes_.rename(time, change->pid, Tid{raw(change->pid)}, Comm());
  } else if (change->kind == Kind::fork) {
    // perf synthesizes a fork for each existing task. Its name and mappings follow in other records.
    if ((record.misc & PERF_RECORD_MISC_FORK_EXEC) != 0 || time < writer_.info().start) return;
    // Since Linux 6.4 a kernel thread is born with its name, and no record says what that is.
    if (change->parent_pid == kKthreadd &&
        processes_.task_at(time, kKthreadd, change->parent_tid).comm.view() == "kthreadd") {
      change->comm = Comm();
    }
  }
  apply_change(*change, processes_, writer_);
}

const Task& EventImporter::find_task(Time time, const Sample& sample) {
  if (raw(sample.tid) > 0) return processes_.task_at(time, sample.pid, sample.tid);
  const bool is_tracepoint = header_.events.all()[sample.event].attr.type == PERF_TYPE_TRACEPOINT;
  const Tid named = is_tracepoint ? sample.common_pid() : Tid::unknown;
  // Inside a pid namespace every task outside it has the id 0, like the idle task.
  if (in_pid_namespace_) return named == Tid::idle ? idle_ : outsider_;
  if (sample.tid == Tid::idle || named == Tid::idle) return idle_;
  // A reaped task's sample has no pid or tid, but a tracepoint's common_pid still has the tid.
  return processes_.task_at(time, Pid::unknown, named);
}

void EventImporter::add_sample(Time time, const PerfRecord& record) {
  const Sample sample = parse_sample(header_.events, record.body);
  time = std::max(time, writer_.info().start);
  if (!sample.group_values.empty()) return add_group(time, sample, record.mode());
  add_event(time, sample, record.mode(), sample.event, sample.period);
}

// A sample that reads its whole counter group becomes one event for each counter that has changed. The
// event's period is the change.
void EventImporter::add_group(Time time, const Sample& sample, uint16_t mode) {
  const perf_event_attr& attr = header_.events.all()[sample.event].attr;
  bool has_own = false;
  for (ByteReader values(sample.group_values); values.left() > 0;) {
    const uint64_t value = values.word(), id = values.word();
    if ((attr.read_format & PERF_FORMAT_LOST) != 0) values.word();
    const Instance* instance = header_.events.find(id);
    if (instance == nullptr) continue;
    // Inherited counters share an id, but count separately for each thread.
    const std::pair key(
        id, attr.inherit && !header_.events.all()[instance->event].tids.empty() ? sample.tid : Tid::unknown);
    if (counter_values_.size() >= kMostCounters && !counter_values_.contains(key)) continue;
    const uint64_t before = std::exchange(counter_values_[key], value);
    const bool is_own = instance->event == sample.event;
    const Plan& plan = plans_[instance->event];
    // The sample has only its own tracepoint's fields, so other tracepoints in the group are skipped.
    const bool can_add = is_own || (!plan.imported->decoder && !plan.has_raw_field && value != before);
    if (can_add) add_event(time, sample, mode, instance->event, value >= before ? value - before : value);
    has_own |= is_own;
  }
  if (!has_own) add_event(time, sample, mode, sample.event, sample.period);
}

void EventImporter::add_event(Time time, const Sample& sample, uint16_t mode, uint32_t event,
                              uint64_t period) {
  const Plan& plan = plans_[event];
  if (!plan.imported->type) return;
  if (plan.imported->decoder) {
    plan.imported->decoder->decode(sample.raw, values_.data(), strings_.data());
  } else if (plan.has_raw_field) {
    values_[0] = 0;
    strings_[0] = as_text(sample.raw);
  } else {
    const PerfEvent& about = header_.events.all()[event];
    const bool has_ip_field = about.has(PERF_SAMPLE_IP) && !about.has(PERF_SAMPLE_CALLCHAIN);
    std::ranges::copy(
        std::array<uint64_t, 4>{period, mode, has_ip_field ? sample.ip : sample.address, sample.address},
        values_.begin());
  }
  const Task task = find_task(time, sample);
  CallChain chain = plan.has_stack ? stacks_.read_chain(sample, mode) : CallChain{};
  constexpr size_t kUsualMostFrames = 127;
  const size_t most_frames = header_.events.all()[sample.event].attr.sample_max_stack;
  chain.is_truncated = !sample.chain.empty() && chain.kernel.size() + chain.user.size() ==
                                                    (most_frames > 0 ? most_frames : kUsualMostFrames);
  if (plan.stack_copy) {
    // The registers are laid out for the event that took the sample.
    const bool has_registers = plans_[sample.event].stack_copy.has_value();
    stacks_.read_registers(has_registers ? sample : Sample{},
                           header_.events.all()[sample.event].attr.sample_regs_user, chain);
  }
  if (!chain.user.empty()) chain.space = processes_.space_at(time, task.pid);
  if (plan.stack_copy) stacks_.fill(*plan.stack_copy, sample, chain.space, values_.data(), strings_.data());
  const StackRef stack = plan.has_stack || plan.stack_copy ? writer_.intern(chain) : StackRef::none;
  writer_.add({time, sample.cpu, *plan.imported->type, &task, stack, {values_.data(), strings_.data()}});
  ++samples_;
}

}  // namespace kreel::analyzer::perf_data
