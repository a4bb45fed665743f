#include "analyzer/files/import/perf_options.h"

#include <algorithm>
#include <utility>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/recording/selectors/filter_text.h"
#include "format/recording/selectors/glob.h"

namespace kreel::analyzer::perf_data {
namespace {

constexpr size_t kLongestFilter = 4096;
constexpr size_t kMostPatterns = 8192;
constexpr size_t kMostMatchingSteps = size_t{1} << 30;

// Stand-in letters for the options that have only a long name.
constexpr char kFilter = '\1', kExcludePerf = '\2', kControl = '\3';
constexpr std::string_view kTakeValues = "cCDeFGjkmoprtu\1\3";
// These options take a value only if it is attached, as in -z3.
constexpr std::string_view kMayTakeValues = "ISz";

// perf accepts any unambiguous prefix of a long option. `shortest` is the shortest such prefix.
struct LongName {
  std::string_view name;
  std::string_view shortest;
  char letter;
};
constexpr LongName kLongNames[] = {{"event", "ev", 'e'},
                                   {"filter", "fi", kFilter},
                                   {"exclude-perf", "ex", kExcludePerf},
                                   {"all-cpus", "all-cp", 'a'},
                                   {"cpu", "cp", 'C'},
                                   {"cgroup", "cg", 'G'},
                                   {"pid", "pi", 'p'},
                                   {"tid", "tid", 't'},
                                   {"uid", "ui", 'u'},
                                   {"no-inherit", "no-inh", 'i'},
                                   {"control", "con", kControl}};

char letter_of(std::string_view name) {
  const auto* const found = std::ranges::find_if(kLongNames, [&](const LongName& known) {
    return known.name.starts_with(name) && name.starts_with(known.shortest);
  });
  return found != std::end(kLongNames) ? found->letter : '\0';
}

// "sched:sched_*" from "{sched:sched_*/period=1/k".
std::string pattern_of(std::string_view event) {
  if (event.starts_with('{')) event.remove_prefix(1);
  event = event.substr(0, event.find_first_of("/}"));
  return std::string(trim(event.substr(0, event.find(':', event.find(':') + 1))).substr(0, 512));
}

}  // namespace

PerfOptions::PerfOptions(std::span<const std::string> command_line) {
  auto word = std::ranges::find(command_line, "record");
  is_known = word != command_line.end();
  if (!is_known) return;
  const auto next_word = [&] { return word + 1 != command_line.end() ? *++word : std::string_view(); };
  bool may_be_value = false;
  while (++word != command_line.end() && *word != "--") {
    const std::string_view text = *word;
    // The recorded command starts at the first word that cannot be an option or an option's value.
    if (!std::exchange(may_be_value, false) && !text.starts_with('-')) break;
    if (text.starts_with("--")) {
      const size_t equals = text.find('=');
      const char letter = letter_of(text.substr(0, equals).substr(2));
      const bool has_value = equals != std::string_view::npos;
      may_be_value = letter == '\0' && !has_value;
      apply(letter, has_value ? text.substr(equals + 1) : contains(kTakeValues, letter) ? next_word() : "");
      continue;
    }
    for (size_t i = 1; text.starts_with('-') && i < text.size() && !contains(kMayTakeValues, text[i]); ++i) {
      const bool takes_value = contains(kTakeValues, text[i]);
      apply(text[i], takes_value && i + 1 == text.size() ? next_word() : text.substr(i + 1));
      if (takes_value) break;
    }
  }
}

void PerfOptions::apply(char option, std::string_view value) {
  all_cpus |= option == 'a';
  names_tasks |= contains("ptu", option);
  names_user |= option == 'u';
  names_threads |= contains("ti", option);
  is_controlled |= option == kControl;
  if (option == 'C') cpus = value;
  if (option == 'G') cgroup = value.substr(0, kLongestFilter);
  if (option == 'e' && patterns_ < kMostPatterns) {
    Selection& selection = selections_.emplace_back();
    for (const std::string_view event : split(value, ',')) {
      if (++patterns_ <= kMostPatterns) selection.patterns.push_back(pattern_of(event));
    }
  }
  if (option == kFilter || option == kExcludePerf) {
    // --exclude-perf filters by perf's pid, which the file does not have, so filter by name.
    const std::string added(option == kFilter ? value : R"(comm != "perf")");
    std::string& filter = selections_.back().filter;
    filter = join_filters(filter, added).substr(0, kLongestFilter);
  }
}

std::string PerfOptions::take_filter(const std::string& event_name, bool is_tracepoint) {
  const auto has_filter = [](const Selection& selection) { return !selection.filter.empty(); };
  if (std::ranges::none_of(selections_, has_filter)) return "";
  for (Selection& selection : selections_) {
    const auto matches = [&](const std::string& pattern) {
      matching_steps_ += (pattern.size() + 1) * (event_name.size() + 1);
      return matching_steps_ < kMostMatchingSteps && glob_matches(pattern, event_name);
    };
    if (std::ranges::none_of(selection.patterns, matches) || !selection.taken.insert(event_name).second)
      continue;
    return selection.filter;
  }
  // If no pattern matched, a tracepoint may have had any of the filters. Assume the first.
  return is_tracepoint ? std::ranges::find_if(selections_, has_filter)->filter : "";
}

}  // namespace kreel::analyzer::perf_data
