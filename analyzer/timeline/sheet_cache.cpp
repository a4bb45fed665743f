#include "analyzer/timeline/sheet_cache.h"

#include "format/base/sort_unique.h"

namespace kreel::analyzer::timeline {
namespace {

// Folded slices may be this many pixels wide before a finer sheet is read.
constexpr int64_t kBlurPixels = 3;
// So many events are kept exactly, and so many are read in a moment.
constexpr double kFewEvents = 150'000;
constexpr double kQuickEvents = 3'000'000;

}  // namespace

void SheetCache::set_whole(std::shared_ptr<const Sheet> whole) {
  whole_ = std::move(whole);
  parts_.clear();
  bytes_ = 0;
}

void SheetCache::add(std::shared_ptr<const Sheet> sheet) {
  bytes_ += sheet->memory();
  parts_.push_back(std::move(sheet));
  for (; bytes_ > most_bytes_ && parts_.size() > 1; parts_.pop_front()) bytes_ -= parts_.front()->memory();
}

template <typename Fits>
const Sheet* SheetCache::finest(TimeRange range, TrackSet Sheet::* tracks, Fits fits) const {
  const Sheet* best = whole_.get();
  for (const auto& part : parts_) {
    const bool is_finer = best == nullptr || ((*part).*tracks).resolution() < (best->*tracks).resolution();
    if (is_finer && part->covers(range) && fits(*part)) best = part.get();
  }
  return best;
}

const Sheet* SheetCache::for_cpus(TimeRange range) const {
  return finest(range, &Sheet::cpu_tracks, [](const Sheet&) { return true; });
}

const Sheet* SheetCache::for_thread(TimeRange range, ThreadId id) const {
  return whole_ ? finest(range, &Sheet::thread_tracks, [&](const Sheet& sheet) { return sheet.has(id); })
                : nullptr;
}

std::optional<SheetRequest> SheetCache::missing(const Viewport& view, std::span<const ThreadId> shown,
                                                std::vector<ThreadId> near, const Density& density) const {
  const Duration blur = view.pixel() * kBlurPixels;
  const auto is_sharp = [&](const Sheet* sheet, TrackSet Sheet::* tracks) {
    return sheet != nullptr && (sheet->*tracks).resolution() <= blur;
  };
  const auto thread_is_sharp = [&](ThreadId id) {
    return is_sharp(for_thread(view.range, id), &Sheet::thread_tracks);
  };
  if (is_sharp(for_cpus(view.range), &Sheet::cpu_tracks) && std::ranges::all_of(shown, thread_is_sharp))
    return {};
  // A sheet that ran out of room would do so again.
  for (const auto& part : parts_) {
    const bool is_as_short = length(part->request.range) <= length(view.range) * 4;
    if (is_as_short && part->covers(view.range) && part->request.resolution <= blur &&
        std::ranges::all_of(shown, [&](ThreadId id) { return part->has(id); }))
      return {};
  }

  const bool is_quick = density.within(view.range) <= kQuickEvents;
  const bool whole_comes_as_soon = !is_quick || density.within(view.range) > density.total() / 4;
  if (!whole_ && whole_comes_as_soon) return {};
  const Duration margin =
      std::min(length(view.range) / (is_quick ? 2 : 8), (kEndOfTime - view.range.end) / 2);
  SheetRequest request{.range = {view.range.begin - margin, view.range.end + std::max(margin, Duration{})}};
  const bool is_small = density.within(request.range) <= kFewEvents;
  if (!is_small) request.resolution = view.pixel();
  sort_unique(near);
  if (!is_small || !whole_) request.threads = std::move(near);
  return request;
}

}  // namespace kreel::analyzer::timeline
