#include "analyzer/live/live_arguments.h"

#include <algorithm>
#include <array>

#include "analyzer/live/recorded_events.h"
#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/recording/presets/preset.h"

namespace kreel::analyzer {
namespace {

using namespace std::literals;

// The recorder's flags that have a short name, and so can share a word with other options.
constexpr std::array kRecorderFlags{"-a"sv, "-g"sv, "-q"sv};
constexpr std::array kHelpFlags{"-h"sv, "--help"sv, "--version"sv};
// These options are refused with --live, as they concern an output file or record nothing.
constexpr std::array kRefused{"--flight"sv,    "--snapshot-on"sv, "--output-dir"sv, "--max-size"sv,
                              "--max-total"sv, "--when-full"sv,   "--min-free"sv,   "--relayed"sv,
                              "--list"sv,      "--doctor"sv};

bool is_event_option(std::string_view name) { return name == "-e" || name == "--event"; }

bool is_preset_option(std::span<const std::string> presets, std::string_view name) {
  return std::ranges::any_of(all_presets(), [&](const PresetEntry& entry) {
    const auto is_it = [&](const PresetOption& option) { return is_one_of(name, split(option.names, ',')); };
    return std::ranges::count(presets, entry.name) > 0 && std::ranges::any_of(entry.preset->options(), is_it);
  });
}

void add_presets(std::vector<std::string>& presets, std::string_view list) {
  for (const std::string_view name : split(list, ',')) presets.emplace_back(trim(name));
}

// Clamps an interval to the range that the recorder accepts.
std::string reading_interval(const std::string& interval) {
  const Duration duration = parse_duration_or_ms(interval);
  return duration < 10ms ? "10ms" : duration > 1h ? "1h" : interval;
}

}  // namespace

bool asks_for_live(std::span<const std::string> arguments) {
  return std::count(arguments.begin(), std::ranges::find(arguments, "--"), "--live") > 0;
}

LiveArguments::LiveArguments(std::span<const std::string> arguments, const Options& options)
    : options_(options), rest_(arguments), missing_arguments_(options.argument_count()) {
  while (!rest_.empty() && rest_.front() != "--") {
    const std::string& word = rest_.front();
    rest_ = rest_.subspan(1);
    if (word.starts_with("--")) {
      const size_t equals = word.find('=');
      take_option(equals == std::string::npos ? Item{word}
                                              : Item{word.substr(0, equals), word.substr(equals + 1)});
    } else if (word.size() > 1 && word.starts_with('-')) {
      take_short_options(word);
    } else {
      take_word(word);
    }
  }
}

void LiveArguments::take_word(const std::string& word) {
  if (std::exchange(may_be_value_, false)) return passed_.push_back(word);
  if (missing_arguments_ == 0) {
    throw UsageError("unexpected argument '" + word +
                     "'; --live records in place of reading a trace, and a command to record follows '--'");
  }
  --missing_arguments_;
  own_.push_back({word});
}

void LiveArguments::take_short_options(const std::string& word) {
  for (size_t at = 1; at < word.size(); ++at) {
    const std::string name{'-', word[at]};
    const bool is_flag = options_.has(name) ? !options_.takes_value(name) : is_one_of(name, kRecorderFlags);
    if (!is_flag && at + 1 < word.size()) return take_option({name, word.substr(at + 1)});
    take_option({name});
  }
}

void LiveArguments::take_option(Item option) {
  const std::string& name = option.name;
  const bool is_own = options_.has(name) || is_one_of(name, kHelpFlags);
  const bool is_own_filter = !is_own && name == "--filter" && options_.has("-e");
  if (!option.value && (options_.takes_value(name) || is_own_filter || name == "--preset")) {
    if (rest_.empty()) throw UsageError(name + " needs a value");
    option.value = rest_.front();
    rest_ = rest_.subspan(1);
  }
  may_be_value_ = false;
  if (is_own) return own_.push_back(std::move(option));
  if (is_own_filter) return add_filter(*option.value);
  if (is_one_of(name, kRefused))
    throw UsageError(name + " does not go with --live; --save and --snapshot keep what is recorded");
  if (name == "--preset") add_presets(presets_, *option.value);
  passed_.push_back(name);
  if (option.value) passed_.push_back(*option.value);
  may_be_value_ = !option.value && !is_one_of(name, kRecorderFlags);
}

// Adds the filter to the command's own -e. The replay must filter too, as the recorder may combine filters.
void LiveArguments::add_filter(const std::string& filter) {
  const auto event = std::ranges::find_if(own_.rbegin(), own_.rend(), is_event_option, &Item::name);
  if (event == own_.rend()) throw UsageError("--filter: it must follow the -e that it applies to");
  event->value = with_filter(*event->value, trim(filter));
}

std::vector<std::string> LiveArguments::for_command() const {
  std::vector<std::string> words;
  for (const auto& [name, value] : own_) {
    if (value && !options_.takes_value(name)) throw UsageError(name + " takes no value");
    words.push_back(name);
    if (value) words.push_back(*value);
  }
  return words;
}

std::vector<std::string> LiveArguments::values_of(std::string_view name) const {
  std::vector<std::string> values;
  for (const Item& item : own_) {
    if (item.name == name && item.value) values.push_back(*item.value);
  }
  return values;
}

std::vector<std::string> LiveArguments::for_recorder(const RecordingNeeds& needs) const {
  // These are defaults: if an option is given twice, the recorder uses the later value.
  std::vector<std::string> words{"-q", "-o", "-", "--flush", "250ms"};
  words.insert(words.end(), needs.arguments.begin(), needs.arguments.end());

  std::vector<std::string> selectors = needs.selectors, presets = presets_;
  for (const auto& [name, value] : own_) {
    if (is_event_option(name) && value) selectors.push_back(*value);
  }
  if (presets.empty() && selectors.size() == needs.selectors.size() && !needs.preset.empty()) {
    add_presets(presets, needs.preset);
    words.insert(words.end(), {"--preset", needs.preset});
  }
  const auto is_passed = [&](std::string_view name) { return std::ranges::count(passed_, name) > 0; };
  for (const auto& [name, value] : own_) {
    // Counts and BPF maps are read from the kernel on a timer, which must match the report interval.
    if ((name == "-i" || name == "--interval") && value) {
      if (is_preset_option(presets, "--count-interval") || is_passed("--count"))
        words.insert(words.end(), {"--count-interval", reading_interval(*value)});
      if (is_passed("--bpf") || is_passed("--bpf-filter"))
        words.insert(words.end(), {"--bpf-interval", reading_interval(*value)});
    }
    if (!is_preset_option(presets, name)) continue;
    words.push_back(name);
    if (value) words.push_back(*value);
  }
  words.insert(words.end(), passed_.begin(), passed_.end());
  // These come last, so that no --filter of the user's applies to them.
  for (const std::string& event : events_to_record(selectors)) words.push_back("--event=" + event);
  words.insert(words.end(), rest_.begin(), rest_.end());
  return words;
}

}  // namespace kreel::analyzer
