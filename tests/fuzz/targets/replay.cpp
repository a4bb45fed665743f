// An unpacked trace through every analysis and each output of its report. Then, by turns, through one of the
// other things that read a trace: printing, the HTML page, exports, tables, rewriting, the timeline,
// comparing and grouping. Now and then, the trace is joined with a distorted copy first.
#include <nlohmann/json.hpp>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/analyses/diff/diff.h"
#include "analyzer/files/cut/cut.h"
#include "analyzer/files/export/row_export.h"
#include "analyzer/files/fleet/fleet_page.h"
#include "analyzer/files/perfetto/perfetto_export.h"
#include "analyzer/files/redact/redact.h"
#include "analyzer/files/report/report_page.h"
#include "analyzer/files/rewrite/annotate_stage.h"
#include "analyzer/files/rewrite/symbolize_stage.h"
#include "analyzer/files/rewrite/trace_copy.h"
#include "analyzer/query/rows/trace_tables.h"
#include "analyzer/render/csv_report.h"
#include "analyzer/render/flame_svg.h"
#include "analyzer/render/json_report.h"
#include "analyzer/render/markdown.h"
#include "analyzer/render/text_report.h"
#include "analyzer/replay/event_text/event_printer.h"
#include "analyzer/timeline/critical_path.h"
#include "analyzer/timeline/inspection.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/range_summary.h"
#include "analyzer/timeline/row_list.h"
#include "format/file/read/joined_files.h"
#include "harness/analysis_arguments.h"
#include "harness/distortion.h"
#include "harness/memory_trace.h"
#include "harness/target.h"
#include "harness/unpacked.h"

namespace kreel::fuzz {

using namespace analyzer;

namespace {

void expect_safe_markup(std::string_view markup) {
  expect(markup.find(kPlantedTag) == std::string_view::npos, "a trace's text stays text in markup");
}

void check_report(const Report& report) {
  expect_safe_for_a_terminal(to_text(report));
  expect_safe_for_a_terminal(to_csv(report));
  expect(nlohmann::json::accept(to_json(report)), "a report is valid JSON");
  for (const Attachment& attachment : report.attachments) {
    if (attachment.content.starts_with("<?xml") || attachment.content.starts_with("<svg"))
      expect_safe_markup(attachment.content);
  }
}

class Exercise {
 public:
  explicit Exercise(ByteSpan input) : file_(pack(input)), trace_(open_as_file(file_)), dice_(input) {}

  void run() {
    if (!is_quick_to_replay(trace_)) return;
    if (dice_.one_in(8)) trace_ = {JoinedFiles({trace_, distorted()}, {}), "folder"};
    static const std::vector<AnalysisEntry> analyses = all_analyses();
    for (const AnalysisEntry& entry : analyses) attempt([&] { analyse(*entry.make()); });
    constexpr std::array kOthers{
        &Exercise::print,        &Exercise::draw_page, &Exercise::export_for_perfetto,
        &Exercise::export_table, &Exercise::cut,       &Exercise::redact,
        &Exercise::symbolize,    &Exercise::survey,    &Exercise::annotate,
        &Exercise::summarize,    &Exercise::compare,   &Exercise::group};
    (this->*dice_.pick(kOthers))();
  }

 private:
  Duration length() const { return elapsed(trace_.status().begin, trace_.status().end); }
  Time some_time() { return trace_.status().begin + length() / 8 * static_cast<int>(dice_.below(9)); }

  TraceReader distorted() { return open_as_file(pack(distort(open_as_file(file_), dice_.below(1 << 20)))); }

  Selection some_selection() {
    Selection selection;
    if (dice_.one_in(8)) selection.range.begin = some_time();
    if (dice_.one_in(8)) selection.range.end = std::max(some_time(), selection.range.begin + Duration{1});
    if (dice_.one_in(12)) selection.cpus = {Cpu{1}};
    if (dice_.one_in(12)) selection.comms = {"*a*"};
    if (dice_.one_in(12)) selection.cgroups.add("*e*");
    return selection;
  }

  void analyse(Analysis& analysis) {
    Options options;
    analysis.declare(options);
    const std::vector<std::string> arguments = some_arguments(options, trace_.info(), dice_);
    if (!arguments.empty()) options.parse({}, arguments);
    // From a pipe, events can come late, and somebody listens for alerts.
    const bool is_live = dice_.one_in(8);
    const std::optional<TraceReader> pipe = is_live ? std::optional(open_as_pipe(file_)) : std::nullopt;
    Replay replay(pipe ? *pipe : trace_, some_selection(), symbols_);
    if (is_live) {
      analysis.on_alert([](const Alert& /*alert*/) {});
      replay.on_progress([&](Time /*reached*/) { return analysis.look_for_alerts(replay), true; });
    }
    const bool has_intervals = !is_live && dice_.one_in(6);
    run_analysis(analysis, replay, has_intervals ? std::optional(length() / 3 + Duration{1}) : std::nullopt,
                 check_report);
  }

  void print() {
    Replay replay(trace_, {}, symbols_);
    EventPrinter printer(replay, static_cast<OutputFormat>(dice_.below(3)), true);
    std::string out;
    for (const EventType& type : trace_.info().types)
      replay.on(type, [&](const Event& event) { printer.append(out, event); }, Edges::include);
    replay.on_gap([&](const Gap& gap) { printer.append(out, gap); });
    replay.run();
    expect_safe_for_a_terminal(out);
  }

  void draw_page() {
    Replay replay(trace_, some_selection(), symbols_);
    ReportPage page(replay);
    replay.run();
    expect_safe_markup(page.draw());
  }

  void export_for_perfetto() {
    Replay replay(trace_, some_selection(), symbols_);
    export_perfetto(replay, {}, true, OutputFile("/dev/null", "input"));
  }

  void export_table() {
    const std::vector<RowTable> tables = trace_tables(trace_.info());
    Replay replay(trace_, some_selection(), symbols_);
    export_rows(replay, dice_.pick(tables), dice_.one_in(2) ? OutputFormat::csv : OutputFormat::json, true,
                OutputFile("/dev/null", "input"));
  }

  void copy_through(Rewrite& stage) {
    MemorySink sink;
    copy_trace(trace_, sink, std::array{&stage},
               {.writer = {.chunk_bytes = 64 << 10, .compression_level = -5}});
    bool is_damaged = true;
    attempt([&] { is_damaged = read_through(open_as_file(sink.bytes)).is_damaged; });
    expect(!is_damaged, "what kreel writes, it can read");
  }

  void cut() {
    CutOptions options{.selection = some_selection(), .keeps_context = dice_.one_in(2)};
    options.selection.range.begin = std::min(some_time(), options.selection.range.end - Duration{1});
    if (dice_.one_in(4) && !trace_.info().types.empty())
      options.selectors = {some_selector(trace_.info(), dice_)};
    Cut stage(trace_, std::move(options));
    copy_through(stage);
  }

  void redact() { copy_through(*make_redact_stage({.strip_symbols = dice_.one_in(2)})); }

  void symbolize() {
    SymbolizeStage stage(symbols_);
    copy_through(stage);
  }

  void annotate() {
    std::vector<Annotation> annotations = read_annotations(trace_);
    annotations.push_back({{some_time(), trace_.status().end}, std::string(kPlantedTag)});
    Annotate stage(std::move(annotations));
    copy_through(stage);
  }

  void summarize() {
    const timeline::RangeSummary held(trace_, some_selection(), symbols_),
        shown(trace_, some_selection(), symbols_);
    check_report(shown.why);
    timeline::cpu_use_table(shown, static_cast<timeline::CpuUser>(dice_.below(3)), &held);
    timeline::why_table(shown, "causes", &held);
  }

  void compare() {
    DiffOptions wanted;
    Options options;
    wanted.declare(options);
    expect(attempt([&] { options.parse({}, std::vector<std::string>{"--no-debug-files"}); }),
           "diff accepts its options");
    const TraceReader after = distorted();
    const Diff diff = wanted.compare(trace_, &after);
    const Report report = diff.report();
    check_report(report);
    expect_safe_for_a_terminal(to_markdown(report));
    expect_safe_markup(draw_flame_file(diff.profile(), report.warnings));
  }

  void group() {
    const UniqueFd file = memory_file(file_);
    Fleet fleet(Severity::notice);
    const TraceDigest digest = digest_trace("/proc/self/fd/" + std::to_string(file.get()), {}, symbols_);
    expect(attempt([&] { fleet.add(decode_digest(encode_digest(digest))); }), "a digest can be decoded");
    check_report(fleet.report());
    expect_safe_markup(draw_fleet_page(fleet));
  }

  void survey() {
    const timeline::Outline outline(trace_);
    const timeline::Survey survey(trace_);
    timeline::RowList().set_content(outline.cpus, &survey);
    const Time time = some_time();
    timeline::read_tile(trace_, {.range = {time, time + length() / 8 + Duration{1}}}, survey.tile.get());
    timeline::read_events(trace_, {}, time, 5, 5);
    const timeline::Inspector inspector(trace_, survey.tile.get());
    inspector.step(inspector.span_at({.cpu = Cpu{0}}, time), dice_.one_in(2), {});
    const timeline::ThreadTable& threads = *survey.tile->threads;
    if (threads.size() == 0) return;
    const timeline::ThreadId thread{static_cast<uint32_t>(dice_.below(threads.size()))};
    const timeline::Place row{.tid = threads[thread].task.tid};
    inspector.step(inspector.at({row, time, length(), timeline::Part::call}), dice_.one_in(2), {});
    inspector.longest_in(dice_.one_in(2) ? row : timeline::Place{.disk = timeline::DiskId{0}}, outline.range);
    timeline::find_critical_path(trace_, *survey.tile, thread, {time, outline.range.end});
  }

  Bytes file_;
  TraceReader trace_;
  Dice dice_;
  // Reading this machine's debug files is slow.
  SymbolOptions symbols_{.trace_only = !dice_.one_in(16)};
};

}  // namespace
}  // namespace kreel::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kreel::fuzz::attempt([&] { kreel::fuzz::Exercise(kreel::ByteSpan(data, size)).run(); });
  return 0;
}
