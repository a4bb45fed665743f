// How long block requests waited in the kernel's queue, and how long the device took.
#include <fmt/core.h>

#include <map>

#include "analyzer/analyses/latency/disk_health.h"
#include "analyzer/analyses/latency/latency_analysis.h"
#include "analyzer/models/disks/disk_requests.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

class BlockLatency final : public LatencyAnalysis {
 public:
  BlockLatency()
      : LatencyAnalysis({.title = "Time in the device",
                         .name_heading = "DEVICE AND STAGE",
                         .subject_columns = {{"device", "", kKey},
                                             {"device_number", ""},
                                             {"operation", "", kKey},
                                             {"stage", "", kKey}},
                         .has_errors = true}) {}

  void next_interval() override {
    LatencyAnalysis::next_interval();
    for (auto& [number, device] : devices_) device.health = {};
  }

 private:
  struct Device {
    std::array<std::array<std::optional<SubjectId>, 5>, kDiskStages> subjects;  // by stage, then operation
    DiskHealth health;
  };

  void subscribe(Replay& replay) override {
    requests_ = &replay.model<DiskRequests>();
    requests_->on_span([this](const DiskSpan& span) { add(span); });
    take_unpaired_from(requests_->unpaired());
    if (!lists_outliers()) return;
    requests_->keep_stacks();
    requests_->watch_tasks();
  }

  SubjectId subject_of(const DiskSpan& span) {
    const BlockRequest& request = span.request;
    std::optional<SubjectId>& subject =
        devices_[request.device].subjects[raw(span.stage)][raw(request.operation)];
    if (!subject) {
      const std::string device = requests_->device_name(request.device);
      const std::string_view operation = to_string(request.operation), stage = to_string(span.stage);
      subject = add_subject({fmt::format("{} {}, {}", device, operation, stage),
                             {device, device_number(request.device), operation, stage},
                             span.stage != DiskStage::queue});
    }
    return *subject;
  }

  void add(const DiskSpan& span) {
    LatencyRow* row = measure({subject_of(span), span.start, span.end, span.end_cpu, span.end_stack});
    if (row == nullptr || span.stage == DiskStage::queue) return;
    if (span.error != 0) row->add_error(span.error);
    if (span.request.operation <= BlockOperation::write)
      devices_[span.request.device].health.add(span.start.time, span.end);
  }

  uint64_t visit_open() override {
    if (requests_->is_partial() || !lists_outliers()) return requests_->open_count();
    unconfirmed_ = 0;
    for (const auto& [span, is_ongoing] : requests_->open_spans()) {
      if (is_ongoing) still_open(subject_of(span), span.start);
      if (!is_ongoing && is_outlier(elapsed(span.start.time, replay().observed_end()))) ++unconfirmed_;
    }
    return requests_->open_count();
  }

  void conclude(Report& report) override {
    if (requests_->is_partial()) {
      report.warnings.push_back({WarningCode::partial_recording,
                                 "requests were recorded for only some tasks or CPUs, but can complete on "
                                 "any; '--preset block' records all"});
      return;
    }
    if (unconfirmed_ > 0) {
      report.warnings.push_back(
          {WarningCode::left_out,
           "not listed: " +
               (replay().has_intervals() ? "some requests" : format_count(unconfirmed_, "request")) +
               " with no completion event and no sign of still being in flight"});
    }
    for (const auto& [number, device] : devices_) {
      if (auto finding = device.health.finding(requests_->device_name(number)))
        report.findings.push_back(std::move(*finding));
    }
  }

  DiskRequests* requests_ = nullptr;
  std::map<uint32_t, Device> devices_;
  uint64_t unconfirmed_ = 0;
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

}  // namespace kreel::analyzer
