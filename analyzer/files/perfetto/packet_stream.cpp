#include "analyzer/files/perfetto/packet_stream.h"

#include "format/base/printable.h"

namespace kreel::analyzer::perfetto {
namespace {

constexpr uint32_t kSequence = 1;
constexpr size_t kPacketBlock = 256 << 10;

}  // namespace

void add_text(Message& message, uint32_t tag, std::string_view bytes) {
  message.add_string(tag, printable(bytes));
}

PacketStream::PacketStream(Replay& replay, const OutputFile& file) : replay_(replay), file_(file) {
  write_clocks();
  // The meaning of prev_state depends on the release.
  add(std::nullopt, trace_packet::kSystemInfo, [&](Message& info) {
    Message name(info, system_info::kUtsname);
    name.add_string(system_info::kSysname, "Linux");
    add_text(name, system_info::kRelease, replay.info().kernel_release);
    add_text(name, system_info::kMachine, replay.info().architecture);
  });
}

// Perfetto assumes that times are CLOCK_BOOTTIME, especially those of ftrace events. A trace has only
// CLOCK_MONOTONIC, so the two clocks are declared equal.
void PacketStream::write_clocks() {
  const WallClock& wall = replay_.info().wall_clock;
  const int64_t now = to_ns(wall.unix_ns != 0 ? wall.time : replay_.origin());
  add(std::nullopt, trace_packet::kClockSnapshot, [&](Message& snapshot) {
    const auto add_clock = [&](uint32_t id, int64_t ns) {
      Message clock(snapshot, clock_snapshot::kClocks);
      clock.add_uint32(clock_snapshot::kClockId, id);
      clock.add_int64(clock_snapshot::kTimestamp, ns);
    };
    add_clock(clock_snapshot::kBoottime, now);
    add_clock(clock_snapshot::kMonotonic, now);
    if (wall.unix_ns > 0) add_clock(clock_snapshot::kRealtime, wall.unix_ns);
  });
}

void PacketStream::add_encoded(std::optional<Time> time, uint32_t tag, const std::string& content) {
  if (out_.size() >= kPacketBlock) flush();
  Message trace(out_);
  Message packet(trace, trace::kPacket);
  if (time) packet.add_int64(trace_packet::kTimestamp, to_ns(*time));
  packet.add_uint32(trace_packet::kSequenceId, kSequence);
  packet.add_uint32(trace_packet::kSequenceFlags,
                    is_first_ ? trace_packet::kStateCleared : trace_packet::kNeedsState);
  if (std::exchange(is_first_, false)) packet.add_bool(trace_packet::kFirstOnSequence, true);
  if (!interned_.empty()) packet.add_message(trace_packet::kInternedData, interned_);
  interned_.clear();
  packet.add_message(tag, content);
}

void PacketStream::flush() {
  file_.write(out_);
  out_.clear();
}

uint64_t PacketStream::intern(uint32_t table, std::string_view text) {
  return texts_[table].of(printable(text), [&](uint64_t number, const std::string& safe) {
    Message data(interned_);
    Message entry(data, table);
    entry.add_uint64(interned::kIid, number);
    entry.add_string(interned::kText, safe);
  });
}

// Frames come with their names, so a mapping is only the module's name, and starts at address 0.
uint64_t PacketStream::intern(const NamedFrame& frame) {
  const uint64_t function = intern(interned::kFunctionNames, frame.name);
  const uint64_t mapping = mappings_.of(frame.module, [this](uint64_t number, const std::string& module) {
    const uint64_t build_id = intern(interned::kBuildIds, "");
    const uint64_t path = intern(interned::kMappingPaths, module.empty() ? "unknown" : module);
    Message data(interned_);
    Message entry(data, interned::kMappings);
    entry.add_uint64(interned::kIid, number);
    entry.add_uint64(interned::kBuildId, build_id);
    entry.add_uint64(interned::kPathIds, path);
  });
  const auto [known, is_new] = frames_.try_emplace({function, mapping, frame.address}, frames_.size() + 1);
  if (is_new) {
    Message data(interned_);
    Message entry(data, interned::kFrames);
    entry.add_uint64(interned::kIid, known->second);
    entry.add_uint64(interned::kFunctionName, function);
    entry.add_uint64(interned::kMapping, mapping);
    entry.add_uint64(interned::kRelPc, frame.address);
  }
  return known->second;
}

uint64_t PacketStream::intern(const Stack* stack) {
  const StackId id = replay_.stacks().keep(stack);
  if (raw(id) >= has_stack_.size()) has_stack_.resize(size_t{raw(id)} + 1);
  if (id == StackId::none || has_stack_[raw(id)]) return raw(id);
  has_stack_[raw(id)] = true;

  std::vector<uint64_t> frames;
  for (const NamedFrame& frame : replay_.name(id)) frames.push_back(intern(frame));
  Message data(interned_);
  Message entry(data, interned::kCallstacks);
  entry.add_uint64(interned::kIid, raw(id));
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame)
    entry.add_uint64(interned::kFrameIds, *frame);
  return raw(id);
}

}  // namespace kreel::analyzer::perfetto
