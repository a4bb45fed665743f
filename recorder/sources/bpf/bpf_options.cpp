#include "recorder/sources/bpf/bpf_options.h"

#include "format/base/error.h"
#include "format/base/units.h"
#include "recorder/sources/bpf_support.h"
#include "recorder/sources/extension.h"

namespace kreel::recorder {

void BpfOptions::declare(Options& options) {
  using namespace std::chrono_literals;
  options.value("--bpf", "PROG.o", "Run the programs of a compiled BPF object, and store its maps",
                [this](std::string_view path) {
                  require_bpf_support();
                  objects.emplace_back(path);
                });
  options.value("--bpf-interval", "DURATION", "The time between readings of the maps (default: 1s)",
                [this](std::string_view text) {
                  require_bpf_support();
                  interval = parse_duration(text);
                  if (*interval < 10ms || *interval > 1h) throw UsageError("it must be from 10ms to 1h");
                });
}

#ifndef KREEL_BPF
std::unique_ptr<Extension> make_bpf_recorder(const BpfRequest& /*request*/) { return nullptr; }
#endif

}  // namespace kreel::recorder
