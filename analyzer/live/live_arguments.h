// With --live, one command line serves both the analysis command and the recorder. The command gets the
// options that it declares, and the recorder gets all others. Options that name events go to both.
#pragma once

#include <span>

#include "analyzer/analyses/common/analysis.h"

namespace kreel::analyzer {

bool asks_for_live(std::span<const std::string> arguments);

class LiveArguments {
 public:
  // `options` are the command's. Throws UsageError.
  LiveArguments(std::span<const std::string> arguments, const Options& options);

  // The arguments that the command should parse.
  std::vector<std::string> for_command() const;
  // The values that were given for the command's option `name`.
  std::vector<std::string> values_of(std::string_view name) const;
  // All of kreel-record's arguments.
  std::vector<std::string> for_recorder(const RecordingNeeds& needs) const;

 private:
  // An option with its value, or a positional argument.
  struct Item {
    std::string name;
    std::optional<std::string> value;
  };

  void take_word(const std::string& word);
  void take_short_options(const std::string& word);
  void take_option(Item option);
  void add_filter(const std::string& filter);

  const Options& options_;
  std::span<const std::string> rest_;  // unparsed words; after parsing, "--" and the command to record
  std::vector<Item> own_;
  std::vector<std::string> passed_;
  std::vector<std::string> presets_;
  size_t missing_arguments_;
  bool may_be_value_ = false;  // whether the next word follows an option that only the recorder knows
};

}  // namespace kreel::analyzer
