// How long virtual CPUs stayed out of their guests, and why they left.
#include "analyzer/analyses/kvm/exit_reasons.h"
#include "analyzer/analyses/latency/latency_analysis.h"
#include "analyzer/models/pairing/pairing.h"
#include "analyzer/models/pairing/stage_type.h"
#include "analyzer/replay/glob_list.h"
#include "analyzer/replay/partial_recording.h"

namespace kreel::analyzer {
namespace {

class KvmExit final : public LatencyAnalysis {
 public:
  KvmExit()
      : LatencyAnalysis(
            {.title = "From exit to entry",
             .name_heading = "REASON",
             .subject_columns = {{"vm_pid", "VM", kKey}, {"vcpu_tid", "THREAD", kKey}, {"vcpu", "VCPU"}},
             .row_columns = {{"guest_kernel_percent", "GUEST-KERNEL%", kMeasure}},
             .outlier_columns = {{"guest_address", "GUEST ADDRESS", kKey}}}) {}

  void declare(Options& options) override {
    LatencyAnalysis::declare(options);
    options.flag("--per-vcpu", "Print a row for each virtual CPU and exit reason", per_vcpu_);
    options.flag("--no-idle", "Leave out the exits of an idle guest (HLT and WFx)", skips_idle_);
    options.value("--reason", "GLOB[,GLOB]", "Only exits with these reasons", wanted_.setter());
    options.value("--exit-filter", "FILTER", "Only exits that pass this filter, such as 'exit_reason != 12'",
                  store(filter_text_));
  }

 private:
  static constexpr uint64_t kUnknownVcpu = UINT64_MAX;

  struct Reason {
    std::string name;
    bool is_wanted = false;
    std::optional<SubjectId> subject;  // unless rows are per vCPU
  };
  struct Exit {
    uint32_t reason = 0;  // a position in reasons_
    bool is_wanted = false;
    uint64_t vcpu = kUnknownVcpu;
    uint64_t address = 0;
  };

  void subscribe(Replay& replay) override {
    exit_ = find_stage_type(replay.info(), "kvm:kvm_exit");
    entry_ = find_stage_type(replay.info(), "kvm:kvm_entry");
    if (exit_ == nullptr || entry_ == nullptr)
      throw MissingEvents(replay, "KVM exits and entries", "--preset kvm -a");
    names_ = ExitReasons::of(*exit_);
    if (!names_)
      throw Error("the KVM exits in this trace have unknown fields; kreel supports only x86 and arm64");
    filter_.emplace(filter_text_, *exit_);
    exits_.watch_gaps(replay, {exit_, entry_}, unpaired());
    replay.on(*exit_, [this, vcpu = exit_->find_integer("vcpu_id")](const Event& event) {
      on_exit(event, vcpu != nullptr ? event.record.integer(*vcpu) : kUnknownVcpu);
    });
    replay.on(*entry_, [this, vcpu = entry_->find_integer("vcpu_id")](const Event& event) {
      on_entry(event, vcpu != nullptr ? event.record.integer(*vcpu) : kUnknownVcpu);
    });
    replay.on(Note::task_exit,
              [this](const Event& event) { unpaired().starts += exits_.take(event.task->tid) != nullptr; });
  }

  uint32_t reason_of(const Record& record) {
    const auto [position, is_new] = positions_.try_emplace(names_->code(record), reasons_.size());
    if (is_new) {
      std::string name = names_->name(record);
      const bool is_wanted = wanted_.admits(name) && !(skips_idle_ && is_idle_exit(name));
      reasons_.push_back({std::move(name), is_wanted});
    }
    return position->second;
  }

  SubjectId subject_of(uint32_t position, const Task& task, uint64_t vcpu) {
    Reason& reason = reasons_[position];
    std::optional<SubjectId>& subject =
        per_vcpu_ ? vcpu_subjects_[{position, task.pid, task.tid, vcpu}] : reason.subject;
    if (subject) return *subject;
    const Value number = vcpu == kUnknownVcpu ? Value{} : Value{Identifier{static_cast<int64_t>(vcpu)}};
    subject = add_subject(
        {reason.name, per_vcpu_ ? std::vector<Value>{task.pid, task.tid, number} : std::vector<Value>(3)});
    return *subject;
  }

  void on_exit(const Event& event, uint64_t vcpu) {
    // Tasks outside the recorder's pid namespace have no usable tid, so they cannot be told apart.
    if (raw(event.task->tid) <= 0) return;
    const uint32_t reason = reason_of(event.record);
    const Field* address = names_->address();
    exits_.start(event.task->tid, moment_of(event),
                 {reason, reasons_[reason].is_wanted && filter_->matches(event), vcpu,
                  address != nullptr ? event.record.integer(*address) : 0});
  }

  void on_entry(const Event& event, uint64_t vcpu) {
    // One thread may run several virtual CPUs in turn.
    const auto* left = exits_.end(event.task->tid, event.time, [&](const auto& start) {
      const bool is_same_vcpu =
          start.tag.vcpu == vcpu || start.tag.vcpu == kUnknownVcpu || vcpu == kUnknownVcpu;
      return is_same_vcpu && start.at.task.birth == event.task->birth;
    });
    if (left == nullptr || !left->tag.is_wanted) return;
    const Exit& exit = left->tag;
    const Measurement measurement{
        .subject = subject_of(exit.reason, left->at.task, std::min(vcpu, exit.vcpu)),
        .start = left->at,
        .end = event.time,
        .end_cpu = event.cpu,
        .tag = exit.address};
    LatencyRow* row = measure(measurement);
    // In a 64-bit guest, the kernel uses the upper half of the address space.
    if (row != nullptr && exit.address >> 63 != 0)
      row->extra += static_cast<uint64_t>(measurement.duration().count());
  }

  std::vector<Value> row_cells(const LatencyRow& row) const override {
    if (names_->address() == nullptr || row.durations.sum() == 0) return {Value{}};
    return {100 * static_cast<double>(row.extra) / static_cast<double>(row.durations.sum())};
  }

  std::vector<Value> outlier_cells(const Measurement& measurement) const override {
    return {names_->address() != nullptr ? Value{Address{measurement.tag}} : Value{}};
  }

  bool sees_every_entry() const {
    return entry_->filter.empty() && !is_thinned(*entry_) && replay().info().sees_all_cpus(*entry_);
  }

  uint64_t visit_open() override {
    const auto open = exits_.open();
    for (const auto& [at, exit] : open) {
      if (exit.is_wanted && sees_every_entry())
        still_open(subject_of(exit.reason, at.task, exit.vcpu), at, nullptr, exit.address);
    }
    return open.size();
  }

  void conclude(Report& report) override {
    if (!sees_every_entry()) {
      report.warnings.emplace_back(
          WarningCode::partial_recording,
          "only some entries were recorded, so an exit may be paired with a later entry; record all CPUs "
          "that the virtual CPUs can run on, and filter or sample only exits");
    }
    warn_of_partial_recording(*exit_, report.warnings);
    if (reasons_.empty()) return;
    std::vector<std::string> names;
    for (const Reason& reason : reasons_) names.push_back(reason.name);
    wanted_.warn_of_unmatched("exit", names, report.warnings);
  }

  bool per_vcpu_ = false;
  bool skips_idle_ = false;
  GlobList wanted_;
  std::string filter_text_;

  const EventType* exit_ = nullptr;
  const EventType* entry_ = nullptr;
  std::optional<ExitReasons> names_;
  std::optional<Filter> filter_;
  Pairing<Tid, Exit> exits_;
  std::vector<Reason> reasons_;
  absl::flat_hash_map<uint64_t, uint32_t> positions_;  // by code
  absl::flat_hash_map<std::tuple<uint32_t, Pid, Tid, uint64_t>, std::optional<SubjectId>> vcpu_subjects_;
};

}  // namespace

void add_kvm_exit_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "kvm-exit",
                 .summary = "How long virtual CPUs stayed out of their guests, by reason",
                 .examples = "kreel kvm-exit trace.kreel\n"
                             "kreel kvm-exit --per-vcpu -i 1s trace.kreel\n"
                             "kreel kvm-exit --no-idle --than 1ms --heatmap exits.svg trace.kreel",
                 .preset = "kvm",
                 .make = [] { return std::make_unique<KvmExit>(); }});
}

}  // namespace kreel::analyzer
