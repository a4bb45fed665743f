#pragma once

#include <optional>

#include "format/base/options.h"
#include "format/recording/presets/preset.h"
#include "format/recording/selectors/selector.h"

namespace kreel::recorder {

// One event that the user or a preset asked for.
struct Selection {
  EventSelector selector;
  bool whole_machine = false;
  EventUse use = EventUse::named;
  // Filters. A sample that passes any of them triggers a snapshot.
  std::vector<std::string> triggers;
  std::vector<std::string> bpf_filters;  // paths of objects
};

// The options that name events and say how to sample them.
struct EventOptions {
  std::vector<Selection> selections;
  bool stacks = false;
  uint32_t stack_copy_bytes = 0;  // for --call-graph dwarf
  bool no_user_symbols = false;
  bool unsafe_return_probes = false;
  std::optional<uint64_t> frequency;
  bool exclude_user = false;
  bool exclude_kernel = false;

  void declare(Options& options);

 private:
  std::span<Selection> last_group();
  void add_filter(std::string_view filter);
  void add_bpf_filter(std::string_view path);

  size_t last_group_ = 0;  // where the selections of the last -e start
};

}  // namespace kreel::recorder
