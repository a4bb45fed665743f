#include "analyzer/timeline/track_tile.h"

#include <algorithm>

#include "analyzer/models/interrupts/interrupts.h"
#include "analyzer/models/scheduler/scheduler.h"
#include "analyzer/models/syscalls/system_calls.h"
#include "analyzer/models/time/wait_kinds.h"
#include "analyzer/replay/missing_events.h"
#include "analyzer/timeline/outline.h"
#include "analyzer/timeline/track_writer.h"
#include "format/base/contains.h"
#include "format/base/printable.h"
#include "format/model/wait_events.h"

namespace kreel::analyzer::timeline {
namespace {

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
        writer_(request_, whole),
        disks_(replay, request_.range, request_.resolution, whole != nullptr ? &whole->disk_tracks : nullptr),
        scheduler_(replay.model<Scheduler>()),
        kinds_(replay.model<WaitKinds>()) {
    if (whole != nullptr) call_names_ = *whole->call_names;
    if (has_threads()) scheduler_.keep_stacks();
    choose_time();
    scheduler_.on_cpu_span([this](const TaskSpan& span) {
      if (span.serial == TaskSerial::idle) add_idle(span);
      if (span.ends == Bound::gap) writer_.note_unseen_runs();
    });
    scheduler_.on_span({TaskState::running, TaskState::runnable, TaskState::sleeping, TaskState::blocked,
                        TaskState::idle, TaskState::stopped},
                       [this](const TaskSpan& span) { add(span); });
    scheduler_.on_sampled_run([this](const TaskSpan& span) { add_sample(span); });
    subscribe_to_calls();
    subscribe_to_events();
  }

  TrackTile draft() {
    TrackTile tile = without_tracks();
    writer_.copy_into(tile);
    return tile;
  }

  TrackTile finish() {
    if (read_.end >= whole_range(replay_.trace()).end) {
      scheduler_.visit_open_spans([this](const TaskSpan& span) { add(span); });
      scheduler_.visit_open_idle_spans([this](const TaskSpan& span) { add_idle(span); });
      if (calls_ != nullptr)
        calls_->visit_open([this](CallId call, const Moment& start) { add_call(call, start, std::nullopt); });
    }
    TrackTile tile = without_tracks();
    writer_.finish_into(tile);
    return tile;
  }

 private:
  TrackTile without_tracks() const {
    return {.request = request_,
            .call_names = std::make_shared<CallNames>(call_names_),
            .disk_tracks = disks_.build()};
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
      writer_.add(span.start.cpu,
                  handler.kind == InterruptKind::softirq ? CpuLane::soft_irqs : CpuLane::hard_irqs,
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
  // If this pass did not see a span begin, the scheduler's guess at its start lies before the range read.
  bool is_proven(const TaskSpan& span) const { return span.begin >= read_.begin; }

  void add_idle(const TaskSpan& span) {
    if (is_proven(span))
      writer_.add(span.cpu, CpuLane::tasks, slice_of(span, TaskState::idle, raw(ThreadId::none)));
  }

  void add(const TaskSpan& span) {
    if (!is_proven(span) || (span.state != TaskState::running && !has_threads())) return;
    Slice slice = slice_of(span, span.state, raw(span.cpu));
    if (is_asleep(span.state)) {
      const TimeKind kind = writer_.keeps_exact(span.duration()) ? kinds_.of(span) : TimeKind::unknown;
      slice.who = raw(kind);
      if (is_loss(kind)) slice.shares.back() = kWholeShare;
    }
    writer_.add(span.task, ThreadLane::states, slice, span.cpu);
  }

  void add_sample(const TaskSpan& span) {
    writer_.add(span.task, ThreadLane::samples,
                Slice::exact(span.begin, span.end, TaskState::running, raw(span.cpu)), span.cpu);
  }

  // Each replay numbers the calls in its own order, and all tiles must use that of the whole trace's.
  std::optional<uint32_t> position_of(CallId call) {
    constexpr size_t kMostCallNames = 4096;
    while (positions_.size() <= raw(call) && positions_.size() < kMostCallNames) {
      const std::string name = printable(calls_->name_of(CallId{static_cast<uint32_t>(positions_.size())}));
      positions_.push_back(static_cast<uint32_t>(std::ranges::find(call_names_, name) - call_names_.begin()));
      if (positions_.back() == call_names_.size() && whole_ == nullptr) call_names_.push_back(name);
    }
    const bool is_named = raw(call) < positions_.size() && positions_[raw(call)] < call_names_.size();
    return is_named ? std::optional(positions_[raw(call)]) : std::nullopt;
  }

  void add_call(CallId call, const Moment& start, std::optional<Time> end) {
    const auto position = position_of(call);
    if (!position) return;
    Slice slice = Slice::exact(start.time, end.value_or(std::max(start.time, replay_.observed_end())),
                               TaskState::running, *position);
    slice.ends_unseen = !end;
    writer_.add(start.task, ThreadLane::calls, slice);
  }

  void add(const Event& event, bool on_thread) {
    const Slice slice = Slice::exact(event.time, event.time, TaskState::running, raw(event.type->id));
    writer_.add(event.cpu, CpuLane::events, slice);
    if (on_thread) writer_.add(*event.task, ThreadLane::events, slice);
  }

  Replay& replay_;
  TileRequest request_;
  const TrackTile* whole_;
  TimeRange read_;
  TrackWriter writer_;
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

TrackTile TileBuilder::draft() { return state_->draft(); }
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
