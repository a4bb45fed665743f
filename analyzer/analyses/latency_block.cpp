// How long block requests waited in the kernel's queue, and how long the device took.
#include <fmt/core.h>

#include <map>
#include <set>

#include "analyzer/latency/block_request.h"
#include "analyzer/latency/disk_health.h"
#include "analyzer/latency/latency_analysis.h"
#include "analyzer/latency/pairing.h"
#include "analyzer/latency/stage_type.h"
#include "analyzer/sched/scheduler.h"
#include "format/base/units.h"

namespace kreel {
namespace {

// `bio` is the whole time in a driver that takes no requests, such as device mapper's.
enum class Stage : uint8_t { queue, device, bio };
constexpr std::array<std::string_view, 3> kStageNames{"queue", "device", "bio"};

class BlockLatency final : public LatencyAnalysis {
 public:
  BlockLatency()
      : LatencyAnalysis(
            {.title = "Time in the device",
             .name_heading = "DEVICE AND STAGE",
             .subject_columns = {{"device", ""}, {"device_number", ""}, {"operation", ""}, {"stage", ""}},
             .has_errors = true}) {}

  void next_interval() override {
    LatencyAnalysis::next_interval();
    for (auto& [number, device] : devices_) device.health = {};
  }

 private:
  struct Device {
    std::string name;
    bool takes_requests = false;
    bool completes_bios = false;
    std::array<std::array<std::optional<SubjectId>, 5>, kStageNames.size()> subjects;
    Time latest_served{};  // the start of the newest request that has completed
    DiskHealth health;
  };
  using Requests = Pairing<BlockRequest, BlockRequest>;
  using Handler = void (BlockLatency::*)(const Event&, const BlockFields&);

  static const EventType* find(const TraceInfo& info, std::string_view name) {
    return find_stage_type(info, "block:block_" + std::string(name), {"dev", "sector", "nr_sector"});
  }

  void subscribe(Replay& replay) override {
    const auto has = [&](std::string_view name) { return find(replay.info(), name) != nullptr; };
    if (!(has("rq_issue") && has("rq_complete")) && !(has("bio_queue") && has("bio_complete")))
      throw MissingEvents(replay, "block requests", "--preset block -a");
    on("rq_insert", &BlockLatency::on_insert);
    on("rq_merge", &BlockLatency::on_merge);
    on("bio_frontmerge", &BlockLatency::on_front_merge);
    on("rq_issue", &BlockLatency::on_issue);
    on("rq_requeue", &BlockLatency::on_requeue);
    on("rq_complete", &BlockLatency::on_complete);
    if (has("bio_complete")) on("bio_queue", &BlockLatency::on_bio_queue);
    on("bio_complete", &BlockLatency::on_bio_complete);
    for (Requests* requests : {&queued_, &issued_, &bios_}) requests->watch_gaps(replay, types_, unpaired());
    if (!lists_outliers()) return;
    scheduler();
    replay.on(Note::task_exit, [this](const Event& event) {
      constexpr size_t kMostExits = 4096;
      exits_[event.task->tid] = event.time;
      if (exits_.size() >= kMostExits) find_orphans();
    });
  }

  void find_orphans() {
    for (Requests* requests : {&issued_, &bios_}) {
      for (const auto& start : requests->open()) {
        const auto exit = exits_.find(start.at.task.tid);
        if (exit != exits_.end() && exit->second >= start.at.time) orphans_.insert(start.at.time);
      }
    }
    exits_.clear();
  }

  void on(std::string_view name, Handler handler) {
    const EventType* type = find(replay().info(), name);
    if (type == nullptr) return;
    types_.push_back(type->id);
    is_partial_ |= !replay().info().sees_all_tasks(*type) || !replay().info().sees_all_cpus(*type);
    replay().on(*type, [this, handler, fields = BlockFields(*type)](const Event& event) {
      (this->*handler)(event, fields);
    });
  }

  Device& device_of(const BlockRequest& request) {
    const auto [entry, is_new] = devices_.try_emplace(request.device);
    if (is_new) {
      const std::string number = device_number(request.device);
      entry->second.name = replay().info().settings.get("block.device." + number).value_or(number);
    }
    return entry->second;
  }

  SubjectId subject_of(const BlockRequest& request, Stage stage) {
    Device& device = device_of(request);
    std::optional<SubjectId>& subject = device.subjects[raw(stage)][raw(request.operation)];
    if (!subject) {
      const std::string_view operation = to_string(request.operation), stage_name = kStageNames[raw(stage)];
      subject = add_subject({fmt::format("{} {}, {}", device.name, operation, stage_name),
                             {device.name, device_number(request.device), operation, stage_name},
                             stage != Stage::queue});
    }
    return *subject;
  }

  // The kernel reports no completion for a bio that became a request.
  void note_requests(const BlockRequest& request) {
    if (std::exchange(device_of(request).takes_requests, true)) return;
    bios_.drop_if([&](const BlockRequest& bio, const auto&) { return bio.device == request.device; });
  }

  // A write without data only asks for a flush, which is a request of its own.
  static bool is_empty_write(const Event& event, const BlockFields& fields) {
    return fields.sectors(event) == 0 && fields.request(event).operation == BlockOperation::write;
  }

  void on_insert(const Event& event, const BlockFields& fields) {
    const BlockRequest request = fields.request(event);
    note_requests(request);
    if (!is_empty_write(event, fields)) queued_.start(request, moment_of(event), request);
  }

  void on_merge(const Event& event, const BlockFields& fields) { queued_.take(fields.request(event)); }

  // A queued request grows at its front, and so gets another first sector.
  void on_front_merge(const Event& event, const BlockFields& fields) {
    const BlockRequest grown = fields.request(event);
    BlockRequest before = grown;
    before.sector += fields.sectors(event);
    if (const auto* queued = queued_.take(before)) queued_.start(grown, Moment(queued->at), grown);
  }

  void on_issue(const Event& event, const BlockFields& fields) {
    const BlockRequest request = fields.request(event);
    note_requests(request);
    Moment issue = moment_of(event);
    // Many requests go straight to the device. One that was queued is issued by whoever comes along.
    if (const auto* queued = queued_.take(request)) {
      measure(subject_of(request, Stage::queue), queued->at, event);
      issue.task = queued->at.task;
      issue.stack = queued->at.stack;
    }
    if (!is_empty_write(event, fields)) issued_.start(request, issue, request);
  }

  void on_requeue(const Event& event, const BlockFields& fields) { issued_.take(fields.request(event)); }

  void on_complete(const Event& event, const BlockFields& fields) {
    if (!is_empty_write(event, fields)) complete(issued_, Stage::device, event, fields);
  }

  void on_bio_queue(const Event& event, const BlockFields& fields) {
    const BlockRequest bio = fields.bio(event);
    if (!device_of(bio).takes_requests) bios_.start(bio, moment_of(event), bio);
  }

  void on_bio_complete(const Event& event, const BlockFields& fields) {
    Device& device = device_of(fields.request(event));
    device.completes_bios = true;
    if (!device.takes_requests) complete(bios_, Stage::bio, event, fields);
  }

  void complete(Requests& requests, Stage stage, const Event& event, const BlockFields& fields) {
    const BlockRequest request = stage == Stage::bio ? fields.bio(event) : fields.request(event);
    const auto* started = requests.end(request, event.time);
    if (started != nullptr)
      device_of(request).latest_served = std::max(device_of(request).latest_served, started->at.time);
    LatencyRow* row = started != nullptr ? measure(subject_of(request, stage), started->at, event) : nullptr;
    if (row == nullptr) return;
    if (const int64_t error = fields.error(event); error != 0) row->add_error(error);
    if (request.operation <= BlockOperation::write)
      device_of(request).health.add(started->at.time, event.time);
  }

  // A completion can be missing from a trace. So something must speak for the request: its task has been
  // blocked ever since, or the task lives and the device has served nothing newer.
  bool is_ongoing(const Requests::Start& start, const std::map<Tid, Time>& blocked) {
    constexpr Duration kBetweenLooks = std::chrono::seconds(2);  // at the states of tasks
    if (orphans_.contains(start.at.time)) return false;
    const auto task = blocked.find(start.at.task.tid);
    return (task != blocked.end() && task->second - start.at.time < kBetweenLooks) ||
           device_of(start.tag).latest_served <= start.at.time;
  }

  uint64_t visit_open() override {
    const auto issued = issued_.open(), bios = bios_.open();
    const uint64_t open = queued_.open().size() + issued.size() + bios.size();
    if (is_partial_) return open;
    if (!lists_outliers()) return open;
    find_orphans();
    unsupported_ = 0;
    std::map<Tid, Time> blocked;
    scheduler().visit_open_spans([&](const TaskSpan& span) {
      if (span.state == TaskState::blocked && span.ends == Bound::edge) blocked[span.task.tid] = span.begin;
    });
    const auto visit = [&](const Requests::Start& start, Stage stage) {
      if (is_ongoing(start, blocked)) return still_open(subject_of(start.tag, stage), start.at);
      if (is_outlier(elapsed(start.at.time, replay().observed_end()))) ++unsupported_;
    };
    // A queued request may have been merged unseen, so it is not said to be waiting.
    for (const auto& start : issued) visit(start, Stage::device);
    for (const auto& start : bios) {
      if (device_of(start.tag).completes_bios) visit(start, Stage::bio);
    }
    return open;
  }

  void conclude(Report& report) override {
    if (is_partial_) {
      report.warnings.emplace_back(
          "requests complete in any task and on any CPU, and only some were recorded; '--preset block' "
          "records all");
      return;
    }
    if (unsupported_ > 0) {
      report.warnings.push_back(
          "not listed: " +
          (replay().has_intervals() ? "some requests" : format_count(unsupported_, "request")) +
          " without a completion, as nothing shows that they are still going on");
    }
    for (const auto& [number, device] : devices_) {
      if (auto finding = device.health.finding(device.name)) report.findings.push_back(std::move(*finding));
    }
  }

  std::vector<TypeId> types_;
  bool is_partial_ = false;
  std::map<uint32_t, Device> devices_;
  Requests queued_, issued_, bios_;
  uint64_t unsupported_ = 0;
  std::map<Tid, Time> exits_;  // since orphans were last looked for
  std::set<Time> orphans_;     // the starts of requests that were open when their task exited
};

}  // namespace

void add_latency_block_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "latency block",
                 .summary = "How long disk requests took, in the queue and in the device",
                 .examples = "kreel latency block trace.kreel\n"
                             "kreel latency block --than 50ms --heatmap disk.svg trace.kreel",
                 .preset = "block",
                 .diagnoses = true,
                 .make = [] { return std::make_unique<BlockLatency>(); }});
}

}  // namespace kreel
