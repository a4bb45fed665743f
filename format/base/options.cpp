#include "format/base/options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <utility>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/version.h"

namespace kreel {
namespace {

auto with_name_in_errors(const std::string& name, const Options::Setter& set) {
  return [name, set](const std::string& text) {
    try {
      set(text);
    } catch (const UsageError& error) {
      throw UsageError(name + ": " + error.what());
    }
  };
}

bool is_optional(std::string_view name) { return name.starts_with('['); }
bool is_repeated(std::string_view name) { return name.ends_with("...") || name.ends_with("...]"); }

std::string bare(std::string_view name) {
  if (is_optional(name)) name.remove_prefix(1);
  return std::string(name.substr(0, name.find_first_of(".]")));
}

// CLI11 leaves two empty lines between some groups, and one between others.
std::string evenly_spaced(std::string help) {
  for (size_t at = 0; (at = help.find("\n\n\n", at)) != std::string::npos;) help.erase(at, 1);
  return help;
}

UsageError unexpected(const CLI::App& app, const std::string& word) {
  const std::string see_help = "see '" + app.get_name() + " --help'";
  if (!word.starts_with('-') || word.size() == 1) {
    return UsageError("unexpected argument '" + word + "'; " + see_help);
  }
  std::vector<std::string> names;
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  const std::string name = word.substr(0, word.find('='));
  const std::string hint = name.size() > 2 ? did_you_mean(name, names) : "";
  return UsageError("unknown option '" + name + "'" + (hint.empty() ? "; " + see_help : hint));
}

}  // namespace

void Options::flag(std::string names, std::string help, bool& target) {
  flag(std::move(names), std::move(help), [&target](std::string_view) { target = true; });
}

void Options::flag(std::string names, std::string help, Setter set) {
  options_.push_back({Kind::flag, std::move(names), "", std::move(help), group_, std::move(set)});
}

void Options::value(std::string names, std::string value_name, std::string help, Setter set) {
  options_.push_back(
      {Kind::value, std::move(names), std::move(value_name), std::move(help), group_, std::move(set)});
}

void Options::argument(std::string name, std::string help, Setter set) {
  options_.push_back({Kind::argument, std::move(name), "", std::move(help), group_, std::move(set)});
}

const Options::Option* Options::find(std::string_view name) const {
  const auto found = std::ranges::find_if(options_, [&](const Option& option) {
    return option.kind != Kind::argument && std::ranges::count(split(option.names, ','), name) > 0;
  });
  return found == options_.end() ? nullptr : &*found;
}

bool Options::takes_value(std::string_view name) const {
  const Option* option = find(name);
  return option != nullptr && option->kind == Kind::value;
}

size_t Options::argument_count() const {
  return static_cast<size_t>(std::ranges::count_if(options_, [](const Option& option) {
    return option.kind == Kind::argument && !is_optional(option.names);
  }));
}

std::optional<std::string> Options::parse(const Usage& usage, std::span<const std::string> arguments) const {
  CLI::App app(usage.summary, usage.program);
  app.footer(usage.footer);
  app.allow_extras();
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version",
                       usage.program.substr(0, usage.program.find(' ')) + " " + std::string(version()),
                       "Print the version");
  app.get_formatter()->label("REQUIRED", "");
  // CLI11 would split a positional such as "[a,b]", so a trailing command comes from its unparsed arguments.
  app.prefix_command(trailing_ != nullptr);
  const Option* repeated = nullptr;
  for (const Option& option : options_) {
    if (!option.set) continue;
    if (option.kind == Kind::argument && is_repeated(option.names) && trailing_ == nullptr)
      repeated = &option;
    const auto set = with_name_in_errors(bare(split(option.names, ',').back()), option.set);
    if (option.kind == Kind::flag) {
      app.add_flag_callback(option.names, [set] { set(""); }, option.help)->group(option.group);
      continue;
    }
    CLI::Option* added = app.add_option(bare(option.names), CLI::callback_t{}, option.help)->each(set);
    added->type_name(option.value_name)->group(option.group);
    if (option.kind == Kind::value) {
      added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->trigger_on_parse();
    } else {
      added->required(!is_optional(option.names));
    }
  }

  std::string problem;
  std::optional<std::string> version_line;
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    for (const Option& option : options_) {
      if (!option.set) {
        app.add_option(bare(option.names), CLI::callback_t{}, option.help)->expected(0, -1);
      } else if (&option == repeated) {
        app.get_option(bare(option.names))->expected(1, -1);
      }
    }
    return evenly_spaced(app.help());
  } catch (const CLI::CallForVersion& version) {
    version_line = std::string(version.what()) + "\n";
  } catch (const CLI::ParseError& error) {
    problem = error.what();
  }
  // A misspelt option is the likely cause of any other error, so it is reported first.
  std::vector<std::string> rest = app.remaining();
  const bool after_dashes = !rest.empty() && rest.front() == "--";
  if (after_dashes) rest.erase(rest.begin());
  if (repeated != nullptr) {
    bool may_be_option = !after_dashes;
    for (const std::string& word : rest) {
      if (word == "--" && std::exchange(may_be_option, false)) continue;
      if (may_be_option && word.starts_with('-') && word.size() > 1) throw unexpected(app, word);
      repeated->set(word);
    }
  } else if (!rest.empty()) {
    if (trailing_ == nullptr || (!after_dashes && rest.front().starts_with('-')))
      throw unexpected(app, rest.front());
    *trailing_ = rest;
  }
  if (!problem.empty()) throw UsageError(problem + "; see '" + usage.program + " --help'");
  return version_line;
}

}  // namespace kreel
