#include "analyzer/files/import/import.h"

#include <algorithm>

#include "analyzer/files/import/event_importer.h"
#include "analyzer/files/import/imported_info.h"
#include "analyzer/files/import/kernel_code.h"
#include "analyzer/files/import/task_records.h"
#include "analyzer/files/import/time_order.h"
#include "format/base/error.h"

namespace kreel::analyzer::perf_data {
namespace {

void refuse_if_empty(const Survey& survey) {
  if (survey.samples > 0) return;
  if (survey.shortfalls[Shortfall::aux_bytes] > 0) {
    throw Error(
        "it holds only AUX data, a hardware trace, which kreel does not decode; "
        "'perf inject --itrace' turns that into samples");
  }
  if (survey.shortfalls[Shortfall::switch_records] > 0) {
    throw Error(
        "it holds only records of context switches (--switch-events), which kreel does not read; "
        "record the event sched:sched_switch");
  }
  if (!survey.is_complete || survey.shortfalls.has_damage() || survey.header.events.all().empty())
    throw Error("it is cut off or damaged, and no sample in it can be read");
  if (survey.shortfalls[Shortfall::unknown_records] > 0)
    throw Error("it holds no samples, only records of kinds that kreel does not read");
}

// Copies missing tracepoint formats from `input`. Tracepoint ids differ between kernels, so `input` is
// refused unless it has every id that is needed.
void borrow_formats(const PerfInput& input, Survey& survey) try {
  const Survey lender(input);
  const PerfHeader& from = lender.header;
  PerfHeader& header = survey.header;
  if (!header.kernel_release.empty() && header.kernel_release != from.kernel_release)
    throw Error("it was recorded on another kernel");
  for (const PerfEvent& event : header.events.all()) {
    if (event.attr.type != PERF_TYPE_TRACEPOINT || header.tracing.formats.contains(event.attr.config))
      continue;
    const auto format = from.tracing.formats.find(event.attr.config);
    if (format == from.tracing.formats.end()) {
      throw Error("it has no tracepoint " + std::to_string(event.attr.config) +
                  "; record the same events on the same kernel, and let perf finish");
    }
    header.tracing.formats.insert(*format);
    ++survey.shortfalls[Shortfall::borrowed_formats];
  }
  // The numbers of system calls and the bits of a task's state depend on these.
  header.kernel_release = from.kernel_release;
  if (header.architecture.empty()) header.architecture = from.architecture;
} catch (const SystemError&) {
  throw;
} catch (const Error& error) {
  throw Error(input.name + " cannot give its formats: " + error.what());
}

// Everything that is decided between the two passes.
struct Plan {
  TraceInfo info;
  std::vector<ImportedEvent> events;
  std::vector<Gap> gaps;
  Time complete_until = kEndOfTime;
};

// Replaces the index of a perf event in the gap with the trace's TypeId.
void translate(Gap& gap, std::span<const ImportedEvent> events) {
  if (gap.types.empty()) return;
  if (const auto type = events[raw(gap.types[0].type)].type) {
    gap.types[0].type = *type;
  } else {
    gap = {gap.begin, gap.end, gap.cpu, GapReason::side_band};
  }
}

std::vector<Gap> find_gaps(Survey& survey, const Plan& plan) {
  const TimeRange span{survey.first, survey.last};
  const auto writes_backward = [](const PerfEvent& event) { return event.attr.write_backward != 0; };
  const bool was_overwritten = std::ranges::any_of(survey.header.events.all(), writes_backward);
  const bool follows_threads = !plan.info.scope.pids.empty() || !plan.info.scope.tids.empty();
  if (!follows_threads || was_overwritten) survey.gaps.add_edges(span, was_overwritten);
  std::vector<Gap> gaps = survey.gaps.finish(span, follows_threads);
  for (Gap& gap : gaps) translate(gap, plan.events);
  // Without times, not even the order of two CPUs' events is known, so nothing may be paired.
  if (survey.shortfalls[Shortfall::no_times] == survey.samples && survey.samples > 0)
    gaps.insert(gaps.begin(), {span.begin, span.end, Cpu::none, GapReason::edge});
  return gaps;
}

Plan make_plan(Survey& survey, const KernelCode& kernel, const ImportOptions& options) {
  Plan plan{describe_recording(survey)};
  PerfOptions perf(survey.header.command_line);
  plan.events = import_types(survey, perf, plan.info);
  find_scope(survey, perf, plan.events, plan.info);
  plan.gaps = find_gaps(survey, plan);
  if (!survey.is_complete) {
    const std::vector<Cpu>& cpus = plan.info.scope.cpus.empty() ? plan.info.cpus : plan.info.scope.cpus;
    plan.complete_until = survey.gaps.complete_up_to(cpus.size());
  }

  Shortfalls& shortfalls = survey.shortfalls;
  const bool is_finished = survey.header.is_finished;
  shortfalls[Shortfall::no_samples] = survey.samples == 0;
  shortfalls[Shortfall::no_command_line] = !perf.is_known;
  shortfalls[Shortfall::controlled] = perf.is_controlled;
  shortfalls[Shortfall::no_build_ids] =
      is_finished && survey.has_user_frames && !survey.has_user_build_ids && !survey.header.has_build_ids();
  shortfalls[Shortfall::no_kernel_place] = survey.has_kernel_frames && !kernel.has_load_address();
  shortfalls[Shortfall::no_kernel_names] =
      survey.has_kernel_frames && kernel.has_load_address() && !options.kallsyms;
  shortfalls.store_in(plan.info.settings);
  return plan;
}

// The offset of the time in a sample, if it is the same for all events and the file is undamaged. Samples can
// then be sorted without being parsed.
std::optional<size_t> find_time_offset(const Survey& survey) {
  constexpr uint64_t kBeforeTime = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID;
  const std::vector<PerfEvent>& events = survey.header.events.all();
  const uint64_t before = events.front().attr.sample_type & kBeforeTime;
  const auto agrees = [&](const PerfEvent& event) {
    return event.has(PERF_SAMPLE_TIME) && (event.attr.sample_type & kBeforeTime) == before;
  };
  if (survey.shortfalls.has_damage() || !std::ranges::all_of(events, agrees)) return std::nullopt;
  return static_cast<size_t>(std::popcount(before)) * sizeof(uint64_t);
}

// The second pass.
class PerfConversion {
 public:
  PerfConversion(const Survey& survey, const Plan& plan, TraceWriter& writer, size_t sort_memory)
      : survey_(survey),
        plan_(plan),
        writer_(writer),
        importer_(survey.header, plan.events, writer),
        order_(sort_memory, [this](Time time, const PerfRecord& record) { write(time, record); }),
        gaps_(plan.gaps) {}

  // Returns the number of samples written.
  uint64_t run(const PerfInput& input) {
    RecordStream stream(input, survey_.header.records);
    PerfRecord record;
    for (uint64_t count = 0; stream.next(record); ++count) {
      const uint64_t block = count / Survey::kBlockRecords;
      if (count % Survey::kBlockRecords == 0 && block < survey_.earliest_from.size())
        order_.advance(survey_.earliest_from[block]);
      if (const auto time = time_of(record)) order_.add(previous_time_ = *time, record);
    }
    order_.finish();
    if (const uint64_t missed = importer_.take_missed_names(); missed > 0)
      writer_.add_gap({survey_.first, survey_.last, Cpu::none, GapReason::side_band, 0, {}, missed});
    reach(survey_.last);
    survey_.is_complete ? writer_.finish(survey_.last) : writer_.close_segment();
    return importer_.samples();
  }

 private:
  // Nothing for a record that is not needed, or that the survey has counted as unreadable.
  std::optional<Time> time_of(const PerfRecord& record) const try {
    const EventTable& events = survey_.header.events;
    if (record.kind == PERF_RECORD_SAMPLE) {
      if (time_offset_ && *time_offset_ + sizeof(Time) <= record.body.size())
        return load<Time>(&record.body[*time_offset_]);
      return parse_sample(events, record.body).time.value_or(previous_time_);
    }
    if (!is_task_record(record)) return std::nullopt;
    parse_task_record(record);
    return parse_stamp(events, record.body).time.value_or(previous_time_);
  } catch (const FormatError&) {
    return std::nullopt;
  }

  void write(Time time, const PerfRecord& record) {
    if (++written_ % Survey::kBlockRecords == 0 || (!gaps_.empty() && gaps_.front().begin <= time))
      reach(time);
    record.kind == PERF_RECORD_SAMPLE ? importer_.add_sample(time, record)
                                      : importer_.add_task_record(time, record);
  }

  void reach(Time time) {
    for (; !gaps_.empty() && gaps_.front().begin <= time; gaps_ = gaps_.subspan(1))
      writer_.add_gap(gaps_.front());
    // Readers treat the time after an unfinished trace's last watermark as an edge gap.
    writer_.advance(std::min(time, plan_.complete_until));
    importer_.forget_before(time);
  }

  const Survey& survey_;
  const Plan& plan_;
  TraceWriter& writer_;
  EventImporter importer_;
  TimeOrder order_;
  std::span<const Gap> gaps_;  // those not yet written
  const std::optional<size_t> time_offset_ = find_time_offset(survey_);
  Time previous_time_{};
  uint64_t written_ = 0;
};

}  // namespace

ImportResult import_perf_data(const PerfInput& input, FrameSink& sink, const ImportOptions& options) try {
  Survey survey(input);
  refuse_if_empty(survey);
  if (options.formats != nullptr) borrow_formats(*options.formats, survey);
  KernelCode kernel(survey);
  if (options.kallsyms) kernel.read_kallsyms(*options.kallsyms);
  const Plan plan = make_plan(survey, kernel, options);

  TraceWriter writer(sink, plan.info, {.compression_level = options.compression_level, .symbols = &kernel});
  ImportResult result{.samples = PerfConversion(survey, plan, writer, options.sort_memory).run(input),
                      .is_complete = survey.is_complete};
  for (const Gap& gap : plan.gaps) result.lost += gap.reason == GapReason::lost ? gap.lost : 0;
  add_import_warnings(plan.info.settings, result.warnings);
  return result;
} catch (const SystemError&) {
  throw;
} catch (const FormatError& error) {
  throw Error(input.name + " is a perf.data that is cut off or damaged in its header: " + error.what());
} catch (const Error& error) {
  throw Error("cannot import " + input.name + ": " + error.what());
}

ImportResult import_perf_data(ByteSpan bytes, FrameSink& sink, const ImportOptions& options) {
  return import_perf_data(PerfInput{"the perf.data", ByteSource(bytes)}, sink, options);
}

}  // namespace kreel::analyzer::perf_data
