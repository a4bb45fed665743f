#include "format/file/read/joined_pass.h"

#include <algorithm>
#include <deque>

namespace kreel {
namespace {

class JoinedPass final : public Cursor::Pass {
 public:
  JoinedPass(const JoinedFiles& joined, Cursor::Names names, ReadOptions options)
      : info_(joined.info()),
        files_(joined.files()),
        names_(std::move(names)),
        options_(std::move(options)),
        status_(joined.status()) {
    const Time kept = joined.first_kept();
    if (kept > status_.begin) queue({.begin = status_.begin, .end = kept, .reason = GapReason::edge});
    if (kept < file().first) queue({.begin = kept, .end = file().first, .reason = GapReason::unrecorded});
  }

  std::optional<Step> next() override {
    for (;;) {
      if (!gaps_.empty()) {
        gap_ = std::move(gaps_.front());
        gaps_.pop_front();
        return Step{.gap = &gap_, .time = gap_.begin};
      }
      if (number_ == files_.size()) return std::nullopt;
      if (!cursor_ && options_.range.touches(file().first, file().last)) {
        open_file();
      } else if (const auto step = cursor_ ? cursor_->next() : std::nullopt) {
        return translate(*step);
      } else {
        close_file();
      }
    }
  }

  const TraceStatus& status() const override { return status_; }

 private:
  const JoinedFile& file() const { return files_[number_]; }
  Time place(Time time) const { return std::max(file().placement.place(time), file().first); }

  void queue(Gap gap) {
    if (options_.range.touches(gap.begin, gap.end)) gaps_.push_back(std::move(gap));
  }

  void open_file() {
    const JoinedFile& own = file();
    Gap lacking{.begin = own.first, .end = own.last, .reason = GapReason::unrecorded};
    std::vector<bool> has(info_.types.size());
    for (const TypeId id : own.types) has[raw(id)] = true;
    for (const EventType& type : info_.types) {
      if (type.is_sample() && !has[raw(type.id)]) lacking.types.push_back({type.id});
    }
    if (!lacking.types.empty()) queue(std::move(lacking));
    for (const Cpu cpu : info_.cpus) {
      if (std::ranges::count(own.reader.info().cpus, cpu) == 0)
        queue({own.first, own.last, cpu, GapReason::offline});
    }
    cursor_.emplace(own.reader.read(own_options(), names_, own.placement));
  }

  ReadOptions own_options() const {
    TimeRange range = options_.range;
    if (file().is_shortened()) range.begin = std::max(range.begin, file().first);
    ReadOptions own{.range = file().placement.in_file(range), .index_only = options_.index_only};
    for (const TypeId id : file().types) {
      own.types.push_back(options_.types.empty() ||
                          (raw(id) < options_.types.size() && options_.types[raw(id)]));
      own.slots.push_back(raw(id) < options_.slots.size() ? options_.slots[raw(id)] : std::vector<bool>());
    }
    if (options_.wants_chunk)
      own.wants_chunk = [this](const ChunkSummary& chunk) { return options_.wants_chunk(translate(chunk)); };
    if (options_.on_chunk) {
      own.on_chunk = [this](Time first, Time last, const ChunkSummary& chunk) {
        options_.on_chunk(place(first), place(last), translate(chunk));
      };
    }
    return own;
  }

  void close_file() {
    if (cursor_) {
      const TraceStatus& own = cursor_->status();
      for (size_t id = 0; id < own.type_counts.size(); ++id)
        status_.type_counts[raw(file().types[id])] += own.type_counts[id];
      status_.late += own.late;
      status_.bytes_read += own.bytes_read;
      add_damage_of(file(), own, file().reader.status().damage_count, status_);
      cursor_.reset();
    }
    const Time end = file().last;
    if (++number_ < files_.size())
      queue({.begin = end, .end = file().first, .reason = GapReason::unrecorded});
  }

  Step translate(const Step& step) {
    events_.assign(step.events.begin(), step.events.end());
    for (Event& event : events_) {
      event.time = place(event.time);
      event.type = &info_.type(file().types[raw(event.type->id)]);
    }
    if (step.gap != nullptr) gap_ = translate(*step.gap);
    return {events_, step.gap != nullptr ? &gap_ : nullptr, place(step.time)};
  }

  Gap translate(Gap gap) const {
    const bool is_at_start = gap.begin <= file().reader.status().begin;
    gap.begin = place(gap.begin);
    gap.end = std::clamp(place(gap.end), gap.begin, std::max(gap.begin, file().last));
    for (TypeCount& entry : gap.types) entry.type = file().types[raw(entry.type)];
    // Only the recording has edges. Those of a file inside it must stop events from being paired.
    if (gap.reason == GapReason::edge && number_ != (is_at_start ? 0 : files_.size() - 1)) {
      gap.reason = GapReason::unrecorded;
      for (const EventType& type : info_.types) {
        if (type.is_sample()) gap.types.push_back({type.id});
      }
    }
    return gap;
  }

  ChunkSummary translate(ChunkSummary chunk) const {
    for (TypeCount& entry : chunk.types) entry.type = file().types[raw(entry.type)];
    for (Gap& gap : chunk.gaps) gap = translate(std::move(gap));
    return chunk;
  }

  const TraceInfo& info_;
  const std::span<const JoinedFile> files_;
  const Cursor::Names names_;
  const ReadOptions options_;
  TraceStatus status_;
  size_t number_ = 0;  // of the file that is being read, or is next
  std::optional<Cursor> cursor_;
  std::deque<Gap> gaps_;  // to be delivered next
  std::vector<Event> events_;
  Gap gap_;
};

}  // namespace

std::unique_ptr<Cursor::Pass> make_joined_pass(const JoinedFiles& files, const Cursor::Names& names,
                                               ReadOptions options) {
  return std::make_unique<JoinedPass>(files, names, std::move(options));
}

}  // namespace kreel
