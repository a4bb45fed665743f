// With --live, one command line serves two programs. An option that the command has is the command's, and
// every other is the recorder's. Those that name events are for both.
#pragma once

#include <span>

#include "analyzer/analyses/common/analysis.h"

namespace kreel::analyzer {

bool asks_for_live(std::span<const std::string> arguments);

class LiveArguments {
 public:
  // `options` are the command's. Throws UsageError.
  LiveArguments(std::span<const std::string> arguments, const Options& options);

  // For the command's options to parse.
  std::vector<std::string> for_command() const;
  // What the command's option of this name was given.
  std::vector<std::string> values_of(std::string_view name) const;
  // All of kreel-record's arguments.
  std::vector<std::string> for_recorder(const RecordingNeeds& needs) const;

 private:
  // An option, or a word that is none.
  struct Item {
    std::string name;
    std::optional<std::string> value;
  };

  void take_word(const std::string& word);
  void take_short_options(const std::string& word);
  void take_option(Item option);
  void add_filter(const std::string& filter);

  const Options& options_;
  std::span<const std::string> rest_;  // in the end, "--" and the command to record
  std::vector<Item> own_;
  std::vector<std::string> passed_;
  std::vector<std::string> presets_;
  size_t missing_arguments_;
  bool may_be_value_ = false;  // whether the next word follows an option that only the recorder knows
};

}  // namespace kreel::analyzer
