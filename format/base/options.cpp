#include "format/base/options.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/version.h"

namespace kreel {
namespace {

auto naming_errors(const std::string& name, const Options::Setter& set) {
  return [name, set](const std::string& text) {
    try {
      set(text);
    } catch (const UsageError& error) {
      throw UsageError(name + ": " + error.what());
    }
  };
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
  return static_cast<size_t>(std::ranges::count(options_, Kind::argument, &Option::kind));
}

std::optional<std::string> Options::parse(const Usage& usage, std::span<const std::string> arguments) const {
  CLI::App app(usage.summary, usage.program);
  app.footer(usage.footer);
  app.allow_extras();
  app.set_version_flag("--version",
                       usage.program.substr(0, usage.program.find(' ')) + " " + std::string(version()));
  app.get_formatter()->label("REQUIRED", "");
  // CLI11 would split a positional such as "[a,b]", so a trailing command is taken from what it leaves over.
  app.prefix_command(trailing_ != nullptr);
  for (const Option& option : options_) {
    const auto set = naming_errors(std::string(split(option.names, ',').back()), option.set);
    if (option.kind == Kind::flag) {
      app.add_flag_callback(option.names, [set] { set(""); }, option.help)->group(option.group);
      continue;
    }
    CLI::Option* added = app.add_option(option.names, CLI::callback_t{}, option.help)->each(set);
    added->type_name(option.value_name)->group(option.group);
    if (option.kind == Kind::value) {
      added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->trigger_on_parse();
    } else {
      added->required();
    }
  }

  std::string problem;
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return app.help();
  } catch (const CLI::CallForVersion& version) {
    return std::string(version.what()) + "\n";
  } catch (const CLI::ParseError& error) {
    problem = error.what();
  }
  // A misspelt option is the likelier cause of whatever else went wrong, so it is named first.
  std::vector<std::string> rest = app.remaining();
  const bool after_dashes = !rest.empty() && rest.front() == "--";
  if (after_dashes) rest.erase(rest.begin());
  if (!rest.empty()) {
    if (trailing_ == nullptr || (!after_dashes && rest.front().starts_with('-')))
      throw unexpected(app, rest.front());
    *trailing_ = rest;
  }
  if (!problem.empty()) throw UsageError(problem + "; see '" + usage.program + " --help'");
  return std::nullopt;
}

}  // namespace kreel
