#include "analyzer/live/remote/remote_request.h"

#include <algorithm>
#include <array>
#include <map>

#include "format/base/contains.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

// The options that are handled locally, by their long names, and the arguments for the remote recorder.
struct SplitArguments {
  std::map<std::string, std::vector<std::string>, std::less<>> values;
  std::vector<std::string> forwarded;

  std::optional<std::string> last(std::string_view name) const {
    const auto found = values.find(name);
    return found == values.end() ? std::nullopt : std::optional(found->second.back());
  }
};

constexpr std::array<std::string_view, 7> kOwnOptions{
    "--ssh", "--ssh-command", "--ssh-option", "--remote-recorder", "--output", "--ready-file", "--min-free"};
constexpr std::array<std::string_view, 2> kSharedOptions{"--max-size", "--when-full"};

// Splits a group of short options, such as "-ago" or "-oFILE", and replaces -o and -q with their long forms.
std::vector<std::string> spell_out(const std::string& word) {
  if (word.size() < 2 || word[0] != '-' || word[1] == '-') return {word};
  std::vector<std::string> words;
  size_t at = 1;
  for (; at < word.size() && std::string_view("agq").find(word[at]) != std::string_view::npos; ++at)
    words.push_back(word[at] == 'q' ? "--quiet" : std::string{'-', word[at]});
  if (at == word.size()) return words;
  const std::string value = word.substr(at + 1);
  words.push_back(word[at] != 'o' ? "-" + word.substr(at) : value.empty() ? "--output" : "--output=" + value);
  return words;
}

// Which of the recorder's options take a value is not known here, and may differ in the remote's version. So
// a plain word starts the command only where it cannot be the value of the option before it.
SplitArguments divide(std::span<const std::string> arguments) {
  SplitArguments parts;
  bool may_be_value = false;
  size_t next = 0;
  while (next < arguments.size() && arguments[next] != "--" &&
         (may_be_value || arguments[next].starts_with('-'))) {
    for (const std::string& word : spell_out(arguments[next++])) {
      const std::string name = word.substr(0, word.find('='));
      const bool is_shared = is_one_of(name, kSharedOptions);
      may_be_value = false;
      if (is_shared || is_one_of(name, kOwnOptions)) {
        if (name == word && next == arguments.size()) throw UsageError(name + " needs a value");
        parts.values[name].push_back(name == word ? arguments[next++] : word.substr(name.size() + 1));
        if (is_shared) parts.forwarded.insert(parts.forwarded.end(), {name, parts.values[name].back()});
        continue;
      }
      if (word == "--sudo" || word == "--quiet") parts.values[word].emplace_back();
      if (word == "--sudo") continue;
      parts.forwarded.push_back(word);
      may_be_value =
          word.starts_with('-') && name == word && word != "-a" && word != "-g" && word != "--quiet";
    }
  }
  const auto command = arguments.subspan(next);
  parts.forwarded.insert(parts.forwarded.end(), command.begin(), command.end());
  return parts;
}

// Quotes a word for sh, csh and fish. They disagree about ', \ and ! within quotes, so those go outside.
std::string quote(std::string_view word) {
  std::string quoted = "'";
  for (const char c : word) {
    quoted += c == '\'' || c == '\\' || c == '!' ? std::string{'\'', '\\', c, '\''} : std::string{c};
  }
  return quoted + "'";
}

std::string remote_line(const SplitArguments& parts) {
  const std::string recorder = parts.last("--remote-recorder").value_or("kreel-record");
  if (recorder.empty() || recorder.starts_with('-'))
    throw UsageError("--remote-recorder: '" + recorder + "' is not the name of a program");
  std::string line = "exec sh -c " + quote(R"("$@"; echo )" + std::string(kExitLine) + "$?") + " sh ";
  if (parts.last("--sudo")) line += "sudo -n -- ";
  line += recorder.starts_with("~/") ? "~/" + quote(recorder.substr(2)) : quote(recorder);
  line += " --relayed";
  for (const std::string& word : parts.forwarded) line += " " + quote(word);
  return line;
}

std::vector<std::string> ssh_command(const SplitArguments& parts, const std::string& host) {
  const auto is_odd = [](unsigned char c) { return c <= ' ' || c == 0x7f; };
  if (host.empty() || host.starts_with('-') || std::ranges::any_of(host, is_odd))
    throw UsageError("--ssh: '" + host +
                     "' is not a host; options for ssh go in --ssh-option or --ssh-command");
  std::vector<std::string> words;
  const std::string command = parts.last("--ssh-command").value_or("ssh");
  for (const std::string_view word : split(command, ' ')) {
    if (!word.empty()) words.emplace_back(word);
  }
  if (words.empty()) throw UsageError("--ssh-command is empty");
  if (const auto options = parts.values.find("--ssh-option"); options != parts.values.end()) {
    for (const std::string& option : options->second) words.insert(words.end(), {"-o", option});
  }
  // -T, as a terminal would alter the trace's bytes. The user's options win, as ssh uses the first value.
  words.insert(words.end(), {"-T", "-o", "ServerAliveInterval=15", "--", host, remote_line(parts)});
  return words;
}

std::optional<uint64_t> size_option(const SplitArguments& parts, const std::string& name) try {
  const auto text = parts.last(name);
  return text ? std::optional(parse_size(*text)) : std::nullopt;
} catch (const UsageError& error) {
  throw UsageError(name + ": " + error.what());
}

}  // namespace

std::optional<RemoteRequest> parse_remote_request(std::span<const std::string> arguments) {
  const SplitArguments parts = divide(arguments);
  const auto host = parts.last("--ssh");
  for (const std::string name : {"--ssh-command", "--ssh-option", "--remote-recorder", "--sudo"}) {
    if (!host && parts.last(name)) throw UsageError(name + " needs --ssh HOST");
  }
  if (!host) return std::nullopt;
  RemoteRequest request{.ssh_command = ssh_command(parts, *host),
                        .host = *host,
                        .ready_file = parts.last("--ready-file").value_or(""),
                        .max_size = size_option(parts, "--max-size"),
                        .min_free = size_option(parts, "--min-free"),
                        .quiet = parts.last("--quiet").has_value()};
  request.output = parts.last("--output").value_or(request.output);
  request.wraps = request.max_size && parts.last("--when-full") != "stop";
  return request;
}

std::string_view remote_options_help() {
  return R"(Record on another machine, into a file on this one:
  --ssh HOST                  Run the recorder on HOST, which is passed to ssh
  --sudo                      Run the recorder through sudo, which must not ask for a password
  --remote-recorder PATH      The recorder's path on HOST (default: kreel-record)
  --ssh-option NAME=VALUE     Pass this option to ssh with -o; may be repeated
  --ssh-command COMMAND       Run this instead of ssh, split at spaces: 'ssh -p 2222 -J gateway'

)";
}

}  // namespace kreel::analyzer
