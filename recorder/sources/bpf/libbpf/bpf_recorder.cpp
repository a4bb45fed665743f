// Reads the BPF maps periodically on a worker, and writes them as notes.
#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <set>

#include "format/base/units.h"
#include "recorder/log/messages.h"
#include "recorder/machine/clock.h"
#include "recorder/sources/bpf/libbpf/loaded_programs.h"
#include "recorder/sources/bpf/libbpf/map_source.h"
#include "recorder/sources/extension.h"
#include "recorder/threads/worker.h"

namespace kreel::recorder {
namespace {

using namespace std::chrono_literals;

constexpr uint64_t kDefaultRoundBytes = 1 << 20;
constexpr uint64_t kRoundsInMemory = 64;
// How long to wait for the final readings. The wait at a snapshot is short, as events keep coming.
constexpr Duration kSnapshotPatience = 100ms, kEndPatience = 5s;

struct Round {
  Time time{};
  std::vector<MapNote> notes;
};

class MapSet {
 public:
  explicit MapSet(const std::deque<BpfObject>& objects) {
    std::set<std::string> names;
    for (const BpfObject& object : objects) {
      for (MapSource& source : find_map_sources(object)) {
        while (!names.insert(source.name).second) source.name = object.name() + "." + source.name;
        maps_.push_back({std::move(source)});
      }
    }
    if (maps_.size() <= bpf_limits::kMaps) return;
    warn(fmt::format("a trace holds at most {} maps and variables, so it will lack '{}' and later ones",
                     bpf_limits::kMaps, maps_[bpf_limits::kMaps].source.name));
    maps_.resize(bpf_limits::kMaps);
  }

  bool empty() const { return maps_.empty(); }

  size_t buffer_bytes() const {
    size_t most = 0;
    for (const Map& map : maps_) most = std::max(most, map.source.buffer_bytes());
    return most;
  }

  // Each map may take an equal share of the remaining bytes. Maps that were small last time go first, so that
  // larger ones get what they leave. If a map was cut short and the order has changed, all are read again.
  Round read(size_t bytes) {
    Round round = read_in_order(bytes);
    const bool was_in_order = std::ranges::is_sorted(maps_, {}, &Map::last_size);
    std::ranges::stable_sort(maps_, {}, &Map::last_size);
    if (was_in_order || std::ranges::none_of(round.notes, &MapNote::is_cut_short)) return round;
    round.notes.clear();
    return read_in_order(bytes);
  }

 private:
  struct Map {
    MapSource source;
    size_t last_size = 0;
  };

  Round read_in_order(size_t bytes) {
    Round round;
    for (Map& map : maps_) {
      const size_t share = bytes / (maps_.size() - round.notes.size());
      const MapNote& note = round.notes.emplace_back(map.source.read(share));
      map.last_size = note.is_cut_short ? SIZE_MAX : note.data.size();
      bytes -= std::min(bytes, note.data.size());
    }
    round.time = now();
    return round;
  }

  std::vector<Map> maps_;
};

class BpfRecorder final : public Extension {
 public:
  explicit BpfRecorder(const BpfRequest& request)
      : interval_(request.options.interval.value_or(std::chrono::seconds(1))),
        patience_(request.takes_snapshots ? kSnapshotPatience : kEndPatience),
        round_bytes_(std::min<uint64_t>(
            request.max_memory ? *request.max_memory / kRoundsInMemory : kDefaultRoundBytes,
            bpf_limits::kRoundBytes)),
        programs_(request),
        maps_(programs_.objects()),
        initial_(maps_.read(round_bytes_)),
        worker_(request.inbox) {
    programs_.attach();
  }

  // One round in buffers that may have doubled, plus a batch of entries in both raw and decoded form.
  size_t memory_needed() const override {
    return maps_.empty() ? 0 : 2 * round_bytes_ + 3 * maps_.buffer_bytes();
  }

  void prepare(TraceInfo& info, WriterOptions& options) override {
    programs_.mark_filtered(info.types);
    if (maps_.empty()) return;
    note_type_ = info.add_type(make_map_note_type());
    info.settings.set(kBpfIntervalSetting, std::to_string(interval_.count()));
    // A round may be added to an almost full chunk, and the file's size limit relies on the size of chunks.
    round_bytes_ = std::min(round_bytes_, options.chunk_bytes / 2);
    options.chunk_bytes -= round_bytes_;
  }

  Duration period() const override { return interval_; }

  void run(TraceWriter& writer, Time /*now*/) override {
    if (initial_) return write_initial(writer);
    collect(writer);
    ask();
  }

  bool after_round(TraceWriter& writer) override {
    collect(writer);
    return false;
  }

  void settle(TraceWriter& writer, Time end) override {
    if (initial_) write_initial(writer);
    const auto deadline = std::chrono::steady_clock::now() + patience_;
    const auto await = [&] {
      if (pending_.valid()) pending_.wait_until(deadline);
      collect(writer, end);
    };
    await();
    ask();
    await();
    if (pending_.valid()) warn("the BPF maps are slow to read, so their final values are missing");
  }

 private:
  void ask() {
    if (pending_.valid() || maps_.empty()) return;
    const auto job =
        std::make_shared<std::packaged_task<Round()>>([this] { return maps_.read(round_bytes_); });
    pending_ = job->get_future();
    // The reply only wakes the drain thread.
    worker_.post([job] {
      (*job)();
      return Reply([] {});
    });
  }

  void collect(TraceWriter& writer, Time latest = kEndOfTime) {
    if (!pending_.valid() || pending_.wait_for(0s) != std::future_status::ready) return;
    const Round round = pending_.get();
    for (const MapNote& note : round.notes) {
      write(writer, note, std::min(round.time, latest));
      if (!note.is_cut_short || !cut_short_.insert(note.name).second) continue;
      warn(fmt::format(
          "the BPF map {} is cut short. All maps share {} per reading, which grows with --max-memory "
          "and --max-size up to {}",
          note.name, format_size(round_bytes_), format_size(bpf_limits::kRoundBytes)));
    }
  }

  // Writes what the maps held before any program ran. The size limit was not yet known when they were read.
  void write_initial(TraceWriter& writer) {
    size_t left = round_bytes_;
    for (const MapNote& note : initial_->notes) {
      if (note.data.size() > left) continue;
      left -= note.data.size();
      write(writer, note, writer.info().start);
    }
    initial_.reset();
  }

  void write(TraceWriter& writer, const MapNote& note, Time time) const {
    const Task nobody;
    writer.add({time, Cpu::none, note_type_, &nobody, StackRef::none, MapRecord(note).get()});
  }

  const Duration interval_;
  const Duration patience_;
  size_t round_bytes_;
  LoadedPrograms programs_;
  MapSet maps_;  // only the worker uses it once recording has begun
  std::optional<Round> initial_;
  TypeId note_type_{};
  std::future<Round> pending_;
  std::set<std::string> cut_short_;
  Worker worker_;
};

}  // namespace

std::unique_ptr<Extension> make_bpf_recorder(const BpfRequest& request) {
  const bool has_filters = std::ranges::any_of(
      request.events, [](const PlannedEvent& event) { return !event.bpf_filters.empty(); });
  if (request.options.objects.empty() && !has_filters) return nullptr;
  return std::make_unique<BpfRecorder>(request);
}

}  // namespace kreel::recorder
