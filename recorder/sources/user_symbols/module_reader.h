// What knows the names in one module of user code. Readers live on the symbol thread, and may block.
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
  // What is open stays so for this many ticks after its processes have gone: their samples are still to come.
  static constexpr int kGraceTicks = 5;

  virtual ~ModuleReader() = default;

  // Takes hold of what is needed, while the process lives.
  virtual void see(const Module& module, const Sighting& sighting, const SymbolSink& sink) = 0;
  // Gives the symbols at `offsets`, which are sorted. The reader may keep up to `max_bytes`.
  virtual void answer(std::span<const uint64_t> offsets, size_t max_bytes, const SymbolSink& sink) = 0;
  // Called about once a second, if the rings are being read. False if the reader is of no more use.
  virtual bool tick() = 0;
  // Whether answer has something to add even with no offsets.
  virtual bool has_news() { return false; }

  // How many offsets it has given up on for lack of memory since the last call.
  virtual uint64_t take_missed() { return 0; }

  virtual size_t memory() const = 0;
  // Drops what can be read again.
  virtual void shed() {}
};

bool is_alive(Pid pid);

}  // namespace kreel::recorder
