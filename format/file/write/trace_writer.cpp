#include "format/file/write/trace_writer.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "format/base/error.h"
#include "format/base/limits.h"
#include "format/file/frames/segment_table.h"
#include "format/file/write/chunk_encoder.h"
#include "format/file/write/dictionary_writer.h"
#include "format/file/write/frame_writer.h"
#include "format/model/scope_children.h"

namespace kreel {
namespace {

// These keep a chunk and a segment within the format's limits, whatever the options ask for.
constexpr size_t kMostChunkBytes = size_t{23} << 20;
constexpr size_t kMostDictionaryBytes = size_t{64} << 20;
constexpr size_t kMostSegmentFrames = limits::kSegmentFrames / 2;
// Every segment frame lists the children, and must stay small compared with the smallest ring file.
constexpr size_t kMostChildren = 4096;
static_assert(kMostChunkBytes / sizeof(StagedEvents::Row) < limits::kChunkEvents);
static_assert(kMostChunkBytes / sizeof(uint64_t) < size_t{1} << StagedEvents::kValueBits);

WriterOptions within_limits(WriterOptions options) {
  constexpr size_t kLeastLaneBytes = 64 << 10;
  options.lanes = std::max<size_t>(std::min(options.lanes, options.chunk_bytes / kLeastLaneBytes), 1);
  options.chunk_bytes = std::min(options.chunk_bytes, options.lanes * kMostChunkBytes);
  options.dictionary_bytes = std::min(options.dictionary_bytes, kMostDictionaryBytes);
  return options;
}

std::array<TypeId, kNoteKinds> add_note_types(TraceInfo& info) {
  std::array<TypeId, kNoteKinds> ids{};
  for (uint8_t kind = 0; kind < kNoteKinds; ++kind) {
    EventType type = make_note_type(Note{kind});
    const auto same = std::ranges::find_if(info.types, [&](const EventType& other) {
      return other.name == type.name && other.fields == type.fields;
    });
    ids[kind] = same != info.types.end() ? same->id : info.add_type(std::move(type));
  }
  return ids;
}

// Aligned, so that two threads never write to one cache line.
struct alignas(128) Lane {
  Lane(std::span<const chunk_layout::SlotOrder> orders, const WriterOptions& options)
      : staged(options.chunk_bytes / options.lanes, orders),
        compressor(options.compression_level),
        encoder(orders, compressor, options.effort) {}

  StagedEvents staged;
  Compressor compressor;
  ChunkEncoder encoder;
};

std::deque<Lane> make_lanes(std::span<const chunk_layout::SlotOrder> orders, const WriterOptions& options) {
  std::deque<Lane> lanes;
  while (lanes.size() < options.lanes) lanes.emplace_back(orders, options);
  return lanes;
}

}  // namespace

size_t WriterOptions::memory_needed() const {
  constexpr size_t kCompressors = size_t{5} << 20, kFurtherCompressors = size_t{2} << 20;
  const WriterOptions used = within_limits(*this);
  // A chunk is in memory as rows, as columns and in compressed form, plus space for sorting. A dictionary is
  // several hash tables, of which at most one is growing at a time.
  return 5 * used.chunk_bytes + used.dictionary_bytes * 3 / 2 + kCompressors +
         (used.lanes - 1) * kFurtherCompressors;
}

class TraceWriter::State {
 public:
  State(FrameSink& sink, TraceInfo trace_info, WriterOptions writer_options)
      : info(std::move(trace_info)),
        options(within_limits(std::move(writer_options))),
        note_types(add_note_types(info)),
        sink_(sink),
        watermark_(info.start),
        orders_(info.types.begin(), info.types.end()),
        lanes_(make_lanes(orders_, options)),
        frames_(sink, lanes_.front().compressor, info.start) {
    if (info.types.size() > limits::kEventTypes) throw Error("a trace cannot hold so many event types");
    for (const EventType& type : info.types) {
      if (type.slot_count > limits::kSlotsPerType)
        throw Error(type.name + " has more fields than a trace can hold");
      auto& pointers = pointer_fields_.emplace_back();
      for (const Field& field : type.fields) {
        if (field.pointee != Pointee::none && field.kind == FieldKind::integer) pointers.push_back(&field);
      }
    }
    advance(info.start);
    dictionary.emplace(options.symbols);
    open_segment();
  }

  void add(const NewEvent& event) {
    for (const Field* field : pointer_fields_[raw(event.type)]) {
      dictionary->describe(field->pointee, event.record.integer(*field));
    }
    if (event.type == note_types[raw(Note::task_start)]) children_.on_start(*event.task, event.record.values);
    if (event.type == note_types[raw(Note::task_exit)]) children_.on_exit(*event.task, event.time);
    StagedEvents& staged = lane(0);
    std::copy_n(event.record.values, orders_[raw(event.type)].slots.size(), staged.next_values());
    const TaskRef task{dictionary->intern(*event.task)};
    staged.add({event.time, event.cpu, event.type, task, event.task->tid, event.stack}, event.record.strings);
    write_chunk_if_full();
  }

  void add_gap(const Gap& gap) {
    check_time_and_cpu(gap.begin, gap.cpu);
    check_time_and_cpu(gap.end, gap.cpu);
    gaps_.push_back(gap);
    gaps_.back().end = std::max(gap.begin, gap.end);
    gap_memory_ += 2 * sizeof(Gap) + gap.types.size() * sizeof(TypeCount);
  }

  uint32_t segment() const { return frames_.segment(); }
  bool is_in_scope(Pid pid) const { return children_.includes(pid); }

  StagedEvents& lane(size_t number) { return lanes_[number].staged; }

  size_t room() const {
    return lane_bytes_ - std::min(lane_bytes_, gap_memory_ + dictionary->fresh_memory());
  }

  void advance(Time watermark) {
    watermark_ = std::clamp(watermark, watermark_, kEndOfTime);
    for (Lane& each : lanes_) each.staged.advance(watermark_);
  }

  void write_chunk_if_full() {
    if (lane(0).memory() >= room()) flush();
  }

  void flush() {
    write_pending();
    if (frames_.in_segment() && segment_is_full()) close_segment();
  }

  void close_segment() {
    write_pending();
    if (!frames_.in_segment()) return;
    frames_.close_segment();
    children_.store_in_settings(info, watermark_);
    dictionary.emplace(options.symbols);
  }

  const Bytes& end_frame(Time end) {
    close_segment();
    return frames_.make_end_frame(std::clamp(end, watermark_, kEndOfTime));
  }

  void finish(Time end) {
    const Bytes& frame = end_frame(end);
    sink_.write(load<FrameHeader>(frame.data()), frame);
  }

  TraceInfo info;
  const WriterOptions options;
  const std::array<TypeId, kNoteKinds> note_types;
  std::optional<DictionaryWriter> dictionary;  // always set after construction
  uint64_t flushes = 0;

 private:
  // Later segments open when there is something to put in them, so that none is empty.
  void open_segment() {
    if (frames_.in_segment()) return;
    if (options.wall_clock) info.wall_clock = options.wall_clock();
    frames_.write(FrameKind::segment, encode_segment(info));
  }

  bool segment_is_full() const {
    return frames_.segment_bytes() >= options.segment_bytes ||
           frames_.segment_frames() >= kMostSegmentFrames ||
           dictionary->memory() + frames_.index_memory() >= options.dictionary_bytes ||
           watermark_ - frames_.segment_start() >= options.segment_duration;
  }

  void write_table(FrameKind kind, const Bytes& table) {
    if (table.empty()) return;
    open_segment();
    frames_.write(kind, table);
  }

  void write_pending() {
    write_table(FrameKind::definitions, dictionary->take_definitions());
    write_table(FrameKind::symbols, dictionary->take_late_symbols());
    const std::vector<EncodedChunk*> chunks = encode_lanes();
    if (chunks.empty() && watermark_ <= frames_.watermark()) return;
    open_segment();
    if (chunks.empty()) return frames_.write({.watermark = watermark_});
    // Only the last chunk carries the new watermark, because every chunk may hold events from before it.
    for (EncodedChunk* chunk : chunks)
      write_chunk(*chunk, chunk == chunks.back() ? watermark_ : frames_.watermark());
  }

  // Encodes all lanes together, so that none holds back a reader's merge. The first chunk gets the gaps.
  std::vector<EncodedChunk*> encode_lanes() {
    std::vector<Lane*> used;
    for (Lane& each : lanes_) {
      if (!each.staged.rows().empty()) used.push_back(&each);
    }
    if (used.empty() && !gaps_.empty()) used.push_back(&lanes_.front());
    std::vector<EncodedChunk*> chunks(used.size());
    const auto encode = [&](size_t i) {
      chunks[i] =
          &used[i]->encoder.encode(used[i]->staged, i == 0 ? std::exchange(gaps_, {}) : std::vector<Gap>());
      used[i]->staged.clear();
    };
    if (options.in_parallel) {
      options.in_parallel(used.size(), encode);
    } else {
      for (size_t i = 0; i < used.size(); ++i) encode(i);
    }
    gap_memory_ = 0;
    ++flushes;
    return chunks;
  }

  void write_chunk(EncodedChunk& chunk, Time watermark) {
    chunk.table.definitions = dictionary->frames_taken();
    const Bytes table = encode_chunk_table(chunk.table);
    frames_.write({.first_time = chunk.first_time,
                   .last_time = chunk.last_time,
                   .watermark = watermark,
                   .sample_count = static_cast<uint32_t>(chunk.table.summary.samples(info)),
                   .table = table,
                   .large_columns = chunk.large_columns,
                   .summary = std::move(chunk.table.summary)});
  }

  FrameSink& sink_;
  Time watermark_;
  const size_t lane_bytes_ = options.chunk_bytes / options.lanes;
  std::vector<chunk_layout::SlotOrder> orders_;
  std::vector<std::vector<const Field*>> pointer_fields_;
  std::deque<Lane> lanes_;
  ScopeChildren children_{info, kMostChildren};
  std::vector<Gap> gaps_;
  size_t gap_memory_ = 0;
  FrameWriter frames_;
};

TraceWriter::TraceWriter(FrameSink& sink, TraceInfo info, WriterOptions options)
    : state_(std::make_unique<State>(sink, std::move(info), std::move(options))) {}

TraceWriter::~TraceWriter() = default;

const TraceInfo& TraceWriter::info() const { return state_->info; }

uint32_t TraceWriter::segment() const { return state_->segment(); }

bool TraceWriter::is_in_scope(Pid pid) const { return state_->is_in_scope(pid); }

StackRef TraceWriter::intern(const CallChain& chain) { return state_->dictionary->intern(chain); }

StackRef TraceWriter::intern(std::span<const Location> innermost_first) {
  return state_->dictionary->intern(innermost_first);
}

void TraceWriter::add(const NewEvent& event) { state_->add(event); }

void TraceWriter::add_note(Note note, Time time, const Task& task, const Record& record, StackRef stack) {
  state_->add({time, Cpu::none, state_->note_types[raw(note)], &task, stack, record});
}

void TraceWriter::add_gap(const Gap& gap) {
  state_->add_gap(gap);
  state_->write_chunk_if_full();
}

void TraceWriter::add_symbol(const Module& module, const Symbol& symbol) {
  state_->dictionary->add_late_symbol(module, symbol);
  state_->write_chunk_if_full();
}

StagedEvents& TraceWriter::lane(size_t number) { return state_->lane(number); }

size_t TraceWriter::lanes() const { return state_->options.lanes; }

size_t TraceWriter::room() const { return state_->room(); }

uint64_t TraceWriter::flushes() const { return state_->flushes; }

TaskRef TraceWriter::intern(const Task& task) { return TaskRef{state_->dictionary->intern(task)}; }

void TraceWriter::describe(Pointee pointee, uint64_t address) {
  state_->dictionary->describe(pointee, address);
}

void TraceWriter::advance(Time watermark) { state_->advance(watermark); }

void TraceWriter::flush() { state_->flush(); }

void TraceWriter::close_segment() { state_->close_segment(); }

Bytes TraceWriter::end_frame(Time end) { return state_->end_frame(end); }

void TraceWriter::finish(Time end) { state_->finish(end); }

}  // namespace kreel
