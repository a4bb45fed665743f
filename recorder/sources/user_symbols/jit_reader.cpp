#include "recorder/sources/user_symbols/jit_reader.h"

#include <algorithm>
#include <climits>

#include "format/base/sort_unique.h"
#include "format/base/strings.h"
#include "format/system/process/perf_map.h"
#include "recorder/machine/clock.h"
#include "recorder/sources/user_symbols/code_file.h"

namespace kreel::recorder {
namespace {

constexpr uint64_t kMostFileBytes = uint64_t{256} << 20;
constexpr uint64_t kBytesPerSpilledBit = 16;
// Bounds the work that one line can cause.
constexpr int kMostOverlaps = 1024;

size_t hash_of(std::string_view name) { return std::hash<std::string_view>()(name); }

template <typename Ranges>
uint64_t longest_of(const Ranges& ranges) {
  uint64_t longest = 0;
  for (const auto& range : ranges) longest = std::max(longest, range.end - range.start);
  return longest;
}

// `ranges` are sorted by start.
template <typename Range, typename Visit>
void for_each_overlap(std::vector<Range>& ranges, uint64_t longest, const PerfMapLine& line, Visit visit) {
  auto range = std::ranges::lower_bound(ranges, line.start + line.size, {}, &Range::start);
  for (int i = 0; i < kMostOverlaps && range != ranges.begin(); ++i) {
    if (--range; range->start < line.start && line.start - range->start >= longest) break;
    if (range->end > line.start) visit(*range);
  }
}

}  // namespace

// The module's name contains the pid, so the perf map can be found even without a sighting.
JitReader::JitReader(const Module& module) {
  const std::string_view name = module.name;
  const size_t first = name.find('-') + 1;
  pid_ = Pid{to_integer<int32_t>(name.substr(first, name.rfind('.') - first)).value_or(raw(Pid::unknown))};
}

void JitReader::see(const Module& /*module*/, const Sighting& sighting, const SymbolSink& /*sink*/) {
  if (place_) return;
  pid_ = sighting.pid;
  place_.emplace(sighting);
  const uint64_t bytes = size();
  if (sighting.is_at_start) sizes_.fill(bytes);
}

uint64_t JitReader::size() {
  if (!file_ && place_) file_ = place_->open();
  return file_ ? static_cast<uint64_t>(FileStamp::of(file_.get()).size) : 0;
}

bool JitReader::tick() {
  std::shift_left(sizes_.begin(), sizes_.end(), 1);
  sizes_.back() = size();
  idle_ticks_ = is_alive(pid_) ? 0 : idle_ticks_ + 1;
  return idle_ticks_ <= kGraceTicks;
}

bool JitReader::has_news() {
  return !(named_.empty() && unlisted_.empty() && spilled_.empty()) && size() != seen_size_;
}

size_t JitReader::memory() const {
  return named_.capacity() * sizeof(NamedRange) + unlisted_.capacity() * sizeof(uint64_t) +
         spilled_.capacity() / CHAR_BIT;
}

void JitReader::answer(std::span<const uint64_t> offsets, size_t max_bytes, const SymbolSink& sink) {
  if (!place_) place_.emplace(Sighting{.pid = pid_, .unix_ns = unix_ns()});
  unlisted_.insert(unlisted_.end(), offsets.begin(), offsets.end());
  sort_unique(unlisted_);
  seen_size_ = size();
  // If the file was truncated or is too long to read, the current names are unknown, so all are withdrawn.
  if (seen_size_ < read_ || seen_size_ > kMostFileBytes) {
    if (seen_size_ > kMostFileBytes) missed_ += named_.size() + std::exchange(unlisted_, {}).size();
    for (NamedRange& named : named_) named.is_withdrawn = true;
    report(sink);
    if (!spilled_.empty()) sink({spilled_start_, spilled_end_ - spilled_start_, ""});
    spilled_ = {};
    read_ = 0;
    sizes_ = {};
  }
  if (seen_size_ <= kMostFileBytes) {
    const uint64_t from = offsets.empty() ? read_ : 0;
    withdraw_spilled(read_, max_bytes, sink);
    look_up(from);
    find_conflicts(from);
    report(sink);
  }
  if (named_.size() * sizeof(NamedRange) > max_bytes / 4) spill();
  const size_t most = std::min(unlisted_.size(), max_bytes / 4 / sizeof(uint64_t));
  missed_ += unlisted_.size() - most;
  unlisted_.resize(most);
  unlisted_.shrink_to_fit();
}

// Picks for each offset the last old line that covers it or, failing that, the first recent one.
void JitReader::look_up(uint64_t from) {
  std::vector<std::optional<NamedRange>> found(seen_size_ > 0 ? unlisted_.size() : 0);
  if (found.empty()) return;
  read_perf_map(file_.get(), from, seen_size_, [&](const PerfMapLine& line, uint64_t position) {
    auto offset = std::ranges::lower_bound(unlisted_, line.start);
    for (; offset != unlisted_.end() && *offset - line.start < line.size; ++offset) {
      auto& best = found[static_cast<size_t>(offset - unlisted_.begin())];
      if (best && position >= sizes_.front()) continue;
      best = {line.start, line.start + line.size, hash_of(line.name), static_cast<uint32_t>(position), true};
    }
  });
  size_t left = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    if (!found[i]) unlisted_[left++] = unlisted_[i];
    if (found[i]) named_.push_back(*found[i]);
  }
  unlisted_.resize(left);
  const auto order = [](const NamedRange& named) {
    return std::tuple(named.start, named.position, !named.is_new);
  };
  std::ranges::sort(named_, {}, order);
  named_.erase(std::ranges::unique(named_, {}, &NamedRange::position).begin(), named_.end());
}

void JitReader::find_conflicts(uint64_t from) {
  const uint64_t longest = longest_of(named_);
  read_ = read_perf_map(file_.get(), from, seen_size_, [&](const PerfMapLine& line, uint64_t position) {
    for_each_overlap(named_, longest, line, [&](NamedRange& named) {
      const bool is_superseded = position < named.position && position < sizes_.front();
      if (!is_superseded && named.name_hash != hash_of(line.name)) named.is_withdrawn = true;
    });
  });
}

void JitReader::report(const SymbolSink& sink) {
  constexpr uint64_t kUsualLine = 512;
  for (NamedRange& named : named_) {
    if (named.is_withdrawn) sink({named.start, named.end - named.start, ""});
    const auto report_name = [&](const PerfMapLine& line, uint64_t position) {
      if (position != named.position || hash_of(line.name) != named.name_hash) return;
      sink({named.start, named.end - named.start, std::string(line.name)});
      named.is_new = false;
    };
    for (uint64_t bytes = kUsualLine; named.is_new && !named.is_withdrawn && bytes <= 64 * kUsualLine;
         bytes *= 8)
      read_perf_map(file_.get(), named.position, named.position + bytes, report_name);
    named.is_new = false;
  }
  std::erase_if(named_, [](const NamedRange& named) { return named.is_withdrawn; });
}

void JitReader::spill() {
  spilled_.resize(seen_size_ / kBytesPerSpilledBit + 1);
  for (const NamedRange& named : std::exchange(named_, {})) {
    spilled_[named.position / kBytesPerSpilledBit] = true;
    spilled_start_ = std::min(spilled_start_, named.start);
    spilled_end_ = std::max(spilled_end_, named.end);
  }
}

// Does for the spilled names what find_conflicts does for named_. It holds the new lines in memory, a batch
// at a time, and reads the old lines again to compare them.
void JitReader::withdraw_spilled(uint64_t from, size_t max_bytes, const SymbolSink& sink) {
  if (spilled_.empty()) return;
  std::vector<NamedRange> batch;
  const auto compare = [&] {
    std::ranges::sort(batch, {}, &NamedRange::start);
    const uint64_t longest = longest_of(batch);
    read_perf_map(file_.get(), 0, batch.empty() ? 0 : from, [&](const PerfMapLine& line, uint64_t position) {
      if (position / kBytesPerSpilledBit >= spilled_.size() || !spilled_[position / kBytesPerSpilledBit])
        return;
      bool differs = false;
      for_each_overlap(batch, longest, line,
                       [&](const NamedRange& later) { differs |= later.name_hash != hash_of(line.name); });
      if (differs) sink({line.start, line.size, ""});
    });
    batch.clear();
  };
  read_perf_map(file_.get(), from, seen_size_, [&](const PerfMapLine& line, uint64_t /*position*/) {
    if (line.start >= spilled_end_ || line.start + line.size <= spilled_start_) return;
    batch.push_back({line.start, line.start + line.size, hash_of(line.name)});
    if (batch.size() * sizeof(NamedRange) > max_bytes / 4) compare();
  });
  compare();
}

}  // namespace kreel::recorder
