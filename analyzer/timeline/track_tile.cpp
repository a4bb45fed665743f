#include "analyzer/timeline/track_tile.h"

#include <algorithm>

#include "analyzer/models/interrupts/interrupts.h"
#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/models/syscalls/system_calls.h"
#include "analyzer/models/time/wait_kinds.h"
#include "analyzer/replay/missing_events.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/viewport.h"
#include "format/base/contains.h"
#include "format/base/printable.h"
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

  // Whether a slice this long is drawn by itself, and is not taken from the whole trace's tracks.
  bool keeps_exact(Duration duration) const {
    return duration >= builder_.resolution() && (whole_ == nullptr || duration < whole_->resolution());
  }

  TrackSet so_far() const { return builder_.so_far(); }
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
        disks_(replay, request_.range, request_.resolution, whole != nullptr ? &whole->disk_tracks : nullptr),
        scheduler_(replay.model<Scheduler>()),
        kinds_(replay.model<WaitKinds>()) {
    if (whole != nullptr) call_names_ = *whole->call_names;
    if (has_threads()) scheduler_.keep_stacks();
    choose_threads();
    choose_time();
    scheduler_.on_cpu_span([this](const TaskSpan& span) {
      if (span.serial == TaskSerial::idle) add_idle(span);
      if (own_threads_ && span.ends == Bound::gap) own_threads_->note_unseen_runs();
    });
    scheduler_.on_span({TaskState::running, TaskState::runnable, TaskState::sleeping, TaskState::blocked,
                        TaskState::idle, TaskState::stopped},
                       [this](const TaskSpan& span) { add(span); });
    scheduler_.on_sampled_run([this](const TaskSpan& span) { add_sample(span); });
    subscribe_to_calls();
    subscribe_to_events();
  }

  TrackTile draft() const {
    return {request_,
            std::make_shared<ThreadTable>(*own_threads_),
            std::make_shared<CallNames>(call_names_),
            cpus_.so_far(),
            threads_.so_far(),
            disks_.build()};
  }

  TrackTile finish() {
    if (read_.end >= whole_range(replay_.trace()).end) {
      scheduler_.visit_open_spans([this](const TaskSpan& span) { add(span); });
      scheduler_.visit_open_idle_spans([this](const TaskSpan& span) { add_idle(span); });
      if (calls_ != nullptr)
        calls_->visit_open([this](CallId call, const Moment& start) { add_call(call, start, std::nullopt); });
    }
    return {request_,
            whole_ != nullptr ? whole_->threads : own_threads_,
            std::make_shared<CallNames>(call_names_),
            cpus_.finish(),
            threads_.finish(),
            disks_.build()};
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
      if (has_threads()) margin = std::max(margin, whole_->thread_tracks.resolution());
      if (!whole_->disk_tracks.disks.empty()) margin = std::max(margin, kShortestOfSpeed[kQuickSpeeds]);
    }
    const TimeRange all = whole_range(replay_.trace());
    if (request_.range.begin - all.begin > margin) read_.begin = request_.range.begin - margin;
    // The note of a sampled wait comes a little after the wait's end.
    if (!replay_.info().types_named(wait_events::kSampledWait).empty()) margin += std::chrono::seconds(2);
    if (all.end - request_.range.end > margin) read_.end = request_.range.end + margin;
    replay_.read_options().range = read_;
  }

  void subscribe_to_calls() try {
    calls_ = &replay_.model<SystemCalls>();
    calls_->on_call([this](CallId call, const Moment& start, const Event& exit, int64_t) {
      add_call(call, start, exit.time);
    });
  } catch (const MissingEvents&) {
    // Threads then have no lane of calls.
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
      const bool on_thread = !is_wakeup && (calls_ == nullptr || !is_one_of(&type, calls_->types()));
      replay_.on(type, {}, [this, on_thread](const Event& event) { add(event, on_thread); }, Edges::include);
    }
  }

  bool has_threads() const { return !request_.threads || !request_.threads->empty(); }
  bool is_wanted(ThreadId id) const {
    return request_.threads ? raw(id) < wanted_.size() && wanted_[raw(id)] : id != ThreadId::none;
  }

  ThreadId thread_of(const Task& task, Time time) {
    return own_threads_ ? own_threads_->note(task, time) : whole_->threads->find(task.tid, time);
  }

  void add(Cpu cpu, CpuLane lane, const Slice& slice) {
    if (cpu != Cpu::none) cpus_.add(raw(cpu) * kCpuLanes + raw(lane), slice);
  }

  void add(ThreadId id, ThreadLane lane, const Slice& slice) {
    if (is_wanted(id)) threads_.add(raw(id) * kThreadLanes + raw(lane), slice);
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
    if (!is_wanted(id)) return;
    Slice slice = slice_of(span, span.state, raw(span.cpu));
    if (is_asleep(span.state)) {
      const TimeKind kind = threads_.keeps_exact(span.duration()) ? kinds_.of(span) : TimeKind::unknown;
      slice.who = raw(kind);
      if (is_loss(kind)) slice.shares.back() = kWholeShare;
    }
    add(id, ThreadLane::states, slice);
  }

  void add_sample(const TaskSpan& span) {
    const ThreadId id = thread_of(span.task, span.end);
    if (own_threads_ && id != ThreadId::none) (*own_threads_)[id].sampled += span.duration();
    add(span.cpu, CpuLane::samples, Slice::exact(span.begin, span.end, TaskState::running, raw(id)));
    add(id, ThreadLane::samples, Slice::exact(span.begin, span.end, TaskState::running, raw(span.cpu)));
  }

  // Each replay numbers the calls in its own order, and all tiles must use that of the whole trace's.
  std::optional<uint32_t> position_of(CallId call) {
    constexpr size_t kMostCallNames = 4096;
    while (positions_.size() <= raw(call) && positions_.size() < kMostCallNames) {
      const std::string name = printable(calls_->name_of(CallId{static_cast<uint32_t>(positions_.size())}));
      positions_.push_back(static_cast<uint32_t>(std::ranges::find(call_names_, name) - call_names_.begin()));
      if (positions_.back() == call_names_.size()) call_names_.push_back(name);
    }
    return raw(call) < positions_.size() ? std::optional(positions_[raw(call)]) : std::nullopt;
  }

  void add_call(CallId call, const Moment& start, std::optional<Time> end) {
    const ThreadId id = thread_of(start.task, start.time);
    const auto position = is_wanted(id) ? position_of(call) : std::nullopt;
    if (!position) return;
    if (own_threads_) {
      ++(*own_threads_)[id].events;
      (*own_threads_)[id].has_calls = true;
    }
    Slice slice = Slice::exact(start.time, end.value_or(std::max(start.time, replay_.observed_end())),
                               TaskState::running, *position);
    slice.ends_unseen = !end;
    add(id, ThreadLane::calls, slice);
  }

  void add(const Event& event, bool on_thread) {
    const Slice slice = Slice::exact(event.time, event.time, TaskState::running, raw(event.type->id));
    add(event.cpu, CpuLane::events, slice);
    if (!on_thread) return;
    const ThreadId id = thread_of(*event.task, event.time);
    if (own_threads_ && id != ThreadId::none) ++(*own_threads_)[id].events;
    add(id, ThreadLane::events, slice);
  }

  Replay& replay_;
  TileRequest request_;
  const TrackTile* whole_;
  std::shared_ptr<ThreadTable> own_threads_;
  std::vector<bool> wanted_;
  TimeRange read_;
  TileTracksBuilder cpus_, threads_;
  DiskTracksBuilder disks_;
  Scheduler& scheduler_;
  WaitKinds& kinds_;
  SystemCalls* calls_ = nullptr;
  CallNames call_names_;
  std::vector<uint32_t> positions_;  // in call_names_, by CallId
};

bool TrackTile::has(ThreadId id) const {
  return !request.threads || std::ranges::binary_search(*request.threads, id);
}

TileBuilder::TileBuilder(Replay& replay, TileRequest request, const TrackTile* whole)
    : state_(std::make_unique<State>(replay, std::move(request), whole)) {}
TileBuilder::~TileBuilder() = default;

TrackTile TileBuilder::draft() const { return state_->draft(); }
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
