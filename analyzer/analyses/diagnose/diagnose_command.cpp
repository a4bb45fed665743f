// Runs all checks at once, for a user who does not yet know what to look for.
#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/diagnose/diagnoser.h"
#include "analyzer/analyses/diagnose/diagnosis_prose.h"
#include "analyzer/results/calendar.h"
#include "analyzer/results/value.h"

namespace kreel::analyzer {
namespace {

Table waker_table(const std::vector<WakeLink>& links) {
  Table table{.columns = {{"summary"},
                          {"tid", "", kKey},
                          {"comm", "", kKey},
                          {"state", "", kKey},
                          {"duration_ns", "", kMeasure},
                          {"stack"},
                          {"woken_ns"},
                          {"waker_kind"},
                          {"waker_tid"},
                          {"waker_comm"},
                          {"waker_stack"}}};
  for (const WakeLink& link : links) {
    const bool is_task = link.source == WakeSource::task;
    table.rows.push_back({describe(link), link.sleeper.tid, link.sleeper.comm.view(), to_string(link.state),
                          link.slept, link.sleeper_stack, link.woken,
                          is_task                              ? "task"
                          : link.source == WakeSource::softirq ? "softirq"
                                                               : "interrupt",
                          link.waker.tid, is_task ? Value{link.waker.comm.view()} : Value{},
                          link.waker_stack});
  }
  return table;
}

Table effect_table(const std::vector<Finding>& effects) {
  Table table{.columns = {{"kind", "", kKey}, {"summary"}, {"start_ns", "", kKey}, {"end_ns"}}};
  for (const Finding& effect : effects)
    table.rows.push_back({to_string(effect.kind), effect.summary, effect.start, effect.end});
  return table;
}

Table finding_table(const std::vector<Fault>& faults, const Replay& replay) {
  Table table{.key = "findings",
              .title = "Findings",
              .columns = {{"kind", "KIND", kKey},
                          {"severity", "SEVERITY"},
                          {"summary", "SUMMARY"},
                          {"start_ns", "FROM", kKey},
                          {"end_ns", "TO"},
                          {"start_time"},
                          {"end_time"},
                          {"cpu", "", kKey},
                          {"tid", "", kKey},
                          {"evidence"},
                          {"advice"},
                          {"repeats", "", kMeasure},
                          {"wakers"},
                          {"effects"},
                          {"command"},
                          {"record_command"},
                          {"stack"},
                          {.key = "file", .is_sparse = true}},
              .is_ranked = true};
  for (const Fault& fault : faults) {
    const Finding& cause = fault.cause;
    table.rows.push_back({to_string(cause.kind), to_string(cause.severity), cause.summary, cause.start,
                          cause.end, text_or_null(format_iso_time(replay.info().wall_clock, cause.start)),
                          text_or_null(format_iso_time(replay.info().wall_clock, cause.end)), cause.cpu,
                          cause.tid, cause.evidence, text_or_null(cause.advice), fault.repeats.size(),
                          waker_table(fault.wakers), effect_table(fault.effects),
                          text_or_null(command_for_more(fault, replay)),
                          text_or_null(command_to_record(fault)), cause.stack, text_or_null(fault.file)});
  }
  return table;
}

class Diagnose final : public Analysis {
 public:
  void declare(Options& options) override {
    options.flag("--markdown", "Print Markdown, ready to paste into a ticket", markdown_);
    options.value("--fail-on", "SEVERITY",
                  "Exit with 4 if a finding is at least this severe: notice, warning or critical",
                  store(fail_on_, parse_severity));
  }

  void start(Replay& replay) override {
    diagnoser_.emplace(replay);
    if (has_listener()) diagnoser_->on_alert([this](const Alert& alert) { announce(alert); });
  }

  bool announces() const override { return true; }
  void look_for_alerts(Replay& /*replay*/) override { diagnoser_->look_for_alerts(); }

  Report report(Replay& replay) override {
    const Diagnosis diagnosis = diagnoser_->diagnosis();
    Table checked{
        .key = "checked", .title = "Checked", .columns = {{"name", "CHECK", kKey}, {"limits", "LIMITS"}}};
    Table unchecked{
        .key = "not_checked",
        .title = "Not checked",
        .columns = {{"name", "CHECK", kKey}, {"record_command", "RECORD WITH"}, {"reason", "REASON"}}};
    for (const Check& check : diagnosis.checks) {
      check.ran
          ? checked.rows.push_back({check.name, check.notes})
          : unchecked.rows.push_back({check.name, check.lack.empty() ? Value{check.notes.at(0)} : Value{},
                                      check.lack.empty() ? "its events were not recorded" : check.lack});
    }
    Report report{
        .facts = {{"host", "", text_or_null(replay.info().host)}},
        .tables = {finding_table(diagnosis.faults, replay), std::move(checked), std::move(unchecked)}};
    report.prose = to_prose(diagnosis, replay, ProseStyle::terminal);
    for (const Fault& fault : diagnosis.faults) report.findings.push_back(fault.cause);
    for (const Finding& finding : report.findings) has_failed_ |= fail_on_ && finding.severity >= *fail_on_;
    if (markdown_) report.attachments.push_back({"-", to_prose(diagnosis, replay, ProseStyle::markdown)});
    return report;
  }

  int exit_status() const override { return has_failed_ ? 4 : 0; }
  void next_interval() override { diagnoser_->next_interval(); }

 private:
  bool markdown_ = false;
  std::optional<Severity> fail_on_;
  bool has_failed_ = false;
  std::optional<Diagnoser> diagnoser_;
};

}  // namespace

void add_diagnose_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "diagnose",
                 .summary = "Run all checks and list the problems",
                 .examples = "kreel diagnose trace.kreel\n"
                             "kreel diagnose --markdown trace.kreel\n"
                             "kreel diagnose --fail-on warning --cgroup nginx.service trace.kreel",
                 .preset = "default",
                 .make = [] { return std::make_unique<Diagnose>(); }});
}

}  // namespace kreel::analyzer
