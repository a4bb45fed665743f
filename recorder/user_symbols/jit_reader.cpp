#include "recorder/user_symbols/jit_reader.h"

#include <algorithm>

#include "format/base/sort_unique.h"
#include "recorder/user_symbols/code_file.h"
#include "recorder/user_symbols/perf_map.h"

namespace kreel {
namespace {

constexpr uint64_t kMostFileBytes = uint64_t{256} << 20;
constexpr size_t kMostUnlisted = 4096;
// Bounds the work that one line can cause.
constexpr int kMostOverlaps = 1024;

size_t hash_of(std::string_view name) { return std::hash<std::string_view>()(name); }

}  // namespace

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

size_t JitReader::memory() const {
  return given_.capacity() * sizeof(Given) + unlisted_.capacity() * sizeof(uint64_t);
}

void JitReader::answer(std::span<const uint64_t> offsets, size_t max_bytes, const SymbolSink& sink) {
  unlisted_.insert(unlisted_.end(), offsets.begin(), offsets.end());
  sort_unique(unlisted_);
  seen_size_ = size();
  // Of a file that was begun again, or that is too long to read, the last word is unknown.
  if (seen_size_ < read_ || seen_size_ > kMostFileBytes) {
    for (Given& given : given_) given.is_withdrawn = true;
    tell(sink);
    read_ = 0;
    sizes_ = {};
  }
  if (seen_size_ <= kMostFileBytes) {
    const uint64_t from = offsets.empty() ? read_ : 0;
    look_up(from, max_bytes);
    find_conflicts(from);
    tell(sink);
  }
  unlisted_.resize(std::min(unlisted_.size(), kMostUnlisted));
  unlisted_.shrink_to_fit();
}

// Takes for each offset the last of the old lines that cover it or, failing that, the first recent one.
void JitReader::look_up(uint64_t from, size_t max_bytes) {
  std::vector<std::optional<Given>> found(unlisted_.size());
  read_perf_map(file_.get(), from, unlisted_.empty() ? from : seen_size_,
                [&](const PerfMapLine& line, uint64_t position) {
                  auto offset = std::ranges::lower_bound(unlisted_, line.start);
                  for (; offset != unlisted_.end() && *offset - line.start < line.size; ++offset) {
                    auto& best = found[static_cast<size_t>(offset - unlisted_.begin())];
                    if (best && position >= sizes_.front()) continue;
                    best = {line.start, line.start + line.size, hash_of(line.name),
                            static_cast<uint32_t>(position), true};
                  }
                });
  size_t left = 0;
  for (size_t i = 0; i < found.size(); ++i) {
    if (!found[i]) unlisted_[left++] = unlisted_[i];
    if (found[i] && given_.size() * sizeof(Given) < max_bytes / 2) given_.push_back(*found[i]);
  }
  unlisted_.resize(left);
  const auto order = [](const Given& given) {
    return std::tuple(given.start, given.position, !given.is_new);
  };
  std::ranges::sort(given_, {}, order);
  given_.erase(std::ranges::unique(given_, {}, &Given::position).begin(), given_.end());
}

void JitReader::find_conflicts(uint64_t from) {
  uint64_t longest = 0;
  for (const Given& given : given_) longest = std::max(longest, given.end - given.start);
  read_ = read_perf_map(file_.get(), from, seen_size_, [&](const PerfMapLine& line, uint64_t position) {
    auto given = std::ranges::lower_bound(given_, line.start + line.size, {}, &Given::start);
    for (int i = 0; i < kMostOverlaps && given != given_.begin(); ++i) {
      if (--given; given->start < line.start && line.start - given->start >= longest) break;
      const bool is_superseded = position < given->position && position < sizes_.front();
      if (given->end > line.start && !is_superseded && given->name_hash != hash_of(line.name))
        given->is_withdrawn = true;
    }
  });
}

void JitReader::tell(const SymbolSink& sink) {
  constexpr uint64_t kUsualLine = 512;
  for (Given& given : given_) {
    if (given.is_withdrawn) sink({given.start, given.end - given.start, ""});
    const auto tell_name = [&](const PerfMapLine& line, uint64_t position) {
      if (position != given.position || hash_of(line.name) != given.name_hash) return;
      sink({given.start, given.end - given.start, std::string(line.name)});
      given.is_new = false;
    };
    for (uint64_t bytes = kUsualLine; given.is_new && !given.is_withdrawn && bytes <= 64 * kUsualLine;
         bytes *= 8)
      read_perf_map(file_.get(), given.position, given.position + bytes, tell_name);
    given.is_new = false;
  }
  std::erase_if(given_, [](const Given& given) { return given.is_withdrawn; });
}

}  // namespace kreel
