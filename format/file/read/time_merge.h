// Merges decoded chunks and gaps into one order: by time, then gaps before events, then by CPU, then in the
// order of writing. Holds only the chunks that still have events to deliver.
#pragma once

#include <map>

#include "format/file/read/chunk_decoder.h"
#include "format/file/read/cursor.h"

namespace kreel {

class TimeMerge {
 public:
  // Chunks must be added in the order of writing.
  void add(std::unique_ptr<ChunkDecoder> chunk);
  void add(Gap gap);

  // The next gap or events before `settled`, valid until the next call. Ignores `settled` if memory is short.
  std::optional<Step> take(Time settled);

  // A decoder whose events have all been taken, if there is one.
  std::unique_ptr<ChunkDecoder> take_spare();

 private:
  struct Held {
    std::unique_ptr<ChunkDecoder> chunk;
    std::span<const PackedEvent> rest;
    size_t memory = 0;
  };

  // An event's time, and then its CPU (high 32 bits) and its chunk's index in held_ (low 32 bits).
  using Key = std::pair<Time, uint64_t>;

  void retire_finished();
  size_t memory() const;
  size_t take_events(Time end);

  std::vector<Held> held_;
  std::vector<Key> fronts_;  // a heap with each chunk's next event
  size_t memory_ = 0;        // bytes in the chunks and the gaps
  std::multimap<std::pair<Time, Cpu>, Gap> gaps_;
  Gap taken_gap_;
  std::array<Event, 256> taken_events_;  // few enough to stay in the L1 cache
  std::vector<std::unique_ptr<ChunkDecoder>> spares_;
};

}  // namespace kreel
