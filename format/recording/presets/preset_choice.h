#pragma once

#include "format/recording/presets/preset.h"

namespace kreel {

// The presets that a command line chose, with their options.
class PresetChoice {
 public:
  explicit PresetChoice(std::vector<PresetEntry> entries = all_presets()) : entries_(std::move(entries)) {}

  // Declares --preset and every preset's own options. The object must not move afterwards.
  void declare(Options& options);
  // "NAME[,NAME]". Throws a UsageError that offers the nearest name.
  void choose(std::string_view names);
  bool empty() const { return chosen_.empty() && given_.empty(); }

  // Combines the chosen presets and those that they include; the result's `includes` lists them all. If no
  // preset is named, giving one of a preset's options selects it. With `stacks` (-g), a preset that records
  // no stacks gets them on every event. A preset that already records some is left as it is. Without
  // `bursts`, the events that only bursts would record are left out.
  PresetPlan plan(Machine& machine, bool stacks, bool bursts = false) const;

  // A line for each preset, for a help text.
  std::string describe() const;

 private:
  struct SharedOption {
    PresetOption option;
    std::vector<std::string> owners;
    std::vector<Options::Setter> setters;
  };

  const PresetEntry& find(std::string_view name) const;

  std::vector<PresetEntry> entries_;
  std::vector<std::string> chosen_;
  std::vector<SharedOption> options_;
  std::vector<const SharedOption*> given_;
};

}  // namespace kreel
