#include "analyzer/analyses/diagnose/diagnoser.h"

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/diagnose/causes.h"
#include "analyzer/analyses/diagnose/memory_trends.h"
#include "analyzer/analyses/diagnose/trace_faults.h"
#include "analyzer/analyses/diagnose/waker_chains.h"
#include "analyzer/replay/empty_selection.h"

namespace kreel::analyzer {

Diagnoser::Diagnoser(Replay& replay) : replay_(replay) {
  for (const AnalysisEntry& entry : all_analyses()) {
    if (!entry.diagnoses) continue;
    // Keep an analysis even if start() fails, because it may already have subscribed.
    Member& member = members_.emplace_back(Member{{entry.name, entry.summary}, entry.make()});
    // If tasks or CPUs are selected, the analysis needs its tables to tell whether anything matched.
    if (replay.selection().restricts_only_time()) member.analysis->want_only_findings();
    try {
      const size_t first = replay.subscriptions().size();
      member.analysis->start(replay);
      member.evidence = std::make_unique<CheckInput>(replay, first);
      member.check.ran = true;
    } catch (const MissingEvents& missing) {
      member.check.notes = {missing.command()};
    } catch (const Error& error) {
      member.check.lack = error.what();
    }
  }
  if (counter_interval(replay.info())) memory_ = std::make_unique<MemoryTrends>(replay);
  const SchedEvents events(replay.info());
  if (events.switches != nullptr && events.wakeups != nullptr)
    chains_ = std::make_unique<WakerChains>(replay);
}

Diagnoser::~Diagnoser() = default;

Diagnosis Diagnoser::diagnosis() {
  Diagnosis diagnosis;
  std::vector<Fault> findings = trace_faults(replay_);
  std::erase_if(findings, [&](const Fault& fault) { return fault.cause.end < interval_begin_; });
  for (const Member& member : members_) {
    Check& check = diagnosis.checks.emplace_back(member.check);
    if (!check.ran) continue;
    Report report = member.analysis->report(replay_);
    if (const auto preset = member.evidence->unused_burst()) {
      check = {check.name, check.what, false, {"kreel-record --preset " + std::string(*preset) + " -a"}};
      continue;
    }
    if (const auto lack = report.findings.empty() ? member.evidence->lack() : std::nullopt) {
      check = {check.name, check.what, false, {}, *lack};
      continue;
    }
    check.notes = texts_of(report.warnings);
    std::ranges::move(member.evidence->omissions(), std::back_inserter(check.notes));
    for (Finding& finding : report.findings) {
      Fault& fault = findings.emplace_back(Fault{std::move(finding)});
      if (chains_) fault.wakers = chains_->find(fault.cause.tid, fault.cause.end);
    }
  }
  diagnosis.checks.push_back(
      {"counters", "Slab caches that keep growing, and kills for lack of memory", memory_ != nullptr,
       memory_ ? memory_->limits() : std::vector<std::string>{"kreel-record --preset counters"}});
  if (memory_) {
    std::vector<Fault> faults = memory_->faults();
    Check& check = diagnosis.checks.back();
    // A check that found something counts as having run, whatever the selection.
    if (!replay_.selection().restricts_only_time() && faults.empty())
      check = {check.name,
               check.what,
               false,
               {},
               "counters describe the whole machine, so they cannot match --pid, --comm, --cgroup or --cpu"};
    std::ranges::move(faults, std::back_inserter(findings));
    if (memory_->empty() && !replay_.has_intervals())
      check = {check.name, check.what, false, {}, "the selected time has no sample of the counters"};
  }
  diagnosis.faults = rank_by_cause(std::move(findings));
  return diagnosis;
}

void Diagnoser::on_alert(const std::function<void(const Alert&)>& listener) {
  for (const Member& member : members_) member.analysis->on_alert(listener);
}

void Diagnoser::look_for_alerts() {
  for (const Member& member : members_) {
    if (member.check.ran) member.analysis->look_for_alerts(replay_);
  }
}

void Diagnoser::next_interval() {
  for (const Member& member : members_) {
    if (member.check.ran) member.analysis->next_interval();
  }
  if (memory_) memory_->clear();
  interval_begin_ = replay_.observed_end();
}

}  // namespace kreel::analyzer
