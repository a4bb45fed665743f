// Finer sheets of the parts that were looked at, in bounded memory; and which one to read next.
#pragma once

#include <deque>

#include "analyzer/timeline/density.h"
#include "analyzer/timeline/sheet.h"
#include "analyzer/timeline/viewport.h"

namespace kreel::analyzer::timeline {

class SheetCache {
 public:
  SheetCache() = default;
  explicit SheetCache(size_t most_bytes) : most_bytes_(most_bytes) {}

  // Forgets the others, which numbered their threads differently. It is kept outside the bound.
  void set_whole(std::shared_ptr<const Sheet> whole);
  // Drops the oldest others to make room.
  void add(std::shared_ptr<const Sheet> sheet);

  // The finest that covers the range. Null if none does.
  const Sheet* for_cpus(TimeRange range) const;
  const Sheet* for_thread(TimeRange range, ThreadId id) const;

  // What to read so that the view is sharp; nothing if it is, or can be no sharper. `shown` are the threads
  // on the screen, and `near` those with the ones a short scroll away.
  std::optional<SheetRequest> missing(const Viewport& view, std::span<const ThreadId> shown,
                                      std::vector<ThreadId> near, const Density& density) const;
  size_t memory() const { return bytes_; }

 private:
  template <typename Fits>
  const Sheet* finest(TimeRange range, TrackSet Sheet::* tracks, Fits fits) const;

  size_t most_bytes_ = size_t{48} << 20;
  size_t bytes_ = 0;
  std::shared_ptr<const Sheet> whole_;
  std::deque<std::shared_ptr<const Sheet>> parts_;
};

}  // namespace kreel::analyzer::timeline
