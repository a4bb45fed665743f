#pragma once

#include "format/recording/presets/preset.h"
#include "recorder/machine/kernel_symbols.h"
#include "recorder/machine/tracefs.h"
#include "recorder/sources/events/target.h"

namespace kreel::recorder {

// Answers the presets' questions about the machine that the recorder runs on.
class RunningMachine final : public Machine {
 public:
  RunningMachine(Tracefs& tracefs, KernelSymbols& symbols, const Target& target,
                 std::optional<uint64_t> frequency)
      : tracefs_(tracefs), symbols_(symbols), target_(target), frequency_(frequency) {}

  bool has_event(std::string_view name) override;
  bool has_field(std::string_view tracepoint, std::string_view field) override;
  bool has_kprobes() override { return can_write("kprobe_events"); }
  bool has_uprobes() override { return can_write("uprobe_events"); }
  KernelVersion kernel_version() override;
  std::string architecture() override;
  Processor processor() override;
  std::optional<uint64_t> symbol_address(std::string_view name) override;
  std::vector<SlabCache> slab_caches() override;
  std::optional<std::string> libc_path() override;
  bool has_function(const std::string& binary, std::string_view name) override;
  bool has_target() override { return !target_.scope.all_tasks(); }
  std::optional<uint64_t> frequency() override { return frequency_; }

 private:
  bool can_write(std::string_view tracefs_file);

  Tracefs& tracefs_;
  KernelSymbols& symbols_;
  const Target& target_;
  std::optional<uint64_t> frequency_;
};

}  // namespace kreel::recorder
