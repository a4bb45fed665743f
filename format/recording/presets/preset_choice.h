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

  // The sum of the chosen presets and those that they include; `includes` names them all. An option of a
  // preset chooses it when no preset is named. With `stacks` (-g), a preset that takes no stacks of its own
  // accord takes them on every event; one that does knows best where they matter.
  PresetPlan plan(Machine& machine, bool stacks) const;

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
