#include "analyzer/files/rewrite/copy_writer.h"

#include <utility>

namespace kreel::analyzer {
namespace {

// Beyond this many pending offsets, an offset keeps the symbol that it had when its event was copied.
constexpr size_t kMostPendingOffsets = size_t{1} << 20;

// Whether the symbol can no longer change. User code with no build id can be replaced, and lose its names.
bool is_final_symbol(const Module& module, const Symbol* symbol) {
  return symbol != nullptr && (symbol->name.empty() || module.in_kernel() || !module.build_id.empty());
}

WriterOptions with_symbols(WriterOptions options, SymbolSource* symbols) {
  options.symbols = symbols;
  return options;
}

}  // namespace

CopyWriter::CopyWriter(FrameSink& sink, TraceInfo info, Time begin, std::span<Rewrite* const> stages,
                       WriterOptions options)
    : sink_(sink),
      stages_(stages),
      begin_(begin),
      drops_first_segment_(begin > info.start),
      writer_(*this, std::move(info), with_symbols(std::move(options), this)) {
  // A copy that starts after the recording did is written like a ring file whose first segment is gone.
  if (drops_first_segment_) {
    writer_.advance(begin);
    writer_.close_segment();
  }
}

void CopyWriter::on_event(const Event& event) {
  pointees_ = event.symbols;
  writer_.add({event.time, event.cpu, event.type->id, event.task, intern(event.stack), event.record});
  samples_ += event.type->is_sample();
}

void CopyWriter::on_time(Time watermark) {
  writer_.advance(watermark);
  // A reader of part of a trace looks ahead only one segment for symbols.
  if (std::exchange(has_new_segment_, false)) add_late_symbols();
}

void CopyWriter::finish(Time end, bool complete) {
  add_late_symbols();
  // A segment exists only once a frame is written to it, and a trace with no segment cannot be read.
  if (drops_first_segment_ && end == begin_) writer_.advance(end + Duration{1});
  if (complete) {
    writer_.finish(end);
  } else {
    writer_.close_segment();
  }
}

StackRef CopyWriter::intern(const Stack* stack) {
  if (stack == nullptr) return StackRef::none;
  if (const uint32_t known = stack_refs_.find(*stack)) return StackRef{known};

  frames_.clear();
  for (const Stack* frame = stack; frame != nullptr; frame = frame->caller)
    frames_.push_back(*frame->location);
  for (Rewrite* stage : stages_) stage->change_stack(frames_);
  const StackRef interned = writer_.intern(frames_);
  stack_refs_.put(*stack, raw(interned));
  return interned;
}

const Symbol* CopyWriter::symbol(const Module& module, uint64_t offset) {
  const Symbol* found = Rewrite::symbol(module, offset);
  if (!is_final_symbol(module, found) && pending_count_ < kMostPendingOffsets) {
    const auto [entry, is_new] = pending_offsets_.try_emplace(module.key);
    if (is_new) entry->second.module = module;
    pending_count_ += entry->second.is_named.emplace(offset, found != nullptr).second;
  }
  return found;
}

void CopyWriter::add_late_symbols() {
  for (auto& [key, places] : pending_offsets_) {
    for (auto place = places.is_named.begin(); place != places.is_named.end();) {
      const Symbol* found = Rewrite::symbol(places.module, place->first);
      const bool is_settled = is_final_symbol(places.module, found);
      if (found != nullptr && (!std::exchange(place->second, true) || is_settled))
        writer_.add_symbol(places.module, *found);
      pending_count_ -= is_settled;
      place = is_settled ? places.is_named.erase(place) : std::next(place);
    }
  }
}

void CopyWriter::begin(const FileHeader& header) {
  sink_.begin(header);
  bytes_ += sizeof header;
}

void CopyWriter::write(const FrameHeader& header, ByteSpan frame) {
  if (header.kind == FrameKind::index) {
    stack_refs_.clear();
    has_new_segment_ = true;
  }
  if (drops_first_segment_ && header.segment == 0) return;
  sink_.write(header, frame);
  bytes_ += frame.size();
}

}  // namespace kreel::analyzer
