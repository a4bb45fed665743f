#include "analyzer/timeline/track_tile.h"

#include <algorithm>

#include "analyzer/models/interrupts/interrupts.h"
#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/contains.h"
#include "format/model/wait_events.h"

namespace kreel::analyzer::timeline {
namespace {

// Takes the short slices from this pass, and the long ones from the whole trace's tracks.
class TileTracksBuilder {
 public:
  TileTracksBuilder(const TileRequest& request, size_t most_slices, const TrackSet* whole)
      : range_(request.range), builder_(length(range_), request.resolution, most_slices), whole_(whole) {
    if (whole_ != nullptr) uncarried_.resize(whole_->size());
  }

  void carry_over(size_t track) {
    if (track < uncarried_.size()) uncarried_[track] = (*whole_)[track].slices(range_);
  }

  void add(size_t track, const Slice& slice) {
    if (!range_.touches(slice.begin, slice.end)) return;
    if (whole_ != nullptr) {
      if (slice.duration() >= whole_->resolution()) return;
      carry(track, slice.begin);
    }
    builder_.add(track, slice);
  }

  TrackSet finish() {
    for (size_t track = 0; track < uncarried_.size(); ++track) carry(track, Time::max());
    return builder_.finish();
  }

 private:
  void carry(size_t track, Time until) {
    if (track >= uncarried_.size()) return;
    for (auto& rest = uncarried_[track]; !rest.empty() && rest.front().begin < until;
         rest = rest.subspan(1)) {
      if (rest.front().duration() >= whole_->resolution()) builder_.add(track, rest.front());
    }
  }

  TimeRange range_;
  TrackSetBuilder builder_;
  const TrackSet* whole_;
  std::vector<std::span<const Slice>> uncarried_;
};

Slice slice_of(const TaskSpan& span, TaskState state, uint32_t who) {
  Slice slice = Slice::exact(span.begin, span.end, state, who);
  slice.begins_unseen = span.begins != Bound::seen;
  slice.ends_unseen = span.ends != Bound::seen;
  return slice;
}

}  // namespace

class TileBuilder::State {
 public:
  State(Replay& replay, TileRequest request, const TrackTile* whole)
      : replay_(replay),
        request_(std::move(request)),
        whole_(whole),
        own_threads_(whole == nullptr ? std::make_shared<ThreadTable>() : nullptr),
        cpus_(request_, request_.most_cpu_slices, whole != nullptr ? &whole->cpu_tracks : nullptr),
        threads_(request_, request_.most_thread_slices, whole != nullptr ? &whole->thread_tracks : nullptr),
        scheduler_(replay.model<Scheduler>()) {
    choose_threads();
    choose_time();
    scheduler_.on_cpu_span([this](const TaskSpan& span) {
      if (span.serial == TaskSerial::idle) add_idle(span);
      if (own_threads_ && span.ends == Bound::gap) own_threads_->note_unseen_runs();
    });
    scheduler_.on_span({TaskState::running, TaskState::runnable, TaskState::sleeping, TaskState::blocked,
                        TaskState::idle, TaskState::stopped},
                       [this](const TaskSpan& span) { add(span); });
    subscribe_to_events();
  }

  TrackTile finish() {
    if (read_.end >= whole_range(replay_.trace()).end) {
      scheduler_.visit_open_spans([this](const TaskSpan& span) { add(span); });
      scheduler_.visit_open_idle_spans([this](const TaskSpan& span) { add_idle(span); });
    }
    return {request_, whole_ != nullptr ? whole_->threads : own_threads_, cpus_.finish(), threads_.finish()};
  }

 private:
  void choose_threads() {
    if (request_.threads) {
      for (const ThreadId id : *request_.threads) {
        wanted_.resize(std::max(wanted_.size(), size_t{raw(id)} + 1));
        wanted_[raw(id)] = true;
      }
    }
    if (whole_ == nullptr) return;
    for (size_t track = 0; track < whole_->cpu_tracks.size(); ++track) cpus_.carry_over(track);
    for (uint32_t track = 0; track < whole_->thread_tracks.size(); ++track) {
      if (is_wanted(ThreadId{track / uint32_t{kThreadLanes}})) threads_.carry_over(track);
    }
  }

  void choose_time() {
    Duration margin{};
    if (whole_ != nullptr) {
      margin = whole_->cpu_tracks.resolution();
      if (!request_.threads || !request_.threads->empty())
        margin = std::max(margin, whole_->thread_tracks.resolution());
    }
    const TimeRange all = whole_range(replay_.trace());
    if (request_.range.begin - all.begin > margin) read_.begin = request_.range.begin - margin;
    // The note of a sampled wait comes a little after the wait's end.
    if (!replay_.info().types_named(wait_events::kSampledWait).empty()) margin += std::chrono::seconds(2);
    if (all.end - request_.range.end > margin) read_.end = request_.range.end + margin;
    replay_.read_options().range = read_;
  }

  void subscribe_to_events() {
    Interrupts& interrupts = replay_.model<Interrupts>();
    interrupts.on_span([this, &interrupts](const InterruptSpan& span) {
      const InterruptHandler& handler = interrupts.handler(span.handler);
      // A tasklet runs inside a softirq, which is drawn already.
      if (handler.kind == InterruptKind::tasklet) return;
      add(span.start.cpu, handler.kind == InterruptKind::softirq ? CpuLane::soft_irqs : CpuLane::hard_irqs,
          Slice::exact(span.start.time, span.end, TaskState::running, raw(handler.entry->id)));
    });
    std::vector<const EventType*> drawn = interrupts.types();
    std::erase_if(drawn, [](const EventType* type) { return type->name.starts_with("irq:tasklet"); });
    const SchedEvents& sched = scheduler_.events();
    drawn.push_back(sched.switches);
    for (const EventType& type : replay_.info().types) {
      if (!type.is_sample() || is_one_of(&type, drawn)) continue;
      const bool is_wakeup =
          sched.switches != nullptr && (&type == sched.wakeups || &type == sched.first_wakeups);
      replay_.on(type, [this, is_wakeup](const Event& event) { add(event, !is_wakeup); }, Edges::include);
    }
  }

  bool is_wanted(ThreadId id) const {
    return request_.threads ? raw(id) < wanted_.size() && wanted_[raw(id)] : id != ThreadId::none;
  }

  ThreadId thread_of(const Task& task, Time time) {
    return own_threads_ ? own_threads_->note(task, time) : whole_->threads->find(task.tid, time);
  }

  void add(Cpu cpu, CpuLane lane, const Slice& slice) {
    if (cpu != Cpu::none) cpus_.add(raw(cpu) * kCpuLanes + raw(lane), slice);
  }

  // If this pass did not see a span begin, the scheduler's guess at its start lies before the range read.
  bool is_proven(const TaskSpan& span) const { return span.begin >= read_.begin; }

  void add_idle(const TaskSpan& span) {
    if (is_proven(span)) add(span.cpu, CpuLane::tasks, slice_of(span, TaskState::idle, raw(ThreadId::none)));
  }

  void add(const TaskSpan& span) {
    if (!is_proven(span)) return;
    const ThreadId id = thread_of(span.task, span.begin);
    if (span.state == TaskState::running) {
      add(span.cpu, CpuLane::tasks, slice_of(span, span.state, raw(id)));
      if (own_threads_ && id != ThreadId::none) (*own_threads_)[id].on_cpu += span.duration();
    }
    if (is_wanted(id))
      threads_.add(raw(id) * kThreadLanes + raw(ThreadLane::states),
                   slice_of(span, span.state, raw(span.cpu)));
  }

  void add(const Event& event, bool on_thread) {
    const Slice slice = Slice::exact(event.time, event.time, TaskState::running, raw(event.type->id));
    add(event.cpu, CpuLane::events, slice);
    if (!on_thread) return;
    const ThreadId id = thread_of(*event.task, event.time);
    if (own_threads_ && id != ThreadId::none) ++(*own_threads_)[id].events;
    if (is_wanted(id)) threads_.add(raw(id) * kThreadLanes + raw(ThreadLane::events), slice);
  }

  Replay& replay_;
  TileRequest request_;
  const TrackTile* whole_;
  std::shared_ptr<ThreadTable> own_threads_;
  std::vector<bool> wanted_;
  TimeRange read_;
  TileTracksBuilder cpus_, threads_;
  Scheduler& scheduler_;
};

bool TrackTile::has(ThreadId id) const {
  return !request.threads || std::ranges::binary_search(*request.threads, id);
}

TileBuilder::TileBuilder(Replay& replay, TileRequest request, const TrackTile* whole)
    : state_(std::make_unique<State>(replay, std::move(request), whole)) {}
TileBuilder::~TileBuilder() = default;

TrackTile TileBuilder::finish() { return state_->finish(); }

TrackTile read_tile(const TraceReader& trace, TileRequest request, const TrackTile* whole,
                    const Progress& progress) {
  Replay replay(trace, {});
  TileBuilder builder(replay, std::move(request), whole);
  replay.on_progress(progress);
  replay.run();
  return builder.finish();
}

}  // namespace kreel::analyzer::timeline
