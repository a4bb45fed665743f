#pragma once

#include "format/recording/presets/preset_choice.h"
#include "recorder/budget/budget_options.h"
#include "recorder/flight/flight_options.h"
#include "recorder/output/output.h"
#include "recorder/sources/bpf/bpf_options.h"
#include "recorder/sources/events/event_options.h"
#include "recorder/sources/events/target.h"
#include "recorder/sources/system_counters/counter_options.h"

namespace kreel::recorder {

// kreel-record's command line. Each part declares its own flags.
struct RecorderOptions {
  PresetChoice presets;
  EventOptions events;
  CounterOptions counters;
  BpfOptions bpf;
  TargetOptions target;
  OutputOptions output;
  FlightOptions flight;
  BudgetOptions budget;

  std::optional<Duration> duration;
  Duration flush = std::chrono::seconds(1);
  std::optional<uint64_t> max_memory;
  std::optional<size_t> ring_bytes;
  std::optional<size_t> threads;
  std::string ready_file;
  std::string control_path;
  bool quiet = false;
  bool titles = false;
  std::vector<std::string> command;
  std::vector<std::string> command_line;  // the recorder's whole command line

  // Modes other than recording.
  bool list = false;
  bool doctor = false;

  // Returns the text to print for --help or --version.
  std::optional<std::string> parse(std::span<const std::string> arguments);
};

}  // namespace kreel::recorder
