#include "analyzer/analyses/diagnose/diagnoser.h"

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/diagnose/causes.h"
#include "analyzer/analyses/diagnose/diagnosis_of_files.h"
#include "analyzer/analyses/diagnose/memory_trends.h"
#include "analyzer/analyses/diagnose/trace_faults.h"
#include "analyzer/analyses/diagnose/waker_chains.h"
#include "analyzer/analyses/incidents/incident_finder.h"
#include "analyzer/replay/empty_selection.h"

namespace kreel::analyzer {

Diagnoser::Diagnoser(Replay& replay) : replay_(replay) {
  if (replay.trace().joined() != nullptr) {
    files_ = std::make_unique<DiagnosisOfFiles>(replay);
    return;
  }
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
  if (memory_ || events.switches_on_all_cpus) incidents_ = std::make_unique<IncidentFinder>(replay);
}

Diagnoser::~Diagnoser() = default;

Diagnosis Diagnoser::diagnosis() {
  if (files_) return files_->diagnosis(interval_begin_);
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
      {"counters", "Memory that keeps growing, and kills for lack of memory", memory_ != nullptr,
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
  add_incidents(diagnosis, findings);
  diagnosis.faults = rank_by_cause(std::move(findings));
  return diagnosis;
}

void Diagnoser::add_incidents(Diagnosis& diagnosis, std::vector<Fault>& findings) {
  Check& check = diagnosis.checks.emplace_back(
      Check{"why", "Stalls for CPUs, memory, storage, locks and the network, and their causes"});
  if (!incidents_) return check.notes.push_back("kreel-record --preset default -a");
  std::vector<Finding> found = incidents_->findings(interval_begin_);
  const TimeModel& model = incidents_->model();
  const auto is_selected = [&](const Account& account) { return model.is_selected(account); };
  if (found.empty() && !replay_.has_intervals()) {
    if (length_of(model.window()) == Duration::zero())
      check.lack = "the trace has nothing in the selected time";
    if (!replay_.selection().restricts_only_time() && std::ranges::none_of(model.accounts(), is_selected))
      check.lack = "no thread matches the selection";
    if (!check.lack.empty()) return;
  }
  check.ran = true;
  check.notes = incidents_->limits();
  std::erase_if(findings, [&](const Fault& fault) {
    return fault.cause.kind == FindingKind::cpu_wait && incidents_->is_batch_work(fault.cause.tid);
  });
  for (Finding& finding : found) findings.push_back({std::move(finding)});
}

// An incident is announced once, however long it lasts, and again only after a pause.
void Diagnoser::announce_incidents() {
  using namespace std::chrono_literals;
  constexpr Duration kLookedAt = 20s;
  const Time now = replay_.observed_end();
  if (!incidents_ || !listener_ || now < next_look_) return;
  next_look_ = now + 1s;
  std::vector<Fault> faults;
  for (Finding& finding : incidents_->findings(std::max(now - kLookedAt, Time{})))
    faults.push_back({std::move(finding)});
  std::erase_if(announced_, [&](const auto& entry) { return now - entry.second > 2 * kLookedAt; });
  for (const Fault& fault : rank_by_cause(std::move(faults))) {
    const Finding& cause = fault.cause;
    const auto [entry, is_new] = announced_.try_emplace({cause.kind, cause.resource}, cause.end);
    entry->second = std::max(entry->second, cause.end);
    if (is_new) listener_({Alert::Kind::warning, cause.start, cause.end, cause.summary});
  }
}

void Diagnoser::on_alert(const std::function<void(const Alert&)>& listener) {
  listener_ = listener;
  for (const Member& member : members_) member.analysis->on_alert(listener);
}

void Diagnoser::look_for_alerts() {
  for (const Member& member : members_) {
    if (member.check.ran) member.analysis->look_for_alerts(replay_);
  }
  announce_incidents();
}

void Diagnoser::next_interval() {
  for (const Member& member : members_) {
    if (member.check.ran) member.analysis->next_interval();
  }
  if (memory_) memory_->clear();
  interval_begin_ = replay_.observed_end();
}

}  // namespace kreel::analyzer
