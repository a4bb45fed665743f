#include "harness/analysis_arguments.h"

namespace kreel::fuzz {
namespace {

struct Argument {
  std::string_view option;
  std::vector<std::string_view> values;
};

const std::vector<Argument>& known_arguments() {
  static const std::vector<Argument> arguments{{"--than", {"1ns", "1us", "1", "50"}},
                                               {"--by", {"task", "comm", "cpu", "cgroup", "none"}},
                                               {"--key", {"cpu", "tid", "common_pid", "comm"}},
                                               {"--heatmap", {"out.svg"}},
                                               {"--output", {"out.svg"}},
                                               {"--min-age", {"0"}},
                                               {"--min-busy", {"1", "50"}},
                                               {"--window", {"1us", "1s"}},
                                               {"--log2", {"*"}},
                                               {"--linear", {"*"}},
                                               {"--name", {"*"}}};
  return arguments;
}

constexpr std::string_view kFlags[] = {"--all",     "--delta",   "--detail",    "--folded",  "--hist",
                                       "--idle",    "--leaks",   "--markdown",  "--off-cpu", "--only-comm",
                                       "--per-cpu", "--privacy", "--per-vcpu",  "--raw",     "--reverse",
                                       "--samples", "--signed",  "--uncertain", "--wall",    "--woken"};

}  // namespace

std::string some_selector(const TraceInfo& info, Dice& dice) {
  const EventType& type = dice.pick(info.types);
  if (type.fields.empty() || dice.one_in(3)) return type.name;
  constexpr const char* kAttributes[] = {"delay", "key", "top-by", "top-add"};
  const std::string filter = dice.one_in(4) ? dice.pick(type.fields).name + " != 1" : "";
  return type.name + "/" + filter + "/" + dice.pick(kAttributes) + "=" + dice.pick(type.fields).name + "/";
}

std::vector<std::string> some_arguments(const Options& options, const TraceInfo& info, Dice& dice) {
  std::vector<std::string> words;
  for (const std::string_view flag : kFlags) {
    if (options.has(flag) && !options.takes_value(flag) && dice.one_in(5)) words.emplace_back(flag);
  }
  for (const auto& [option, values] : known_arguments()) {
    if (options.has(option) && dice.one_in(3))
      words.insert(words.end(), {std::string(option), std::string(dice.pick(values))});
  }
  for (uint64_t count = options.has("--event") && !info.types.empty() ? dice.below(3) : 0; count > 0; --count)
    words.insert(words.end(), {"--event", some_selector(info, dice)});
  return words;
}

}  // namespace kreel::fuzz
