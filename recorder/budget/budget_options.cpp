#include "recorder/budget/budget_options.h"

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::recorder {

void BudgetOptions::declare(Options& options) {
  options.value(
      "--max-overhead", "PERCENT|none",
      "The share of all CPUs that recording may take (default: 1 for the default preset, else none)",
      [this](std::string_view text) {
        is_unlimited = to_lower(trim(text)) == "none";
        max_overhead = is_unlimited ? std::nullopt : std::optional(parse_percent(text));
        if (max_overhead == 0.0) throw UsageError("it must be above 0; for no limit, give 'none'");
      });
  options.value("--min-history", "DURATION",
                "Record less detail, so that a ring file holds this long (default: 6h; less below 128M)",
                store(min_history, parse_duration));
  options.flag("--no-bpf", "Load no BPF programs for long waits; a busy machine's tasks are then sampled",
               no_bpf);
}

}  // namespace kreel::recorder
