#pragma once

#include "format/recording/presets/preset.h"
#include "recorder/machine/kernel_symbols.h"
#include "recorder/machine/tracefs.h"
#include "recorder/sources/events/target.h"

namespace kreel::recorder {

// Answers the presets' questions about the machine that the recorder runs on.
class RunningMachine final : public Machine {
 public:
  struct Request {
    std::optional<uint64_t> frequency;
    std::vector<std::string> command;
    std::function<bool()> can_follow_allocations;
  };

  RunningMachine(Tracefs& tracefs, KernelSymbols& symbols, const Target& target, Request request)
      : tracefs_(tracefs), symbols_(symbols), target_(target), request_(std::move(request)) {}

  bool has_event(std::string_view name) override;
  bool has_field(std::string_view tracepoint, std::string_view field) override;
  bool has_kprobes() override { return can_write("kprobe_events"); }
  bool has_uprobes() override { return can_write("uprobe_events"); }
  KernelVersion kernel_version() override;
  std::string architecture() override;
  Processor processor() override;
  std::optional<uint64_t> symbol_address(std::string_view name) override;
  std::vector<SlabCache> slab_caches() override;
  bool can_follow_allocations() override {
    return request_.can_follow_allocations && request_.can_follow_allocations();
  }
  std::vector<std::string> program_files(const std::optional<std::string>& extra) override;
  std::vector<UserFunction> functions(const std::string& binary,
                                      const std::function<bool(std::string_view)>& is_wanted) override;
  FunctionBody follow_function(const std::string& binary, uint64_t offset) override;
  bool has_target() override { return !target_.scope.all_tasks(); }
  std::optional<uint64_t> frequency() override { return request_.frequency; }

 private:
  bool can_write(std::string_view tracefs_file);

  Tracefs& tracefs_;
  KernelSymbols& symbols_;
  const Target& target_;
  const Request request_;
};

}  // namespace kreel::recorder
