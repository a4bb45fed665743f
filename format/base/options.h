// A command's options as plain data, so that an analysis or a preset can declare its own without
// including the parser.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kreel {

class Options {
 public:
  // Called with each value, in command-line order. A UsageError that it throws gets the option's name added.
  using Setter = std::function<void(std::string_view)>;

  // The heading that later options appear under in the help.
  void group(std::string heading) { group_ = std::move(heading); }

  // `names` is a comma-separated list, such as "-g,--stacks".
  void flag(std::string names, std::string help, bool& target);
  void flag(std::string names, std::string help, Setter set);
  void value(std::string names, std::string value_name, std::string help, Setter set);
  // A positional argument. These are filled in the order of declaration. "[NAME]" is optional, and
  // "[NAME...]" only documents the `trailing` arguments in the help, if it has no setter. Otherwise it and
  // "NAME..." take all further arguments, unless `trailing` does.
  void argument(std::string name, std::string help, Setter set);
  // Collects the rest of the command line, from the first unclaimed argument or from after "--".
  void trailing(std::vector<std::string>& target) { trailing_ = &target; }

  // For a caller that shares a command line with another program. `name` is one spelling, such as "-g".
  bool has(std::string_view name) const { return find(name) != nullptr; }
  bool takes_value(std::string_view name) const;
  size_t argument_count() const;

  struct Usage {
    std::string program;  // "kreel trace"
    std::string summary;
    std::string footer;  // examples
  };

  // Runs the setters, or returns the text to print for --help or --version. Throws UsageError.
  std::optional<std::string> parse(const Usage& usage, std::span<const std::string> arguments) const;

 private:
  enum class Kind { flag, value, argument };
  struct Option {
    Kind kind;
    std::string names;
    std::string value_name;
    std::string help;
    std::string group;
    Setter set;
  };

  const Option* find(std::string_view name) const;

  std::string group_ = "Options";
  std::vector<Option> options_;
  std::vector<std::string>* trailing_ = nullptr;
};

// Setters for the common cases: options.value("--than", "DURATION", help, store(than_, parse_duration)).
template <typename Target, typename Parse>
Options::Setter store(Target& target, Parse parse) {
  return [&target, parse](std::string_view text) { target = parse(text); };
}

template <typename Target>
Options::Setter store(Target& target) {
  return [&target](std::string_view text) { target = std::string(text); };
}

inline Options::Setter collect(std::vector<std::string>& target) {
  return [&target](std::string_view text) { target.emplace_back(text); };
}

}  // namespace kreel
