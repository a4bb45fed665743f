#include "format/write/trace_writer.h"

#include <algorithm>
#include <optional>

#include "format/base/error.h"
#include "format/model/limits.h"
#include "format/tables/segment_table.h"
#include "format/write/chunk_encoder.h"
#include "format/write/dictionary_writer.h"
#include "format/write/frame_writer.h"

namespace kreel {
namespace {

// These keep a chunk and a segment within the format's limits, whatever the options ask for.
constexpr size_t kMostChunkBytes = size_t{24} << 20;
constexpr size_t kMostDictionaryBytes = size_t{64} << 20;
constexpr size_t kMostSegmentFrames = limits::kSegmentFrames / 2;
static_assert(kMostChunkBytes / sizeof(StagedEvents::Row) < limits::kChunkEvents);

WriterOptions within_limits(WriterOptions options) {
  options.chunk_bytes = std::min(options.chunk_bytes, kMostChunkBytes);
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

void check_place(Time time, Cpu cpu) {
  if (!TimeRange{}.contains(time)) throw Error("an event's time is outside what a trace can hold");
  if (raw(cpu) >= limits::kCpus && cpu != Cpu::none)
    throw Error("a CPU's number is past what a trace can hold");
}

}  // namespace

size_t WriterOptions::memory_needed() const {
  constexpr size_t kCompressors = size_t{5} << 20;
  const WriterOptions used = within_limits(*this);
  // A chunk is held as rows, as columns and compressed, with room to sort it; a dictionary as hash tables,
  // of which one at a time may be growing.
  return 5 * used.chunk_bytes + used.dictionary_bytes * 3 / 2 + kCompressors;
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
        compressor_(options.compression_level),
        encoder_(orders_, compressor_),
        staged_(options.chunk_bytes),
        frames_(sink, compressor_, info.start) {
    if (info.types.size() > limits::kEventTypes) throw Error("a trace cannot hold so many event types");
    for (const EventType& type : info.types) {
      if (type.slot_count > limits::kSlotsPerType)
        throw Error(type.name + " has more fields than a trace can hold");
      auto& pointers = pointer_fields_.emplace_back();
      for (const Field& field : type.fields) {
        if (field.pointee != Pointee::none && field.kind == FieldKind::integer) pointers.push_back(&field);
      }
    }
    dictionary.emplace(options.symbols);
    open_segment();
  }

  void add(const NewEvent& event) {
    check_place(event.time, event.cpu);
    for (const Field* field : pointer_fields_[raw(event.type)]) {
      dictionary->describe(field->pointee, event.record.integer(*field));
    }
    staged_.add(event, dictionary->intern(*event.task), orders_[raw(event.type)]);
    cover(event.time, event.time);
    if (event.time < watermark_) ++late_;
    write_chunk_if_full();
  }

  void add_gap(const Gap& gap) {
    check_place(gap.begin, gap.cpu);
    check_place(gap.end, gap.cpu);
    gaps_.push_back(gap);
    gaps_.back().end = std::max(gap.begin, gap.end);
    gap_memory_ += 2 * sizeof(Gap) + gap.types.size() * sizeof(TypeCount);
    cover(gap.begin, gaps_.back().end);
  }

  uint32_t segment() const { return frames_.segment(); }

  void advance(Time watermark) { watermark_ = std::clamp(watermark, watermark_, kEndOfTime); }

  void write_chunk_if_full() {
    if (staged_.memory() + gap_memory_ + dictionary->fresh_memory() >= options.chunk_bytes) flush();
  }

  void flush() {
    write_pending();
    if (frames_.in_segment() && segment_is_full()) close_segment();
  }

  void close_segment() {
    write_pending();
    if (!frames_.in_segment()) return;
    frames_.close_segment();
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
  std::optional<DictionaryWriter> dictionary;  // always holds one

 private:
  void cover(Time first, Time last) {
    first_time_ = std::min(first_time_, first);
    last_time_ = std::max(last_time_, last);
  }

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
    if (!staged_.rows().empty() || !gaps_.empty()) {
      open_segment();
      write_chunk();
    } else if (watermark_ > frames_.watermark()) {
      open_segment();
      frames_.write({.watermark = watermark_});
    }
  }

  void write_chunk() {
    staged_.sort();
    large_columns_.clear();
    ChunkTable chunk = encoder_.encode(staged_, first_time_, large_columns_);
    chunk.definitions = dictionary->frames_taken();
    chunk.summary.gaps = std::exchange(gaps_, {});
    chunk.summary.late = std::exchange(late_, 0);
    const Bytes table = encode_chunk_table(chunk);
    frames_.write({.first_time = std::exchange(first_time_, kEndOfTime),
                   .last_time = std::exchange(last_time_, Time{}),
                   .watermark = watermark_,
                   .sample_count = static_cast<uint32_t>(chunk.summary.samples(info)),
                   .table = table,
                   .large_columns = large_columns_,
                   .summary = std::move(chunk.summary)});
    staged_.clear();
    gap_memory_ = 0;
  }

  FrameSink& sink_;
  Time watermark_;
  std::vector<chunk_layout::SlotOrder> orders_;
  std::vector<std::vector<const Field*>> pointer_fields_;
  Compressor compressor_;
  ChunkEncoder encoder_;

  StagedEvents staged_;
  std::vector<Gap> gaps_;
  size_t gap_memory_ = 0;
  uint32_t late_ = 0;
  Time first_time_ = kEndOfTime;
  Time last_time_{};

  Bytes large_columns_;
  FrameWriter frames_;
};

TraceWriter::TraceWriter(FrameSink& sink, TraceInfo info, WriterOptions options)
    : state_(std::make_unique<State>(sink, std::move(info), std::move(options))) {}

TraceWriter::~TraceWriter() = default;

const TraceInfo& TraceWriter::info() const { return state_->info; }

uint32_t TraceWriter::segment() const { return state_->segment(); }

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

void TraceWriter::advance(Time watermark) { state_->advance(watermark); }

void TraceWriter::flush() { state_->flush(); }

void TraceWriter::close_segment() { state_->close_segment(); }

Bytes TraceWriter::end_frame(Time end) { return state_->end_frame(end); }

void TraceWriter::finish(Time end) { state_->finish(end); }

}  // namespace kreel
