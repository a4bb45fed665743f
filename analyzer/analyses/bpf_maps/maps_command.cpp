// The BPF maps that `kreel-record --bpf` stores.
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/analyses/bpf_maps/map_tables.h"
#include "analyzer/analyses/common/analysis.h"
#include "analyzer/models/bpf_maps/bpf_maps.h"
#include "analyzer/models/bpf_maps/map_arithmetic.h"
#include "analyzer/render/text_report.h"
#include "analyzer/replay/glob_list.h"
#include "analyzer/replay/history.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

class Maps final : public Analysis {
 public:
  void declare(Options& options) override {
    options.value("-n,--name", "GLOB[,GLOB]", "Only these maps and variables", names_.setter());
    options.value("--log2", "GLOB[,GLOB]", "Draw these as histograms in which slot N starts at 2^N",
                  log2_.setter());
    options.value("--linear", "GLOB[,GLOB]",
                  "Draw these as histograms in which slot N starts at N times --step", linear_.setter());
    options.value("--step", "N", "The width of a slot for --linear (default: 1)",
                  [this](std::string_view text) {
                    step_ = parse_count(text);
                    if (step_ == 0U) throw UsageError("it must be 1 or more");
                  });
    options.flag("--raw", "Show maps named *_log2 and *_linear as entries, not as histograms", is_raw_);
    options.flag("--per-cpu", "Show each CPU of a per-CPU map, instead of their sum", is_per_cpu_);
    options.flag("--delta", "Show how numbers changed in the selected time, or in each interval", is_delta_);
  }

  void start(Replay& replay) override {
    const bool has_maps = on_map_reading(replay, [this, range = replay.selection().range](auto reading) {
      if (reading.time >= range.end) return;
      if (is_delta_ && (reading.time <= range.begin || !earlier_.by_name().contains(reading.note.name)))
        earlier_.keep(reading);
      has_overflowed_ |= !latest_.keep(std::move(reading));
    });
    if (!has_maps) throw MissingEvents(replay, "BPF maps", "--bpf PROG.o");
  }

  Report report(Replay& replay) override {
    Report report;
    MapTables tables;
    for (const auto& [name, reading] : latest_.by_name()) {
      if (!names_.admits(name)) continue;
      try {
        add_map(name, replay.origin(), tables, report.warnings);
      } catch (const FormatError& error) {
        report.warnings.push_back(
            {WarningCode::left_out,
             fmt::format("the reading of {} is malformed, and is left out: {}", name, error.what())});
      }
    }
    report.tables = tables.take();
    add_warnings(replay, report.warnings);
    return report;
  }

  void next_interval() override {
    if (is_delta_) earlier_ = latest_;
  }

 private:
  std::optional<SlotScale> scale_of(std::string_view name) const {
    const SlotScale linear{SlotScale::Kind::linear, step_.value_or(1)};
    if (linear_.matches(name)) return linear;
    if (log2_.matches(name) || (!is_raw_ && name.ends_with("_log2"))) return SlotScale{};
    return !is_raw_ && name.ends_with("_linear") ? std::optional(linear) : std::nullopt;
  }

  // Subtracts the earlier reading from `map`, and returns the time of that reading.
  std::optional<Time> make_delta(BpfMap& map) const {
    std::optional<BpfMap> earlier = earlier_.decode(map.name);
    if (!earlier) return std::nullopt;
    if (!is_per_cpu_) sum_cpus(*earlier);
    if (earlier->layout != map.layout) throw FormatError("a map's layout changed");
    subtract(map, *earlier);
    return earlier->time;
  }

  void add_map(const std::string& name, Time origin, MapTables& tables, Warnings& warnings) const {
    BpfMap map = latest_.decode(name).value();
    const bool is_summed = map.layout.is_per_cpu && !is_per_cpu_;
    if (is_summed) sum_cpus(map);
    const std::optional<Time> since = make_delta(map);
    const std::string title = fmt::format(
        "{} ({}{}{}) {} {}", name, map.kind, is_summed ? ", summed over CPUs" : "",
        map.is_cut_short ? ", cut short" : "",
        since ? "change from " + to_text(*since, origin) + " to" : "at", to_text(map.time, origin));
    if (map.is_cut_short) {
      warnings.push_back({WarningCode::left_out,
                          fmt::format("{} was cut short when it was recorded, so entries are missing; a "
                                      "larger --max-memory or --max-size gives maps more room",
                                      name)});
    }
    if (const auto scale = scale_of(name)) {
      try {
        return tables.add_histograms(map, since, title, map_histograms(map, *scale));
      } catch (const UsageError& error) {
        warnings.push_back({WarningCode::unused_option,
                            fmt::format("{} cannot be drawn as a histogram: {}", name, error.what())});
      }
    }
    tables.add_entries(map, since, title);
  }

  void add_warnings(const Replay& replay, Warnings& warnings) const {
    std::vector<std::string> known;
    for (const auto& [name, reading] : latest_.by_name()) known.push_back(name);
    if (known.empty()) {
      warnings.push_back(
          {WarningCode::missing_events, replay.info().settings.has(history::kRedacted)
                                            ? "'kreel redact' dropped the maps of this trace"
                                            : "the trace has no reading of a map up to this time"});
      return;
    }
    for (const GlobList* globs : {&names_, &log2_, &linear_})
      globs->warn_of_unmatched("map", known, warnings);
    const auto is_drawn_linear = [this](const std::string& name) {
      const auto scale = scale_of(name);
      return names_.admits(name) && scale && scale->kind == SlotScale::Kind::linear;
    };
    if (step_ && std::ranges::none_of(known, is_drawn_linear))
      warnings.push_back({WarningCode::unused_option,
                          "--step does not apply, as no map is a linear histogram; name one with --linear"});
    if (has_overflowed_) {
      warnings.push_back(
          {WarningCode::left_out,
           fmt::format("the trace is past the limit of {} maps or {} MiB of their data, so some are left out",
                       bpf_limits::kMaps, bpf_limits::kRoundBytes >> 20)});
    }
    if (!replay.selection().restricts_only_time())
      warnings.push_back(
          {WarningCode::unused_option,
           "--cpu, --pid, --comm and --cgroup do not apply to maps; --per-cpu shows each CPU's values"});
  }

  GlobList names_, log2_, linear_;
  std::optional<uint64_t> step_;
  bool is_raw_ = false;
  bool is_per_cpu_ = false;
  bool is_delta_ = false;

  MapReadings latest_;
  MapReadings earlier_;  // empty without --delta
  bool has_overflowed_ = false;
};

}  // namespace

void add_maps_analysis(std::vector<AnalysisEntry>& all) {
  all.push_back({.name = "maps",
                 .summary = "The maps and variables of BPF programs, as tables and histograms",
                 .examples = "kreel maps trace.kreel\n"
                             "kreel maps --name latency --log2 latency -i 1s --delta trace.kreel\n"
                             "kreel maps --per-cpu --csv trace.kreel",
                 .group = CommandGroup::inspect,
                 .make = [] { return std::make_unique<Maps>(); }});
}

}  // namespace kreel::analyzer
