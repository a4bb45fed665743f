// How long system calls took, and how they failed.
#include "analyzer/analyses/latency/latency_analysis.h"
#include "analyzer/models/syscalls/system_calls.h"

namespace kreel::analyzer {
namespace {

class SyscallLatency final : public LatencyAnalysis {
 public:
  SyscallLatency()
      : LatencyAnalysis({.title = "Time in system calls", .name_heading = "SYSCALL", .has_errors = true}) {}

 private:
  void subscribe(Replay& replay) override {
    calls_ = &replay.model<SystemCalls>();
    calls_->on_call([this](CallId id, const Moment& start, const Event& exit, int64_t error) {
      LatencyRow* row = measure(subject_of(id), start, exit);
      if (row != nullptr && error != 0) row->add_error(error);
    });
    take_unpaired_from(calls_->unpaired());
    if (lists_outliers()) calls_->keep_stacks();
  }

  // The subjects are numbered as the calls are.
  SubjectId subject_of(CallId id) {
    for (; subjects_ <= raw(id); ++subjects_) {
      const std::string& name = calls_->name_of(CallId{subjects_});
      add_subject({.name = name, .is_idle = is_idle_call(name)});
    }
    return SubjectId{raw(id)};
  }

  uint64_t visit_open() override {
    return calls_->visit_open([this](CallId id, const Moment& start) { still_open(subject_of(id), start); });
  }

  void conclude(Report& report) override {
    std::ranges::move(calls_->warnings(), std::back_inserter(report.warnings));
  }

  SystemCalls* calls_ = nullptr;
  uint32_t subjects_ = 0;
};

}  // namespace

void add_latency_syscalls_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "latency syscalls",
                 .summary = "How long system calls took, and how they failed",
                 .examples = "kreel latency syscalls trace.kreel\n"
                             "kreel latency syscalls --by task --than 100ms trace.kreel",
                 .preset = "syscalls",
                 .make = [] { return std::make_unique<SyscallLatency>(); }});
}

}  // namespace kreel::analyzer
