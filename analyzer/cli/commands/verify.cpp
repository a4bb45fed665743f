// `kreel verify` decodes a whole trace, and reports the damage and the events that it makes unreadable.
#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/files/open/open_trace.h"
#include "analyzer/replay/history.h"
#include "analyzer/replay/import_warnings.h"
#include "analyzer/replay/recording_warnings.h"

namespace kreel::analyzer {
namespace {

constexpr int kDamagedButReadable = 3;
constexpr std::string_view kVerifyNotes =
    "Exits with 0 if intact, 3 if damaged or unfinished but readable, 1 if unreadable.\n\n";

Table damage_table(const TraceStatus& status) {
  Table table{.key = "damage",
              .title = "Damage",
              .columns = {{"offset", "AT BYTE", kKey},
                          {"size_bytes", "SIZE", kMeasure},
                          {"what", "WHAT"},
                          {"costs_events", "EVENTS MISSING"},
                          {"events", "HOW MANY"},
                          {"start_ns", "FROM", kKey},
                          {"end_ns", "TO"}}};
  for (const Damage& damage : status.damage) {
    const auto if_costly = [&](Value value) { return damage.costs_events ? std::move(value) : Value{}; };
    table.rows.push_back({damage.offset, ByteCount{damage.size}, damage.what, damage.costs_events,
                          damage.samples > 0 ? Value{damage.samples} : Value{}, if_costly(damage.first_time),
                          if_costly(damage.last_time)});
  }
  return table;
}

// A perf.data is imported on the fly, so its damage shows in the trace's settings and not in its status.
std::string_view verdict(const Replay& replay) {
  const Properties& settings = replay.info().settings;
  const bool is_from_damage =
      perf_data::Shortfalls::of(settings).has_damage() && !settings.has(history::kRepaired);
  const Warnings of_files = warnings_of_files(replay.trace());
  const auto has = [&](WarningCode code) { return std::ranges::count(of_files, code, &Warning::code) > 0; };
  if (replay.status().damage_count > 0 || is_from_damage || has(WarningCode::damaged)) return "damaged";
  return replay.status().complete && !has(WarningCode::unfinished) ? "intact" : "unfinished";
}

Report describe(const Replay& replay, uint64_t samples) {
  const TraceStatus& status = replay.status();
  const bool is_damaged = status.damage_count > 0;
  // Leave out the usual warnings about damage, as the verdict and the table already report it.
  TraceStatus undamaged = status;
  undamaged.damage_count = 0;
  return {.facts = {{"verdict", "Verdict", verdict(replay)},
                    {"finished", "Finished", status.complete},
                    {"duration_ns", "Duration", status.end - status.begin},
                    {"events", "Readable events", samples},
                    {"damaged_places", is_damaged ? "Damaged places" : "", status.damage_count},
                    {"unreadable_events", is_damaged ? "Unreadable events, at least" : "",
                     status.damaged_samples},
                    {"lost", "Lost while recording", replay.gaps().lost()}},
          .tables = {damage_table(status)},
          .warnings = trace_warnings(undamaged, replay.gaps()),
          .origin = replay.origin()};
}

int run_verify(const Command& command, Arguments arguments) {
  std::vector<std::string> paths;
  FormatOptions output;
  Options options;
  declare_files(options, paths);
  output.declare(options);
  if (!command.parse(options, arguments, kVerifyNotes)) return 0;

  ReportPrinter printer(output.format(), paths.front());
  const TraceReader trace = open_trace(paths);
  Replay replay(trace, {});
  uint64_t samples = 0;
  for (const EventType& type : trace.info().types) {
    replay.on(type, [&samples](const Event& event) { samples += event.type->is_sample(); }, Edges::include);
  }
  ProgressLine progress(replay);
  replay.run();
  progress.clear();

  Report report = describe(replay, samples);
  add_recording_warnings(trace, report.warnings);
  const bool is_intact = verdict(replay) == "intact";
  if (!is_intact) {
    report.warnings.emplace_back(
        replay.status().damage_count > 0 ? WarningCode::damaged : WarningCode::unfinished,
        "every command can still read this trace; 'kreel repair -o OUT' writes a clean copy");
  }
  printer.print(report);
  return is_intact ? 0 : kDamagedButReadable;
}

}  // namespace

void add_verify_command(std::vector<Command>& all) {
  all.push_back({.name = "verify",
                 .summary = "Check a whole trace for damage, and report what cannot be read",
                 .examples = "kreel verify trace.kreel",
                 .group = CommandGroup::inspect,
                 .run = run_verify});
}

}  // namespace kreel::analyzer
