// `kreel ctl` controls a running recorder through its control socket.
#include <fmt/core.h>

#include <algorithm>

#include "analyzer/cli/command.h"
#include "analyzer/render/json_writer.h"
#include "format/base/printable.h"
#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/recording/control/socket.h"

namespace kreel::analyzer {
namespace {

ControlVerb parse_verb(std::string_view name) {
  if (const auto verb = find_verb(name)) return *verb;
  const std::vector<std::string> verbs(kControlVerbs.begin(), kControlVerbs.end());
  const std::string hint = did_you_mean(name, verbs);
  throw UsageError(
      fmt::format("unknown request '{}'{}", name, hint.empty() ? "; use " + join(verbs, ", ") : hint));
}

UniqueFd find_recorder(std::optional<uint64_t> pid) {
  const std::string folder = control_folder();
  std::vector<UniqueFd> found;
  std::vector<std::string> pids;
  for (const std::string& path : list_sockets(folder)) {
    UniqueFd socket = try_connect(path);
    if (!socket) continue;
    const auto owner = static_cast<uint64_t>(peer_of(socket.get()).pid);
    if (pid && *pid != owner) continue;
    found.push_back(std::move(socket));
    pids.push_back(std::to_string(owner));
  }
  if (found.size() == 1) return std::move(found.front());
  if (!found.empty())
    throw UsageError("several recorders are running; choose one with --pid: " + join(pids, ", "));
  throw Error(
      fmt::format("found no running recorder{} in {}. Run this as the user who started it; if it was "
                  "given --control, give the same here",
                  pid ? fmt::format(" with pid {}", *pid) : "", folder));
}

void print_text(const Properties& facts) {
  for (const auto& [key, value] : facts) {
    const auto number = to_integer<int64_t>(value);
    std::string name = key, text = printable(value);
    if (number && key.ends_with("_ns")) {
      name.resize(key.rfind('_'));
      text = format_duration(Duration(*number));
    } else if (number && key.ends_with("_bytes")) {
      name.resize(key.rfind('_'));
      text = format_size(static_cast<uint64_t>(*number));
    } else if (key.ends_with("_percent")) {
      name.resize(key.rfind('_'));
      text = format_percent(parse_percent(value));
    }
    std::ranges::replace(name, '_', ' ');
    fmt::print("{:<19}{}\n", printable(name), text);
  }
}

void print_json(const Properties& facts) {
  std::string out;
  JsonWriter json(out);
  json.open('{');
  for (const auto& [key, value] : facts) {
    const auto number = key == "output" ? std::nullopt : to_integer<int64_t>(value);
    if (key.ends_with("_percent")) {
      json.key(key).literal(fmt::format("{}", parse_percent(value)));
      continue;
    }
    number ? json.key(key).number(*number) : json.key(key).text(value);
  }
  json.warnings({}).close('}');
  fmt::print("{}\n", out);
}

int run_ctl(const Command& command, Arguments arguments) {
  std::string path;
  std::optional<uint64_t> pid;
  std::optional<std::string> text;
  bool json = false;
  ControlRequest request;
  Options options;
  options.argument("REQUEST", "status, snapshot, pause, resume, mark or stop",
                   store(request.verb, parse_verb));
  options.argument("[TEXT]", "The text of the mark", store(text));
  options.value("-p,--pid", "PID", "Which recorder, if several are running", store(pid, parse_count));
  options.value("--control", "PATH", "The recorder's socket, if it was given --control", store(path));
  options.flag("--json", "Print JSON", json);
  if (!command.parse(options, arguments)) return 0;
  if (pid && !path.empty()) throw UsageError("--pid and --control both choose the recorder; give one");
  if (text.has_value() != (request.verb == ControlVerb::mark)) {
    throw UsageError(text ? "unexpected argument '" + *text + "'; only mark takes a TEXT"
                          : "TEXT is required, as in: kreel ctl mark 'deploy begins'");
  }
  request.text = text.value_or("");
  if (request.text.size() > kMostMarkBytes)
    throw UsageError(fmt::format("a mark takes at most {} bytes", kMostMarkBytes));

  const UniqueFd socket = path.empty() ? find_recorder(pid) : try_connect(path);
  if (!socket) throw SystemError("cannot reach a recorder at " + path);
  // These two wait for the disk, and a snapshot also waits for the recorder's --after time.
  const bool may_take_long = request.verb == ControlVerb::snapshot || request.verb == ControlVerb::stop;
  const ControlAnswer answer = ask_recorder(
      socket.get(), request, may_take_long ? std::nullopt : std::optional(std::chrono::seconds(30)));
  if (!answer.error.empty()) throw Error(answer.error);
  if (json) {
    print_json(answer.facts);
  } else if (request.verb == ControlVerb::snapshot) {
    fmt::print("{}\n", printable(answer.facts.get("snapshot").value_or("")));
  } else {
    print_text(answer.facts);
  }
  return 0;
}

}  // namespace

void add_ctl_command(std::vector<Command>& all) {
  all.push_back({.name = "ctl",
                 .summary = "Control a running recorder: status, snapshot, pause, resume, mark, stop",
                 .examples = "kreel ctl status\nkreel ctl mark 'deploy begins'\nkreel ctl snapshot",
                 .group = CommandGroup::record,
                 .run = run_ctl});
}

}  // namespace kreel::analyzer
