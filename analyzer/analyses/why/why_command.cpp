// Says where the time of a thread, a process or a cgroup went, and who or what caused each part.
#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/why/why_report.h"
#include "analyzer/models/time/busy_threads.h"

namespace kreel::analyzer {
namespace {

class Why final : public Analysis {
 public:
  void start(Replay& replay) override {
    finder_ = &replay.model<CauseFinder>();
    require_waits(finder_->model());
  }

  // Each row says for itself whether it is an estimate.
  Accuracy accuracy_with_omissions() const override { return Accuracy::exact; }

  Report report(Replay& /*replay*/) override {
    finder_->model().refresh();
    reported_ = intersection(finder_->model().window(), {.begin = interval_begin_});
    return why_report(*finder_, reported_);
  }

  void next_interval() override { interval_begin_ = reported_.end; }

 private:
  const CauseFinder* finder_ = nullptr;
  Time interval_begin_{};
  TimeRange reported_;
};

}  // namespace

void add_why_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "why",
                 .summary = "Where a task's time went, and who or what caused each part",
                 .examples = "kreel why --from 14:05:09.1 --to 14:05:09.4 trace.kreel\n"
                             "kreel why --comm mysqld trace.kreel\n"
                             "kreel why --cgroup nginx.service trace.kreel",
                 .preset = "default",
                 .make = [] { return std::make_unique<Why>(); }});
}

}  // namespace kreel::analyzer
