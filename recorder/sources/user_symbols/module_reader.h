// Finds the function names in one module of user code. Readers run on SymbolResolver's worker, and may block.
#pragma once

#include <functional>
#include <span>

#include "format/base/ids.h"
#include "format/model/module.h"

namespace kreel::recorder {

// A process was seen to map a module.
struct Sighting {
  Pid pid = Pid::unknown;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t inode = 0;
  int64_t unix_ns = 0;       // when it was seen
  bool is_at_start = false;  // it was there before the recording
};

using SymbolSink = std::function<void(Symbol)>;

class ModuleReader {
 public:
  // Files stay open for this many ticks after their processes exit, as unread samples may still need them.
  static constexpr int kGraceTicks = 5;

  virtual ~ModuleReader() = default;

  // Opens the files that will be needed, while the process still exists.
  virtual void see(const Module& module, const Sighting& sighting, const SymbolSink& sink) = 0;
  // Gives the symbols at `offsets`, which are sorted. The reader may keep up to `max_bytes`.
  virtual void answer(std::span<const uint64_t> offsets, size_t max_bytes, const SymbolSink& sink) = 0;
  // Called about once a second while the ring buffers are being read. False if the reader can be discarded.
  virtual bool tick() = 0;
  // Whether answer has something to add even with no offsets.
  virtual bool has_news() { return false; }

  // How many offsets it has given up on for lack of memory since the last call.
  virtual uint64_t take_missed() { return 0; }

  virtual size_t memory() const = 0;
  // Frees the memory of whatever can be read again.
  virtual void free_memory() {}
};

bool is_alive(Pid pid);

}  // namespace kreel::recorder
