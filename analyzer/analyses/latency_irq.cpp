// How long interrupt handlers, softirqs and tasklets ran.
#include <fmt/core.h>

#include "analyzer/latency/latency_analysis.h"
#include "analyzer/latency/pairing.h"
#include "analyzer/latency/stage_type.h"
#include "analyzer/print/field_label.h"
#include "analyzer/replay/bare_metal.h"
#include "analyzer/symbols/kernel_symbol.h"
#include "format/base/units.h"

namespace kreel {
namespace {

using namespace std::chrono_literals;

// Far above what any handler needs, and above most pauses that a busy host deals a virtual CPU.
constexpr Duration kTooLong = 200ms;

class IrqLatency final : public LatencyAnalysis {
 public:
  IrqLatency()
      : LatencyAnalysis({.title = "Time in handlers",
                         .name_heading = "HANDLER",
                         .subject_columns = {{"kind", "KIND"}, {"number", "NUMBER"}}}) {}

  void next_interval() override {
    LatencyAnalysis::next_interval();
    slow_.clear();
  }

 private:
  // A pair of events. On one CPU, no handler interrupts another of the same source.
  struct Source {
    std::string kind;
    const Field* entry_id;  // which handler
    const Field* exit_id;
    std::function<std::string(const Event&)> name;
    const Field* text = nullptr;  // tells apart the handlers that share an id
    bool is_nested = false;       // its time is also some other source's
  };
  struct Entered {
    uint64_t id = 0;
    SubjectId subject{};
  };

  void subscribe(Replay& replay) override {
    const TraceInfo& info = replay.info();
    for (const StagePair& pair : find_stage_pairs(info, "irq:*_entry", "irq:*_exit")) {
      if (pair.part == "irq_handler") add_hard(pair);
      if (pair.part == "softirq") add_soft(pair);
      if (pair.part.starts_with("tasklet")) add_tasklet(pair);
    }
    for (const StagePair& pair : find_stage_pairs(info, "irq_vectors:*_entry", "irq_vectors:*_exit"))
      add(pair, "vector", {.kind = "vector", .name = [name = pair.part](const Event&) { return name; }});
    if (types_.empty()) throw MissingEvents(replay, "interrupt events", "--preset irq -a");
    running_.watch_gaps(replay, types_, unpaired());
  }

  void add_hard(const StagePair& pair) {
    const Field* text = pair.entry->find_text("name");
    const auto name = [text](const Event& event) {
      return std::string(text != nullptr ? event.record.text(*text) : "irq");
    };
    add(pair, "irq", {.kind = "irq", .name = name, .text = text});
  }

  void add_soft(const StagePair& pair) {
    const auto name = [label = FieldLabel(*pair.entry, "vec")](const Event& event) {
      return label.exists() ? label.of(event.record) : "softirq";
    };
    add(pair, "vec", {.kind = "softirq", .name = name});
  }

  void add_tasklet(const StagePair& pair) {
    const auto name = [function = pair.entry->find_integer("func")](const Event& event) {
      const uint64_t address = event.record.integer(*function);
      const Symbol* symbol = kernel_symbol(*event.symbols, address);
      return symbol != nullptr ? symbol->name : fmt::format("{:#x}", address);
    };
    add(pair, "func", {.kind = "tasklet", .name = name, .is_nested = true});
  }

  void add(const StagePair& pair, std::string_view id_field, Source source) {
    source.entry_id = pair.entry->find_integer(id_field);
    source.exit_id = pair.exit->find_integer(id_field);
    if (source.entry_id == nullptr || source.exit_id == nullptr) return;
    types_.insert(types_.end(), {pair.entry->id, pair.exit->id});
    const auto index = static_cast<uint32_t>(sources_.size());
    sources_.push_back(std::move(source));
    replay().on(*pair.entry, [this, index](const Event& event) { on_entry(index, event); });
    replay().on(*pair.exit, [this, index](const Event& event) { on_exit(index, event); });
  }

  void on_entry(uint32_t index, const Event& event) {
    const Source& source = sources_[index];
    const uint64_t id = event.record.integer(*source.entry_id);
    const size_t text =
        source.text != nullptr ? std::hash<std::string_view>{}(event.record.text(*source.text)) : 0;
    const auto [subject, is_new] = subjects_.try_emplace({index, id, text});
    if (is_new) {
      const Value number = source.is_nested ? Value() : Identifier{static_cast<int64_t>(id)};
      subject->second = add_subject({source.name(event), {source.kind, number}, !source.is_nested});
    }
    running_.start({index, event.cpu}, moment_of(event), {id, subject->second});
  }

  void on_exit(uint32_t index, const Event& event) {
    const uint64_t id = event.record.integer(*sources_[index].exit_id);
    const auto* entered =
        running_.end({index, event.cpu}, event.time, [&](const auto& start) { return start.tag.id == id; });
    if (entered == nullptr || measure(entered->tag.subject, entered->at, event) == nullptr) return;
    const Duration duration = event.time - entered->at.time;
    if (duration < kTooLong) return;
    // A tasklet is a hair shorter than the softirq that runs it, and says more.
    slow_.offer(sources_[index].is_nested ? duration + duration / 10 : duration, [&] {
      return Finding{
          .kind = "slow-interrupt",
          .weight = std::chrono::duration<double>(duration).count(),
          .summary = fmt::format(
              "The {} {} ran for {} on CPU {}{}", sources_[index].kind, name_of(entered->tag.subject),
              format_duration(duration), raw(event.cpu),
              is_bare_metal(replay().info()) ? "" : ", unless a host had paused that virtual CPU"),
          .start = entered->at.time,
          .end = event.time,
          .cpu = event.cpu,
          .command = {"latency", "irq", "--than", fmt::format("{}ms", kTooLong / 1ms), "--detail"}};
    });
  }

  uint64_t visit_open() override {
    const auto open = running_.open();
    for (const auto& start : open) still_open(start.tag.subject, start.at);
    return open.size();
  }

  void conclude(Report& report) override {
    for (const auto& slow : slow_.sorted()) report.findings.push_back(slow.item);
  }

  std::vector<Source> sources_;
  std::vector<TypeId> types_;
  absl::flat_hash_map<std::tuple<uint32_t, uint64_t, size_t>, SubjectId> subjects_;
  Pairing<std::pair<uint32_t, Cpu>, Entered> running_;
  Longest<Finding> slow_{1};
};

}  // namespace

void add_latency_irq_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "latency irq",
                 .summary = "How long interrupt handlers, softirqs and tasklets ran",
                 .examples = "kreel latency irq trace.kreel\n"
                             "kreel latency irq --by cpu --than 1ms trace.kreel",
                 .preset = "irq",
                 .diagnoses = true,
                 .make = [] { return std::make_unique<IrqLatency>(); }});
}

}  // namespace kreel
