#include "analyzer/timeline/track_writer.h"

#include "analyzer/timeline/viewport.h"

namespace kreel::analyzer::timeline {

// Takes the short slices from this pass, and the long ones from the whole trace's tracks.
class TrackWriter::Tracks {
 public:
  Tracks(const TileRequest& request, size_t most_slices, const TrackSet* whole)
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

  Duration resolution() const { return builder_.resolution(); }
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

TrackWriter::TrackWriter(const TileRequest& request, const TrackTile* whole)
    : whole_(whole),
      wants_all_(!request.threads),
      resolution_(request.resolution),
      own_threads_(whole == nullptr ? std::make_shared<ThreadTable>() : nullptr),
      cpus_(std::make_unique<Tracks>(request, request.most_cpu_slices,
                                     whole != nullptr ? &whole->cpu_tracks : nullptr)),
      threads_(std::make_unique<Tracks>(request, request.most_thread_slices,
                                        whole != nullptr ? &whole->thread_tracks : nullptr)) {
  for (const ThreadId id : request.threads.value_or(std::vector<ThreadId>{})) {
    if (id == ThreadId::none) continue;
    wanted_.resize(std::max(wanted_.size(), size_t{raw(id)} + 1));
    wanted_[raw(id)] = true;
  }
  if (whole == nullptr) return;
  for (size_t track = 0; track < whole->cpu_tracks.size(); ++track) cpus_->carry_over(track);
  for (uint32_t track = 0; track < whole->thread_tracks.size(); ++track) {
    if (is_wanted(ThreadId{track / uint32_t{kThreadLanes}})) threads_->carry_over(track);
  }
}

// The future goes first, and waits for its thread.
TrackWriter::~TrackWriter() = default;

void TrackWriter::hand_over() {
  if (filing_.valid()) filing_.get();
  resolution_ = threads_->resolution();
  batch_.swap(filling_);
  filling_.clear();
  filing_ = std::async(std::launch::async, [this] {
    for (const Entry& entry : batch_) file(entry);
  });
}

void TrackWriter::catch_up() {
  if (filing_.valid()) filing_.get();
  for (const Entry& entry : filling_) file(entry);
  filling_.clear();
  if (own_threads_ && has_unseen_runs_) own_threads_->note_unseen_runs();
}

void TrackWriter::file(const Entry& entry) {
  const auto on_cpu = [&](CpuLane lane, const Slice& slice) {
    if (entry.cpu != Cpu::none) cpus_->add(raw(entry.cpu) * kCpuLanes + raw(lane), slice);
  };
  if (!entry.thread_lane) return on_cpu(entry.cpu_lane, entry.slice);
  const ThreadLane lane = *entry.thread_lane;
  const Time time = lane == ThreadLane::samples ? entry.slice.end : entry.slice.begin;
  const ThreadId id =
      own_threads_ ? own_threads_->note(entry.task, time) : whole_->threads->find(entry.task.tid, time);
  if (is_wanted(id)) threads_->add(raw(id) * kThreadLanes + raw(lane), entry.slice);
  Thread unkept;
  Thread& thread = own_threads_ && id != ThreadId::none ? (*own_threads_)[id] : unkept;
  if (lane == ThreadLane::events || lane == ThreadLane::calls) {
    ++thread.events;
    thread.has_calls |= lane == ThreadLane::calls;
  } else if (entry.slice.state == TaskState::running) {
    (lane == ThreadLane::samples ? thread.sampled : thread.on_cpu) += entry.slice.duration();
    Slice run = entry.slice;
    run.who = raw(id);
    on_cpu(lane == ThreadLane::samples ? CpuLane::samples : CpuLane::tasks, run);
  }
}

void TrackWriter::copy_into(TrackTile& tile) {
  catch_up();
  tile.threads = std::make_shared<ThreadTable>(*own_threads_);
  tile.cpu_tracks = cpus_->so_far();
  tile.thread_tracks = threads_->so_far();
}

void TrackWriter::finish_into(TrackTile& tile) {
  catch_up();
  tile.threads = whole_ != nullptr ? whole_->threads : own_threads_;
  tile.cpu_tracks = cpus_->finish();
  tile.thread_tracks = threads_->finish();
}

}  // namespace kreel::analyzer::timeline
