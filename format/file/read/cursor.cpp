#include "format/file/read/cursor.h"

#include <algorithm>
#include <deque>
#include <future>
#include <thread>

#include "format/file/read/time_merge.h"

namespace kreel {
namespace {

// Decoding a smaller chunk takes less time than starting a thread for it.
constexpr uint32_t kSamplesWorthAThread = 4096;
constexpr size_t kMostDecoders = 8;

Damage damage_to(const Frame& frame, std::string what) {
  const FrameHeader& header = frame.header;
  return {frame.offset,      header.frame_size(), std::move(what),    header.kind == FrameKind::events,
          header.first_time, header.last_time,    header.sample_count};
}

WantedTypes wanted_types(const TraceInfo& info, const ReadOptions& options) {
  WantedTypes wanted(info.types.size());
  const std::vector<bool> all;
  for (size_t id = 0; id < wanted.size() && !options.index_only; ++id) {
    if (options.types.empty() || (id < options.types.size() && options.types[id]))
      wanted[id].emplace(info.types[id], id < options.slots.size() ? options.slots[id] : all);
  }
  return wanted;
}

}  // namespace

class Cursor::State final : public Pass {
 public:
  State(std::shared_ptr<FrameSource> frame_source, TraceId trace_id, const TraceInfo& info,
        const Names& names, ReadOptions options, Placement placement)
      : source_(std::move(frame_source)),
        symbols_(*names.symbols),
        placement_(placement),
        trace_id_(trace_id),
        info_(info),
        cgroups_(names.cgroups),
        options_(std::move(options)),
        wanted_(wanted_types(info, options_)),
        // Reading ahead in a pipe would hold back what has already arrived.
        read_ahead_(source_->may_block()
                        ? 1
                        : std::clamp<size_t>(std::thread::hardware_concurrency(), 2, kMostDecoders)) {}

  std::optional<Step> next() override {
    for (;;) {
      if (auto step = merge_.take(settled_)) return step;
      if (settled_ >= options_.range.end) return std::nullopt;
      if (const Time now = std::min(settled_, source_->log().status().end); now > announced_) {
        announced_ = now;
        return Step{.time = now};
      }
      read_ahead();
      merge_front();
      if (!source_->may_block()) read_ahead();  // so that decoding goes on while the caller works
    }
  }

  const TraceStatus& status() const override { return source_->log().status(); }

 private:
  // A chunk that waits to be merged. Member order matters: `decoding` must end before `chunk` is freed.
  struct Pending {
    std::unique_ptr<ChunkDecoder> chunk;
    std::future<void> decoding;
    std::optional<ChunkSummary> summary;
    Time first_time{};
    Time last_time{};
    Time settled{};
  };

  void read_ahead() {
    while (!exhausted_ && pending_.size() < read_ahead_) {
      auto frame = source_->next();
      if (!frame) {
        exhausted_ = true;
      } else if (frame->header.kind == FrameKind::events) {
        start_chunk(std::move(*frame));
      } else {
        read_other_frame(*frame);
      }
    }
  }

  SegmentDictionary& dictionary_for(const FrameHeader& header) {
    if (!dictionary_ || dictionary_->segment() != header.segment) {
      dictionary_ = std::make_shared<SegmentDictionary>(header.segment, symbols_, cgroups_, placement_);
    }
    return *dictionary_;
  }

  void read_other_frame(const Frame& frame) try {
    source_->log().status().bytes_read += frame.header.frame_size();
    if (frame.header.kind == FrameKind::definitions) {
      if (!options_.index_only) dictionary_for(frame.header).add_frame(frame.table(trace_id_, decompressor_));
    } else if (frame.header.kind == FrameKind::symbols) {
      for (auto& entry : decode_definitions(frame.table(trace_id_, decompressor_)).symbols) {
        symbols_.add(placement_.key_of(entry.module), std::move(entry.symbol));
      }
    } else if (!frame.header.matches(trace_id_, frame.payload)) {
      throw FormatError("a frame's checksum is wrong");
    }
  } catch (const FormatError& error) {
    source_->log().add_damage(damage_to(frame, error.what()));
  }

  void start_chunk(Frame frame) {
    const FrameHeader header = frame.header;
    Pending& pending = pending_.emplace_back(Pending{.summary = std::move(frame.summary),
                                                     .first_time = header.first_time,
                                                     .last_time = header.last_time,
                                                     .settled = source_->settled()});
    if (pending.summary) return;
    source_->log().status().bytes_read += header.frame_size();
    if (frame.payload.empty() || !options_.range.touches(header.first_time, header.last_time)) return;

    ChunkTable table;
    try {
      table = decode_chunk_table(frame.table(trace_id_, decompressor_), info_.types.size());
      if (!options_.index_only && table.definitions > dictionary_for(header).frames()) {
        throw FormatError("the definitions that these events need are unreadable");
      }
    } catch (const FormatError& error) {
      source_->log().add_damage(damage_to(frame, error.what()));
      return;
    }
    pending.summary = table.summary;
    const auto is_wanted = [&](const TypeCount& entry) { return wanted_[raw(entry.type)].has_value(); };
    if (std::ranges::none_of(table.summary.types, is_wanted)) return;
    if (options_.wants_chunk && !options_.wants_chunk(table.summary)) return;

    pending.chunk = merge_.take_spare();
    if (!pending.chunk) pending.chunk = std::make_unique<ChunkDecoder>(info_, wanted_, options_.range);
    pending.chunk->load(std::move(frame), std::move(table), dictionary_);
    const bool use_thread = !source_->may_block() && header.sample_count >= kSamplesWorthAThread;
    pending.decoding =
        std::async(use_thread ? std::launch::async | std::launch::deferred : std::launch::deferred,
                   &ChunkDecoder::decode, pending.chunk.get());
  }

  void merge_front() {
    if (pending_.empty()) {
      settled_ = TimeRange{}.end;
    } else {
      Pending front = std::move(pending_.front());
      pending_.pop_front();
      try {
        if (front.chunk) front.decoding.get();
        if (front.summary) account(front);
        if (front.chunk) merge_.add(std::move(front.chunk));
      } catch (const FormatError& error) {
        if (!front.chunk) throw;
        source_->log().add_damage(damage_to(front.chunk->frame(), error.what()));
      }
      settled_ = std::max(settled_, front.settled);
    }
    add_gaps(source_->log().take_gaps());
  }

  void account(Pending& chunk) {
    TraceStatus& status = source_->log().status();
    for (const auto& [type, count] : chunk.summary->types) status.type_counts[raw(type)] += count;
    status.late += chunk.summary->late;
    if (options_.on_chunk) options_.on_chunk(chunk.first_time, chunk.last_time, *chunk.summary);
    add_gaps(std::move(chunk.summary->gaps));
  }

  void add_gaps(std::vector<Gap> gaps) {
    for (Gap& gap : gaps) {
      if (options_.range.touches(gap.begin, gap.end)) merge_.add(std::move(gap));
    }
  }

  const std::shared_ptr<FrameSource> source_;
  SymbolTable& symbols_;
  Placement placement_;
  TraceId trace_id_;
  const TraceInfo& info_;
  CgroupPool& cgroups_;
  ReadOptions options_;
  WantedTypes wanted_;
  size_t read_ahead_;
  Decompressor decompressor_;
  std::shared_ptr<SegmentDictionary> dictionary_;
  bool exhausted_ = false;
  TimeMerge merge_;
  Time settled_{};
  Time announced_{};
  std::deque<Pending> pending_;
};

Cursor::Cursor(std::shared_ptr<FrameSource> source, TraceId trace_id, const TraceInfo& info,
               const Names& names, ReadOptions options, Placement placement)
    : Cursor(std::make_unique<State>(std::move(source), trace_id, info, names, std::move(options), placement),
             names) {}

}  // namespace kreel
