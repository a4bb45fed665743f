#include "analyzer/files/perfetto/tracks.h"

#include <algorithm>

#include "analyzer/render/cells.h"

namespace kreel::analyzer::perfetto {
namespace {

constexpr size_t kMostLanes = 1024;
// Forgetting a thread only means that it is introduced again.
constexpr size_t kMostThreads = size_t{1} << 17;

bool is_thread(const Task& task) { return raw(task.tid) > 0 && raw(task.pid) > 0; }

// The pid in the upper 32 bits keeps this id above those of all other tracks.
TrackId thread_track(const Task& task) {
  return TrackId{static_cast<uint64_t>(raw(task.pid)) << 32 | static_cast<uint64_t>(raw(task.tid))};
}

}  // namespace

void Tracks::introduce(const Task& task, Time time) {
  if (!is_thread(task)) return;
  if (threads_.size() == kMostThreads) threads_.clear();
  Thread& known = threads_[task.tid];
  if (known.task == task) return;
  known = {task, known.has_track && known.task.pid == task.pid};
  stream_.add(time, trace_packet::kProcessTree, [&](Message& tree) {
    if (raw(task.pid) == raw(task.tid)) {
      Message process(tree, process_tree::kProcesses);
      process.add_int32(process_tree::kPid, raw(task.pid));
      add_text(process, process_tree::kCommandLine, task.comm.view());
    }
    Message thread(tree, process_tree::kThreads);
    thread.add_int32(process_tree::kTid, raw(task.tid));
    add_text(thread, process_tree::kName, task.comm.view());
    thread.add_int32(process_tree::kTgid, raw(task.pid));
  });
}

TrackId Tracks::of(const Task& task, Cpu cpu, Time time) {
  if (!is_thread(task)) {
    TrackId& track = cpus_[cpu];
    if (track == TrackId::none)
      track =
          describe(cpu == Cpu::none ? "No CPU" : "CPU " + std::to_string(raw(cpu)), named("Outside tasks"));
    return track;
  }
  introduce(task, time);
  if (!std::exchange(threads_[task.tid].has_track, true)) {
    stream_.add(std::nullopt, trace_packet::kTrackDescriptor, [&](Message& descriptor) {
      descriptor.add_uint64(track_descriptor::kUuid, raw(thread_track(task)));
      Message thread(descriptor, track_descriptor::kThread);
      thread.add_int32(track_descriptor::kThreadPid, raw(task.pid));
      thread.add_int32(track_descriptor::kThreadTid, raw(task.tid));
    });
  }
  return thread_track(task);
}

TrackId Tracks::named(const std::string& name, TrackId parent) {
  TrackId& track = named_[{parent, name}];
  if (track == TrackId::none) track = describe(name, parent);
  return track;
}

TrackId Tracks::describe(std::string_view name, TrackId parent, uint32_t counter_unit) {
  stream_.add(std::nullopt, trace_packet::kTrackDescriptor, [&](Message& descriptor) {
    descriptor.add_uint64(track_descriptor::kUuid, ++described_);
    add_text(descriptor, track_descriptor::kName, name);
    if (parent != TrackId::none) descriptor.add_uint64(track_descriptor::kParentUuid, raw(parent));
    if (counter_unit != 0)
      Message(descriptor, track_descriptor::kCounter)
          .add_uint32(track_descriptor::kCounterUnit, counter_unit);
  });
  return TrackId{described_};
}

Annotation Tracks::annotate(std::string_view name, Cell value) {
  return {stream_.intern(interned::kAnnotationNames, name), value};
}

void Tracks::add_event(TrackId track, Time time, uint32_t type, const TrackItem& item) {
  stream_.add(time, trace_packet::kTrackEvent, [&](Message& event) {
    event.add_uint32(track_event::kType, type);
    event.add_uint64(track_event::kTrackUuid, raw(track));
    if (item.name_iid != 0) event.add_uint64(track_event::kNameIid, item.name_iid);
    if (!item.name.empty()) add_text(event, track_event::kName, item.name);
    if (item.stack != 0) event.add_uint64(track_event::kCallstackIid, item.stack);
    for (const auto& [name, value] : item.annotations) {
      if (value.kind == CellKind::null) continue;
      Message annotation(event, track_event::kAnnotations);
      annotation.add_uint64(debug_annotation::kNameIid, name);
      if (is_whole_number(value.kind)) {
        annotation.add_uint64(value.kind == CellKind::integer   ? debug_annotation::kInt
                              : value.kind == CellKind::address ? debug_annotation::kPointer
                                                                : debug_annotation::kUint,
                              value.bits);
      } else {
        scratch_.clear();
        append_plain(scratch_, value);
        annotation.add_string(debug_annotation::kString, scratch_);
      }
    }
  });
}

void Tracks::add_instant(TrackId track, Time time, const TrackItem& item) {
  add_event(track, time, track_event::kInstant, item);
}

void Tracks::add_slice(const std::string& track, TrackId parent, Time begin, Time end,
                       const TrackItem& item) {
  std::vector<Lane>& lanes = lanes_[{parent, track}];
  auto lane = std::ranges::find_if(lanes, [&](const Lane& one) { return one.busy_until <= begin; });
  if (lane == lanes.end()) {
    if (lanes.size() == kMostLanes) return add_instant(lanes.front().track, begin, item);
    lane = lanes.insert(lane, {describe(track, parent), begin});
  }
  lane->busy_until = std::max(begin, end);
  add_event(lane->track, begin, track_event::kSliceBegin, item);
  add_event(lane->track, lane->busy_until, track_event::kSliceEnd, {});
}

void Tracks::add_counter(const CounterReading& reading) {
  const CounterInfo& counter = reading.counter;
  if (counter.index >= counters_.size()) counters_.resize(counter.index + 1);
  TrackId& track = counters_[counter.index];
  if (track == TrackId::none) {
    constexpr std::array kUnits{track_descriptor::kCount, track_descriptor::kBytes,
                                track_descriptor::kNanoseconds};
    track = describe(counter.name, named(counter.group, named("Counters")), kUnits[raw(counter.unit)]);
  }
  stream_.add(reading.point.time, trace_packet::kTrackEvent, [&](Message& event) {
    event.add_uint32(track_event::kType, track_event::kCounter);
    event.add_uint64(track_event::kTrackUuid, raw(track));
    event.add_int64(track_event::kCounterValue, reading.point.value);
  });
}

}  // namespace kreel::analyzer::perfetto
