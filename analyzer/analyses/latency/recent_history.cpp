#include "analyzer/analyses/latency/recent_history.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kRemembered = size_t{1} << 17;
constexpr size_t kRememberedText = size_t{32} << 20;
constexpr size_t kLongestLine = 400;
constexpr size_t kLinesAtEachEnd = 20;
constexpr size_t kHolders = 10;

}  // namespace

RecentHistory::RecentHistory(Replay& replay, std::vector<EventMatch> events) : replay_(replay) {
  for (EventMatch& match : events) {
    replay.on(*match.type, [this, filter = std::move(match.filter),
                            format = PrintFormat(*match.type)](const Event& event) {
      if (filter.matches(event)) remember(event, format);
    });
  }
}

void RecentHistory::watch(Scheduler& scheduler) {
  scheduler_ = &scheduler;
  scheduler.on_cpu_span([this](const TaskSpan& span) {
    if (spans_.size() == kRemembered) spans_.pop_front();
    spans_.push_back({span.begin, span.end, span.cpu, span.serial, span.task});
  });
}

void RecentHistory::remember(const Event& event, const PrintFormat& format) {
  std::string text;
  while (lines_.size() >= kRemembered || text_bytes_ > kRememberedText) {
    forgotten_until_ = lines_.front().at.time;
    text = std::move(lines_.front().text);  // reuses its buffer
    text_bytes_ -= text.capacity();
    lines_.pop_front();
  }
  text.clear();
  const bool is_sample =
      event.type->source == EventSource::software || event.type->source == EventSource::hardware;
  if (!is_sample || event.stack == nullptr) format.append(text, event);
  const StackId stack = is_sample ? replay_.stacks().keep(event.stack) : StackId::none;
  text_bytes_ += text.capacity();
  lines_.push_back({{event.time, event.cpu, stack, *event.task}, event.type, std::move(text)});
}

Detail RecentHistory::during(const Measurement& measurement) const {
  const Moment& start = measurement.start;
  std::vector<const Detail::Line*> found;
  for (const Detail::Line& line : lines_ | std::views::reverse) {
    if (line.at.time < start.time) break;
    const bool is_its_task = line.at.task.tid == start.task.tid && start.task.tid != Tid::idle;
    const bool is_its_wakeup = measurement.waker != nullptr && line.at.time == measurement.waker->time;
    const bool is_its_cpu = line.at.cpu == start.cpu || line.at.cpu == measurement.end_cpu;
    if (line.at.time <= measurement.end && (is_its_task || is_its_wakeup || is_its_cpu))
      found.push_back(&line);
  }
  std::ranges::reverse(found);

  Detail detail{.lacks_beginning = forgotten_until_ >= start.time,
                .holders = holders(measurement.end_cpu, start.time, measurement.end)};
  if (found.size() > 2 * kLinesAtEachEnd) {
    detail.omitted_lines = found.size() - 2 * kLinesAtEachEnd;
    found.erase(found.begin() + kLinesAtEachEnd, found.end() - kLinesAtEachEnd);
  }
  for (const Detail::Line* line : found)
    detail.lines.push_back({line->at, line->type, line->text.substr(0, kLongestLine)});
  return detail;
}

std::vector<Detail::Holder> RecentHistory::holders(Cpu cpu, Time begin, Time end) const {
  if (scheduler_ == nullptr) return {};
  std::map<TaskSerial, Detail::Holder> by_task;
  Time counted_until = begin;
  const auto count = [&](TaskSerial serial, const Task& task, Time from, Time to) {
    const Duration held = elapsed(std::max(from, begin), std::min(to, end));
    if (held > Duration::zero()) by_task.try_emplace(serial, task).first->second.held += held;
    counted_until = std::max(counted_until, to);
  };
  for (const Held& span : spans_ | std::views::reverse) {
    if (span.end < begin) break;
    if (span.cpu == cpu) count(span.serial, span.task, span.begin, span.end);
  }
  if (const TaskSpan* running = scheduler_->running_on(cpu))
    count(running->serial, running->task, std::max(running->begin, counted_until), end);

  std::vector<Detail::Holder> holders;
  for (const auto& [serial, holder] : by_task) holders.push_back(holder);
  std::ranges::stable_sort(holders, std::greater{}, &Detail::Holder::held);
  holders.resize(std::min(holders.size(), kHolders));
  return holders;
}

Table Detail::holder_table(Duration whole) const {
  Table table{.title = "The CPU was held by",
              .columns = {{"comm", "TASK", kKey},
                          {"tid", "TID", kKey},
                          {"duration_ns", "RAN FOR", kMeasure},
                          {"percent", "%", kMeasure}}};
  for (const auto& [task, held] : holders) {
    const double share = std::chrono::duration<double>(held) / whole;
    table.rows.push_back({task.comm.view(), task.tid, held, 100 * share});
  }
  return table;
}

Table Detail::event_table(Replay& replay, Time start) const {
  Table table{.title = "Events in that time",
              .columns = {{"time_ns", "", kKey},
                          {"after_ns", "SINCE START"},
                          {"cpu", "CPU", kKey},
                          {"comm", "TASK", kKey},
                          {"tid", "TID", kKey},
                          {"event", "EVENT", kKey},
                          {"text", " "}}};
  if (omitted_lines > 0)
    table.title += fmt::format("; {} in the middle left out", format_count(omitted_lines, "event"));
  if (lacks_beginning) table.title += "; the earliest were dropped to limit memory";
  for (const auto& [at, type, text] : lines) {
    const CallStack stack = replay.name(at.stack);
    table.rows.push_back({at.time, elapsed(start, at.time), at.cpu, at.task.comm.view(), at.task.tid,
                          type->name, stack.empty() ? text : "in " + stack.front().name});
  }
  return table;
}

}  // namespace kreel::analyzer
