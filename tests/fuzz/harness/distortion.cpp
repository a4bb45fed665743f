#include "harness/distortion.h"

#include <algorithm>

#include "analyzer/files/rewrite/trace_copy.h"
#include "format/base/limits.h"
#include "format/file/frames/index_table.h"
#include "format/recording/selectors/attributes.h"
#include "harness/dice.h"
#include "harness/memory_trace.h"
#include "harness/unpacked.h"

namespace kreel::fuzz {

using namespace analyzer;

namespace {

std::string odd_text(Dice& dice) {
  const std::string texts[] = {"",
                               std::string(kPlantedTag) + "\x1b[2J\"'&;\n\xff",
                               "=1+1,\r",
                               std::string(300, '\xe2'),
                               std::to_string(dice.extreme()),
                               std::to_string(static_cast<int64_t>(dice.extreme())),
                               "1e999",
                               "nan"};
  return dice.pick(texts);
}

Cpu odd_cpu(Dice& dice) {
  const Cpu cpus[] = {Cpu{0}, Cpu{1}, Cpu{2}, Cpu{64}, Cpu{limits::kCpus - 1}, Cpu::none};
  return dice.pick(cpus);
}

// Slots stay where they are, so the events still fit.
void distort_type(EventType& type, Dice& dice) {
  const std::vector<std::string> attributes = attribute_names();
  if (dice.one_in(8)) type.source = static_cast<EventSource>(dice.below(raw(EventSource::note) + 1));
  if (dice.one_in(8)) type.whole_machine = !type.whole_machine;
  if (dice.one_in(8)) (dice.one_in(2) ? type.filter : type.selector) = odd_text(dice);
  if (dice.one_in(4)) type.attributes.set(dice.pick(attributes), odd_text(dice));
  if (type.fields.empty()) return;
  Field& field = dice.pick(type.fields);
  if (dice.one_in(4)) type.attributes.set(dice.pick(attributes), field.name);
  if (dice.one_in(4)) std::swap(field.name, dice.pick(type.fields).name);
  if (dice.one_in(4)) field.name = odd_text(dice);
  if (dice.one_in(4)) field.is_signed = !field.is_signed;
  if (dice.one_in(4)) field.element_size = 1 << dice.below(4);
  if (dice.one_in(8)) field.pointee = static_cast<Pointee>(dice.below(raw(Pointee::string) + 1));
}

void distort_info(TraceInfo& info, Dice& dice) {
  std::string* const texts[] = {&info.host,  &info.kernel_release, &info.architecture,
                                &info.clock, &info.scope.cgroup,   &info.wall_clock.zone};
  std::vector<Properties::Entry> settings(info.settings.begin(), info.settings.end());
  if (dice.one_in(6)) *dice.pick(texts) = odd_text(dice);
  if (dice.one_in(2) && !settings.empty()) info.settings.set(dice.pick(settings).first, odd_text(dice));
  if (dice.one_in(8)) (dice.one_in(2) ? info.cpus : info.scope.cpus).push_back(odd_cpu(dice));
  if (dice.one_in(16)) info.cpus.clear();
  if (dice.one_in(16)) info.scope = {};
  if (dice.one_in(16)) info.scope.pids.push_back(static_cast<Pid>(dice.extreme()));
  if (dice.one_in(16)) info.pid_namespace = dice.below(2);
  if (dice.one_in(16)) info.wall_clock.unix_ns = static_cast<int64_t>(dice.extreme() >> 2);
  if (dice.one_in(16)) info.wall_clock.utc_offset_seconds = static_cast<int32_t>(dice.extreme());
  if (info.types.empty()) return;
  if (dice.one_in(6)) std::swap(dice.pick(info.types).name, dice.pick(info.types).name);
  if (dice.one_in(12))
    dice.pick(info.types).name = dice.one_in(2) ? dice.pick(info.types).name : odd_text(dice);
  for (uint64_t count = dice.below(3); count > 0; --count) distort_type(dice.pick(info.types), dice);
}

class Distortion final : public Rewrite {
 public:
  explicit Distortion(uint64_t seed) : dice_(seed), rarity_(uint64_t{8} << dice_.below(7)) {}

  void start(CopyPlan& plan) override {
    plan.complete = false;
    type_count_ = plan.info.types.size();
    if (dice_.one_in(2)) distort_info(plan.info, dice_);
  }

  void on_event(const Event& source) override {
    if (dice_.one_in(4 * rarity_)) pause();
    if (dice_.one_in(4 * rarity_)) add_gap(source.time);
    Event event = source;
    event.time = moved(event.time);
    if (dice_.one_in(rarity_)) event.task = odd_task(*event.task);
    if (dice_.one_in(2 * rarity_)) event.cpu = odd_cpu(dice_);
    if (dice_.one_in(2 * rarity_)) event.stack = nullptr;
    if (dice_.one_in(rarity_ / 4) && !event.type->fields.empty()) event.record = odd_record(event);
    const uint64_t copies = dice_.one_in(rarity_) ? dice_.below(4) : 1;
    for (uint64_t i = 0; i < copies; ++i) Rewrite::on_event(event);
    earlier_task_ = dice_.one_in(8) ? *source.task : earlier_task_;
  }

  void on_gap(const Gap& source) override {
    Gap gap = source;
    gap.begin = moved(gap.begin);
    gap.end = moved(gap.end);
    if (!dice_.one_in(4)) Rewrite::on_gap(gap);
  }

  void on_time(Time watermark) override { Rewrite::on_time(moved(watermark)); }

  const Symbol* symbol(const Module& module, uint64_t offset) override {
    if (!dice_.one_in(4 * rarity_)) return Rewrite::symbol(module, offset);
    symbol_ = {offset, dice_.extreme(), odd_text(dice_)};
    return &symbol_;
  }

 private:
  Time moved(Time time) const { return std::min(std::min(time, kEndOfTime) + delay_, kEndOfTime); }

  // Mostly up to a minute, as lockups take; now and then, up to the end of time.
  Duration some_duration() {
    return Duration{int64_t{1} << (dice_.one_in(8) ? dice_.below(62) : 20 + dice_.below(17))};
  }

  void pause() { delay_ = std::min(delay_ + some_duration(), kEndOfTime.time_since_epoch()); }

  void add_gap(Time time) {
    Gap gap{.begin = moved(time),
            .end = moved(time + some_duration() / 1024),
            .cpu = odd_cpu(dice_),
            .reason = static_cast<GapReason>(dice_.below(raw(kLastGapReason) + 1)),
            .lost = dice_.extreme()};
    if (dice_.one_in(2)) gap.types.push_back({static_cast<TypeId>(dice_.below(type_count_)), gap.lost});
    Rewrite::on_gap(gap);
  }

  const Task* odd_task(const Task& task) {
    task_ = dice_.one_in(2) ? earlier_task_ : task;
    if (dice_.one_in(3)) task_.tid = static_cast<Tid>(dice_.extreme());
    if (dice_.one_in(3)) task_.pid = static_cast<Pid>(dice_.extreme());
    if (dice_.one_in(3)) task_.comm = Comm(odd_text(dice_));
    if (dice_.one_in(6)) task_.birth = time_from_ns(static_cast<int64_t>(dice_.extreme() >> 2));
    if (dice_.one_in(4)) task_.cgroup = odd_cgroup();
    return &task_;
  }

  const Cgroup* odd_cgroup() {
    const std::string path = (dice_.one_in(4) ? "" : "/") + odd_text(dice_), container = odd_text(dice_);
    return dice_.one_in(8) ? nullptr : cgroups_.intern({path, container, odd_text(dice_)});
  }

  Record odd_record(const Event& event) {
    values_.assign(event.record.values, event.record.values + event.type->slot_count);
    strings_.clear();
    const Field& chosen = dice_.pick(event.type->fields);
    for (const Field& field : event.type->fields) {
      if (!field.holds_text()) continue;
      values_[field.slot] = strings_.size();
      strings_.push_back(&field == &chosen ? odd_bytes(event.record.text(field)) : event.record.text(field));
    }
    if (!chosen.holds_text()) {
      const uint64_t numbers[] = {dice_.extreme(), dice_.extreme(), dice_.below(300), dice_.pick(values_),
                                  static_cast<uint64_t>(raw(earlier_task_.tid))};
      values_[chosen.slot + dice_.below(chosen.slot_count)] = dice_.pick(numbers);
    }
    return {values_.data(), strings_.data()};
  }

  // A field can have a format of its own, as a BPF map or a copy of a stack has.
  std::string_view odd_bytes(std::string_view bytes) {
    text_ = bytes.size() < 32 || dice_.one_in(8) ? odd_text(dice_) : std::string(bytes);
    if (text_ == bytes && !bytes.empty()) dice_.pick(text_) = static_cast<char>(dice_.extreme());
    return text_;
  }

  Dice dice_;
  uint64_t rarity_;
  size_t type_count_ = 0;
  Duration delay_{};
  Task task_, earlier_task_;
  CgroupPool cgroups_;
  Symbol symbol_;
  std::string text_;
  std::vector<uint64_t> values_;
  std::vector<std::string_view> strings_;
};

struct EndingSink final : FrameSink {
  void begin(const FileHeader& header) override { memory.begin(header); }
  void write(const FrameHeader& header, ByteSpan frame) override {
    memory.write(header, frame);
    last = header;
  }

  MemorySink memory;
  FrameHeader last;
};

}  // namespace

Bytes distort(const TraceReader& trace, uint64_t seed) {
  Distortion distortion(seed);
  EndingSink sink;
  const WriterOptions writer{.chunk_bytes = 32 << 10,
                             .segment_bytes = seed % 8 == 0 ? 1U : 1U << 20,
                             .segment_duration = Duration::max(),
                             .compression_level = -5};
  copy_trace(trace, sink, std::array<Rewrite*, 1>{&distortion}, {.writer = writer});
  Bytes unpacked = unpack(sink.memory.bytes);

  // The copy would end when its source does, before the events that were moved.
  FrameHeader end = sink.last;
  end.kind = FrameKind::end;
  ++end.segment;
  ++end.sequence;
  if (seed % 5 != 0) append_unpacked(unpacked, end, encode_end({std::max(end.watermark, end.horizon)}));
  return unpacked;
}

}  // namespace kreel::fuzz
