#include "analyzer/models/disks/disk_requests.h"

#include <array>

#include "analyzer/models/pairing/stage_type.h"
#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/replay/missing_events.h"

namespace kreel::analyzer {
namespace {

const EventType* find_block_event(const TraceInfo& info, std::string_view name) {
  return find_stage_type(info, "block:block_" + std::string(name), {"dev", "sector", "nr_sector"});
}

// Whether the requests were to be recorded only in bursts, and the file has none. Only its index is read.
bool had_no_burst(const Replay& replay) {
  const EventType* issues = find_block_event(replay.info(), "rq_issue");
  if (issues == nullptr || !issues->attributes.has(kBurstAttribute) || !replay.trace().is_file())
    return false;
  Cursor cursor = replay.trace().read({.index_only = true});
  while (cursor.next()) {
  }
  const std::vector<uint64_t>& counts = cursor.status().type_counts;
  return std::ranges::none_of(replay.info().types, [&](const EventType& type) {
    return type.name.starts_with("block:") && counts[raw(type.id)] > 0;
  });
}

// A write without data only asks for a flush, which is a request of its own.
bool is_empty_write(const Event& event, const BlockFields& fields) {
  return fields.sectors(event) == 0 && fields.request(event).operation == BlockOperation::write;
}

}  // namespace

std::string_view to_string(DiskStage stage) {
  constexpr std::array<std::string_view, kDiskStages> kNames{"queue", "device", "bio"};
  return kNames[raw(stage)];
}

DiskRequests::DiskRequests(Replay& replay) : replay_(replay) {
  const auto has = [&](std::string_view name) { return find_block_event(replay.info(), name) != nullptr; };
  if ((!(has("rq_issue") && has("rq_complete")) && !(has("bio_queue") && has("bio_complete"))) ||
      had_no_burst(replay))
    throw MissingEvents(replay, "block requests", "--preset block -a");
  subscribe("rq_insert", &DiskRequests::on_insert);
  subscribe("rq_merge", &DiskRequests::on_merge);
  subscribe("bio_frontmerge", &DiskRequests::on_front_merge);
  subscribe("rq_issue", &DiskRequests::on_issue);
  subscribe("rq_requeue", &DiskRequests::on_requeue);
  subscribe("rq_complete", &DiskRequests::on_complete);
  if (has("bio_complete")) subscribe("bio_queue", &DiskRequests::on_bio_queue);
  subscribe("bio_complete", &DiskRequests::on_bio_complete);
  for (Requests* requests : {&queued_, &issued_, &bios_}) requests->watch_gaps(replay, types_, unpaired_);
}

void DiskRequests::subscribe(std::string_view name, EventHandler handler) {
  const TraceInfo& info = replay_.info();
  const EventType* type = find_block_event(info, name);
  if (type == nullptr) return;
  types_.push_back(type);
  is_partial_ |= !info.sees_all_tasks(*type) || !info.sees_all_cpus(*type);
  replay_.on(*type, [this, handler, fields = BlockFields(*type)](const Event& event) {
    (this->*handler)(event, fields);
  });
}

std::string DiskRequests::device_name(uint32_t device) const {
  const std::string number = device_number(device);
  return std::string(replay_.info().settings.get("block.device." + number).value_or(number));
}

Moment DiskRequests::moment_of(const Event& event) {
  return {event.time, event.cpu, replay_.stacks().keep(keeps_stacks_ ? event.stack : nullptr), *event.task};
}

void DiskRequests::hand_out(const Requests::Start& start, DiskStage stage, const Event& end, int64_t error) {
  const DiskSpan span{start.tag, stage, start.at, end.time, end.cpu, moment_of(end).stack, error};
  for (const SpanHandler& listener : listeners_) listener(span);
}

// The kernel reports no completion for a bio that became a request.
void DiskRequests::note_requests(const BlockRequest& request) {
  if (std::exchange(devices_[request.device].takes_requests, true)) return;
  bios_.drop_if([&](const BlockRequest& bio, const auto&) { return bio.device == request.device; });
}

void DiskRequests::on_insert(const Event& event, const BlockFields& fields) {
  const BlockRequest request = fields.request(event);
  note_requests(request);
  if (!is_empty_write(event, fields)) queued_.start(request, moment_of(event), request);
}

void DiskRequests::on_merge(const Event& event, const BlockFields& fields) {
  queued_.take(fields.request(event));
}

// A front merge changes the first sector of a queued request, and so its key.
void DiskRequests::on_front_merge(const Event& event, const BlockFields& fields) {
  const BlockRequest grown = fields.request(event);
  BlockRequest before = grown;
  before.sector += fields.sectors(event);
  if (const auto* queued = queued_.take(before)) queued_.start(grown, Moment(queued->at), grown);
}

void DiskRequests::on_issue(const Event& event, const BlockFields& fields) {
  const BlockRequest request = fields.request(event);
  note_requests(request);
  Moment issue = moment_of(event);
  // Many requests skip the queue. A queued one may be issued by any task, so keep the task that queued it.
  if (const auto* queued = queued_.take(request)) {
    hand_out(*queued, DiskStage::queue, event);
    issue.task = queued->at.task;
    issue.stack = queued->at.stack;
  }
  if (!is_empty_write(event, fields)) issued_.start(request, issue, request);
}

void DiskRequests::on_requeue(const Event& event, const BlockFields& fields) {
  issued_.take(fields.request(event));
}

void DiskRequests::on_complete(const Event& event, const BlockFields& fields) {
  if (!is_empty_write(event, fields)) complete(issued_, DiskStage::device, event, fields);
}

void DiskRequests::on_bio_queue(const Event& event, const BlockFields& fields) {
  const BlockRequest bio = fields.bio(event);
  if (!devices_[bio.device].takes_requests) bios_.start(bio, moment_of(event), bio);
}

void DiskRequests::on_bio_complete(const Event& event, const BlockFields& fields) {
  Device& device = devices_[fields.request(event).device];
  device.completes_bios = true;
  if (!device.takes_requests) complete(bios_, DiskStage::bio, event, fields);
}

void DiskRequests::complete(Requests& requests, DiskStage stage, const Event& event,
                            const BlockFields& fields) {
  const BlockRequest request = stage == DiskStage::bio ? fields.bio(event) : fields.request(event);
  const auto* started = requests.end(request, event.time);
  if (started == nullptr) return;
  Time& latest_served = devices_[request.device].latest_served;
  latest_served = std::max(latest_served, started->at.time);
  hand_out(*started, stage, event, fields.error(event));
}

void DiskRequests::watch_tasks() {
  if (scheduler_ != nullptr) return;
  scheduler_ = &replay_.model<Scheduler>();
  replay_.on(Note::task_exit, [this](const Event& event) {
    constexpr size_t kMostExits = 4096;
    exits_[event.task->tid] = event.time;
    if (exits_.size() >= kMostExits) find_orphans();
  });
}

void DiskRequests::find_orphans() {
  for (Requests* requests : {&issued_, &bios_}) {
    for (const auto& start : requests->open()) {
      const auto exit = exits_.find(start.at.task.tid);
      if (exit != exits_.end() && exit->second >= start.at.time) orphans_.insert(start.at.time);
    }
  }
  exits_.clear();
}

std::vector<DiskRequests::OpenSpan> DiskRequests::open_spans() {
  find_orphans();
  std::map<Tid, Time> blocked_since;
  scheduler_->visit_open_spans([&](const TaskSpan& span) {
    if (span.state == TaskState::blocked && span.ends == Bound::edge)
      blocked_since[span.task.tid] = span.begin;
  });
  std::vector<OpenSpan> spans;
  const auto add = [&](const Requests::Start& start, DiskStage stage) {
    constexpr Duration kPollInterval = std::chrono::seconds(2);  // at which the recorder reads task states
    const auto task = blocked_since.find(start.at.task.tid);
    const bool is_awaited = task != blocked_since.end() && task->second - start.at.time < kPollInterval;
    const bool is_newest = devices_[start.tag.device].latest_served <= start.at.time;
    spans.push_back(
        {{start.tag, stage, start.at}, !orphans_.contains(start.at.time) && (is_awaited || is_newest)});
  };
  for (const auto& start : issued_.open()) add(start, DiskStage::device);
  for (const auto& start : bios_.open()) {
    if (devices_[start.tag.device].completes_bios) add(start, DiskStage::bio);
  }
  return spans;
}

}  // namespace kreel::analyzer
