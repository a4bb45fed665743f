#include "analyzer/timeline/event_page.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <deque>
#include <map>

#include "analyzer/models/syscalls/call_text.h"
#include "analyzer/models/syscalls/system_calls.h"
#include "analyzer/replay/chosen_events.h"
#include "analyzer/replay/event_text/field_label.h"
#include "analyzer/replay/event_text/print_format.h"
#include "analyzer/replay/replay.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/printable.h"
#include "format/base/strings.h"

namespace kreel::analyzer::timeline {
namespace {

constexpr size_t kLongestValue = 256;
// A backward search first covers 1/16384 of the trace. Each further step is four times as long.
constexpr int64_t kFirstLookBack = 16384;

// "kworker/0:1" and "std::sort" look like selectors, so only text that begins like an event's name counts.
bool is_selector(const TraceInfo& info, std::string_view text) {
  const std::string_view head = text.substr(0, text.find_first_of(":/,"));
  return text.starts_with("*:") || std::ranges::any_of(info.types, [&](const EventType& type) {
           return type.name == head ||
                  (text.size() > head.size() && type.name.starts_with(text.substr(0, head.size() + 1)));
         });
}

// One pass over the trace that yields the events that match a query.
class Scan {
 public:
  Scan(const TraceReader& trace, const EventQuery& query) : replay(trace, {}, query.symbols), query_(query) {
    const TraceInfo& info = trace.info();
    if (is_selector(info, query.search)) {
      types_ = choose_types(info, {&query.search, 1});
      return;
    }
    words_ = query.search;
    tid_ = to_integer<int32_t>(words_);
    for (const EventType& type : info.types) {
      if (type.is_sample() || type.name == note_name(Note::mark)) types_.push_back({&type});
    }
  }

  // Passes matching events to `take` until it returns false. Returns false if `progress` cancelled the pass.
  bool run(TimeRange range, const Progress& progress, const std::function<bool(const Event&)>& take) {
    bool wants_more = true, goes_on = true;
    for (const ChosenType& chosen : types_) {
      const auto on_event = [&](const Event& event) {
        wants_more = wants_more && (!matches(chosen, event) || take(event));
      };
      replay.on(*chosen.type, on_event, Edges::include);
    }
    replay.read_options().range = range;
    replay.on_progress([&](Time time) { return (goes_on = !progress || progress(time)) && wants_more; });
    replay.run();
    return goes_on;
  }

  Replay replay;

 private:
  bool matches(const ChosenType& chosen, const Event& event) {
    if (!query_.selection.has(event) || (query_.needs_stack && event.stack == nullptr)) return false;
    if (query_.tid != Tid::unknown && event.task->tid != query_.tid) return false;
    if (!chosen.passes(event)) return false;
    return words_.empty() || tid_ == raw(event.task->tid) || mentions(event.task->comm.view(), words_) ||
           mentions(event.type->name, words_) || is_searched_call(event) || stack_mentions_words(event.stack);
  }

  bool is_searched_call(const Event& event) {
    const Field* field =
        event.type->name.starts_with("raw_syscalls:") ? event.type->find_integer("id") : nullptr;
    if (field == nullptr) return false;
    const int64_t number = event.record.signed_integer(*field);
    const auto [entry, is_new] = calls_.try_emplace({number, event.task->is_32_bit});
    if (is_new) entry->second = mentions(syscall_name(replay.info(), *event.task, number), words_);
    return entry->second;
  }

  bool stack_mentions_words(const Stack* stack) {
    const uint32_t id = raw(replay.stacks().keep(stack));
    if (id >= verdicts_.size()) verdicts_.resize(size_t{id} + 1);
    if (!verdicts_[id]) {
      verdicts_[id] = std::ranges::any_of(
          replay.name(stack), [&](const NamedFrame& frame) { return mentions(frame.name, words_); });
    }
    return *verdicts_[id];
  }

  const EventQuery& query_;
  std::vector<ChosenType> types_;
  std::string words_;
  std::optional<int32_t> tid_;
  std::vector<std::optional<bool>> verdicts_;  // by StackId: whether the stack matches words_
  absl::flat_hash_map<std::pair<int64_t, bool>, bool>
      calls_;  // likewise, by a call's number and Task::is_32_bit
};

std::string integer_text(const Field& field, uint64_t value) {
  if (field.is_signed) return std::to_string(static_cast<int64_t>(value));
  const bool is_address = field.pointee != Pointee::none || field.c_type.ends_with('*') || value >> 46 != 0;
  return is_address ? fmt::format("{:#x}", value) : std::to_string(value);
}

std::string field_text(const Field& field, const Record& record) {
  if (field.kind == FieldKind::string) return printable(record.text(field).substr(0, kLongestValue));
  std::vector<std::string> parts;
  if (field.kind == FieldKind::bytes) {
    for (const char byte : record.text(field).substr(0, kLongestValue / 3))
      parts.push_back(fmt::format("{:02x}", static_cast<uint8_t>(byte)));
  } else {
    for (uint32_t i = 0; i < field.slot_count; ++i)
      parts.push_back(integer_text(field, record.element(field, i)));
  }
  return join(parts, " ");
}

class RowMaker {
 public:
  explicit RowMaker(const TraceInfo& info) : info_(info) {}

  EventRow make(const Event& event) {
    EventRow row{.time = event.time, .cpu = event.cpu, .task = *event.task, .type = event.type};
    if (std::optional<CallText> call = describe_call(info_, event)) {
      row.text = std::move(call->line);
      row.fields = std::move(call->fields);
      return row;
    }
    const Printer& printer = types_.try_emplace(event.type, *event.type).first->second;
    printer.format.append(row.text, event);
    for (size_t i = 0; i < event.type->fields.size(); ++i) {
      const Field& field = event.type->fields[i];
      if (field.name.starts_with("common_")) continue;
      std::string text = field_text(field, event.record);
      if (printer.labels[i].exists()) text += " (" + printer.labels[i].of(event.record) + ")";
      row.fields.emplace_back(printable(field.name), std::move(text));
    }
    return row;
  }

 private:
  struct Printer {
    explicit Printer(const EventType& type) : format(type) {
      for (const Field& field : type.fields) labels.emplace_back(type, field.name);
    }

    PrintFormat format;
    std::vector<FieldLabel> labels;
  };
  const TraceInfo& info_;
  std::map<const EventType*, Printer> types_;
};

// The times of the last `count` matching events in `bounds`. Returns nothing if `progress` cancelled.
std::optional<std::deque<Time>> times_before(const TraceReader& trace, const EventQuery& query,
                                             TimeRange bounds, size_t count, const Progress& progress) {
  std::deque<Time> times;
  Duration step = length(whole_range(trace)) / kFirstLookBack + Duration{1};
  for (Time end = bounds.end; end > bounds.begin && times.size() < count;
       step = std::min(step, length(bounds) / 4 + Duration{1}) * 4) {
    const Time begin = end - std::min(step, end - bounds.begin);
    std::deque<Time> found;
    const auto take = [&](const Event& event) {
      found.push_back(event.time);
      if (found.size() + times.size() > count) found.pop_front();
      return true;
    };
    if (!Scan(trace, query).run({begin, end}, progress, take)) return std::nullopt;
    times.insert(times.begin(), found.begin(), found.end());
    end = begin;
  }
  return times;
}

}  // namespace

bool mentions(std::string_view text, std::string_view part) {
  return part.empty() ||
         !std::ranges::search(text, part, {}, absl::ascii_tolower, absl::ascii_tolower).empty();
}

Matches find_matches(const TraceReader& trace, const EventQuery& query, const ThreadTable* threads,
                     const Progress& progress) {
  constexpr size_t kMostMatchSlices = 300'000;
  TrackSetBuilder cpus(length(whole_range(trace)), {}, kMostMatchSlices), by_thread = cpus;
  uint64_t count = 0;
  Scan(trace, query).run(query.selection.range, progress, [&](const Event& event) {
    const Slice slice = Slice::exact(event.time, event.time, TaskState::running, 0);
    cpus.add(0, slice);
    if (event.cpu != Cpu::none) cpus.add(size_t{raw(event.cpu)} + 1, slice);
    const ThreadId thread = threads != nullptr ? threads->find(event.task->tid, event.time) : ThreadId::none;
    if (thread != ThreadId::none) by_thread.add(raw(thread), slice);
    ++count;
    return true;
  });
  return {count, cpus.finish(), by_thread.finish()};
}

EventPage read_events(const TraceReader& trace, const EventQuery& query, Time time, size_t before,
                      size_t after, const Progress& progress) {
  const TimeRange all = whole_range(trace), selected = query.selection.range;
  const Time first = std::max(all.begin, selected.begin),
             last = std::max(first, std::min(all.end, selected.end));
  time = std::clamp(time, first, last);
  const auto earlier = times_before(trace, query, {first, time}, before, progress);
  if (!earlier) return {};

  EventPage page{.has_earlier = time > first && earlier->size() == before};
  // Many events may share the earliest time. Only the last `before` rows are kept, to bound the page's size.
  std::deque<std::pair<EventRow, StackId>> rows;
  Scan scan(trace, query);
  RowMaker maker(trace.info());
  const auto take = [&](const Event& event) {
    page.has_later = event.time >= time && rows.size() - page.anchor == after;
    if (page.has_later) return false;
    rows.emplace_back(maker.make(event), scan.replay.stacks().keep(event.stack));
    if (event.time >= time) return true;
    if (rows.size() > before) rows.pop_front();
    page.anchor = rows.size();
    return true;
  };
  scan.run({earlier->empty() ? time : earlier->front(), after > 0 ? last : time}, progress, take);

  std::map<StackId, std::shared_ptr<const CallStack>> stacks;
  for (auto& [row, id] : rows) {
    auto& stack = stacks[id];
    if (!stack) stack = std::make_shared<const CallStack>(scan.replay.name(id));
    row.stack = stack;
    page.rows.push_back(std::move(row));
  }
  return page;
}

}  // namespace kreel::analyzer::timeline
