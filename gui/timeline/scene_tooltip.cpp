#include "gui/timeline/scene_tooltip.h"

#include <fmt/core.h>

#include "analyzer/models/disks/block_request.h"
#include "analyzer/replay/trace_warnings.h"
#include "format/base/printable.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "gui/session/words.h"

namespace kreel::gui {
namespace {

using namespace timeline;
using timeline::Row;
using Lines = std::vector<std::string>;

constexpr int kReachPixels = 3;

std::string length_words(const Slice& slice) {
  return (slice.begins_unseen || slice.ends_unseen ? "at least " : "") + format_duration(slice.duration());
}

std::string share_words(const Slice& slice, size_t state) {
  const int percent = slice.shares[state] * 100 / kWholeShare;
  return fmt::format("{} {}% of the time",
                     state == 2 ? "blocked or behind a lock" : state_words(kMeasuredStates[state]),
                     percent > 0 ? fmt::format("about {}", percent) : "under 1");
}

void describe_spans(Lines& lines, const TrackTile& tile, const Row& row, Time time, Duration reach) {
  const bool is_cpu = row.kind == RowKind::cpu;
  const Slice* slice =
      (is_cpu ? tile.track(row.cpu, CpuLane::tasks) : tile.track(row.thread, ThreadLane::states))
          .at(time, reach);
  if (slice == nullptr) return;
  const bool names_task = is_cpu && ThreadId{slice->who} != ThreadId::none;
  const std::string task = names_task ? task_label((*tile.threads)[ThreadId{slice->who}].task) : "";
  if (slice->is_merged) {
    lines.push_back("Several spans in " + format_duration(slice->duration()) +
                    (names_task ? ", among them " + task : ""));
    for (size_t i = 0; i < kMeasuredStates.size(); ++i) {
      if (slice->shares[i] > 0) lines.push_back(share_words(*slice, i));
    }
  } else if (is_cpu) {
    lines.push_back((slice->state == TaskState::idle ? "idle" : task + " running") + " for " +
                    length_words(*slice));
  } else {
    const std::string where = slice->state == TaskState::running ? fmt::format(" on CPU {}", slice->who) : "";
    lines.push_back(state_words(*slice) + where + " for " + length_words(*slice));
  }
}

void describe_events(Lines& lines, const TraceInfo& info, const Track& track, Time time, Duration reach) {
  const Slice* slice = track.at(time, reach);
  if (slice == nullptr) return;
  const std::string name = printable(info.type(TypeId{slice->who}).name);
  if (slice->is_merged) {
    lines.push_back(name + (slice->is_mixed ? " and other events" : ", several times"));
  } else {
    lines.push_back(slice->duration() > Duration{} ? name + " for " + length_words(*slice) : name);
  }
}

// `name_of` takes a slice's `who`.
void describe_named(Lines& lines, const Slice* slice, std::string_view plural,
                    const std::function<std::string(uint32_t)>& name_of) {
  if (slice == nullptr) return;
  lines.push_back(slice->is_merged ? fmt::format("Several {}, among them {}", plural, name_of(slice->who))
                                   : name_of(slice->who) + " for " + length_words(*slice));
}

void describe_sample(Lines& lines, const TrackTile& tile, const Row& row, Time time) {
  const bool is_cpu = row.kind == RowKind::cpu;
  const Slice* slice =
      (is_cpu ? tile.track(row.cpu, CpuLane::samples) : tile.track(row.thread, ThreadLane::samples)).at(time);
  if (slice == nullptr) return;
  const bool names_task = is_cpu && ThreadId{slice->who} != ThreadId::none;
  lines.push_back((names_task ? task_label((*tile.threads)[ThreadId{slice->who}].task) + " " : "") +
                  "running, by a CPU sample");
}

Lines describe_row(const Scene& scene, const Row& row, const Spot& spot) {
  const Time time = spot.time;
  const Duration reach = spot.reach;
  const Session& session = scene.session;
  const TraceInfo& info = session.trace()->reader.info();
  Lines lines{row.label + (row.note.empty() ? "" : " " + row.note) + " at " +
              time_words(time, session.origin())};
  if (row.kind == RowKind::curve) {
    const auto points = row.curve->points({time, time + Duration{1}});
    if (points.empty()) return {};
    const Curve::Point& point = points.back();
    lines.push_back(row.curve->format(point.low) +
                    (point.high > point.low ? " to " + row.curve->format(point.high) : ""));
    return lines;
  }
  const TrackTile* tile = scene.tile_of(row);
  if (row.kind == RowKind::disk) {
    const DiskTracks& disks = (session.survey() != nullptr ? *tile : *session.tracks()->tile).disk_tracks;
    describe_named(
        lines, disks.track(row.disk, spot.speed).at(time, reach), "requests",
        [](uint32_t operation) { return std::string(to_string(static_cast<BlockOperation>(operation))); });
  } else if (tile != nullptr && row.kind != RowKind::levels) {
    describe_spans(lines, *tile, row, time, reach);
    describe_sample(lines, *tile, row, time);
    if (row.kind == RowKind::thread) {
      describe_named(lines, tile->track(row.thread, ThreadLane::calls).at(time, reach), "system calls",
                     [&](uint32_t call) { return (*tile->call_names)[call]; });
      describe_events(lines, info, tile->track(row.thread, ThreadLane::events), time, reach);
    } else {
      for (const CpuLane lane : {CpuLane::hard_irqs, CpuLane::soft_irqs, CpuLane::events})
        describe_events(lines, info, tile->track(row.cpu, lane), time, reach);
    }
  }
  const Gap* gap = session.trace()->outline.gaps.at(time, reach, row.cpu);
  if (gap == nullptr && session.survey() != nullptr) gap = session.survey()->damage.at(time, reach, row.cpu);
  if (gap != nullptr) lines.push_back(describe(*gap, session.origin()));
  return lines;
}

}  // namespace

std::string describe_point(const Scene& scene, QPoint point) {
  const Time time = scene.time_at(point.x());
  const Duration reach = scene.view.pixel() * kReachPixels;
  if (const Flag* flag = scene.flag_at(point)) return printable(flag->focus.title);
  if (scene.flags.contains(point) && scene.session.tracks() != nullptr) {
    const auto& marks = scene.session.tracks()->marks;
    const auto mark = std::ranges::lower_bound(marks, time - reach, {}, &UserMark::time);
    if (mark != marks.end() && mark->time <= time + reach)
      return "Mark at " + time_words(mark->time, scene.session.origin()) + "\n" + mark->text;
  }
  const PlacedRow* placed = scene.row_at(point.y());
  if (placed == nullptr || placed->row->is_heading()) return "";
  const Row& row = *placed->row;
  if (point.x() >= scene.tracks.left())
    return join(describe_row(scene, row, scene.spot_at(*placed, point, kReachPixels)), "\n");
  if (row.kind != RowKind::thread) return row.curve != nullptr ? row.curve->name() : row.label;
  const auto& threads = *scene.session.tracks()->tile->threads;
  const Thread& thread = threads[row.thread];
  const bool has_run = thread.on_cpu + thread.sampled > Duration{};
  return task_label(row.task) +
         (has_run ? "\n" + threads.describe_on_cpu(thread.on_cpu, thread.sampled) : "");
}

}  // namespace kreel::gui
