// The interface between the BPF code and the rest of the recorder. All code that needs libbpf is in libbpf/,
// which is left out of a build with KREEL_BPF off.
#pragma once

#include <memory>

#include "format/base/options.h"
#include "format/base/time.h"

namespace kreel::recorder {

class Extension;
class Inbox;
class Tracefs;
struct PlannedEvent;

struct BpfOptions {
  std::vector<std::string> objects;
  std::optional<Duration> interval;

  void declare(Options& options);
};

struct BpfRequest {
  const BpfOptions& options;
  std::span<const PlannedEvent> events;  // with their filters
  Tracefs& tracefs;
  Inbox& inbox;
  std::optional<uint64_t> max_memory;
  bool takes_snapshots = false;
};

// Loads and attaches the programs, which stay for as long as the extension does. Null if there are none.
std::unique_ptr<Extension> make_bpf_recorder(const BpfRequest& request);

}  // namespace kreel::recorder
