#include "analyzer/query/lua/script.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "analyzer/query/lua/event_bridge.h"
#include "analyzer/query/lua/feeds.h"
#include "analyzer/query/lua/map_bridge.h"
#include "analyzer/query/lua/picture_files.h"
#include "analyzer/query/lua/timers.h"
#include "analyzer/replay/empty_selection.h"
#include "format/base/printable.h"
#include "format/base/shell_words.h"
#include "format/base/strings.h"
#include "format/base/whole_input.h"

namespace kreel::analyzer {
namespace {

std::string read_script(const std::string& path) {
  constexpr size_t kMostBytes = size_t{64} << 20;
  const auto text = read_whole_input(open_file(path, O_RDONLY).get(), kMostBytes, path);
  if (text && (text->starts_with("\xff\xfe") || text->starts_with("\xfe\xff")))
    throw UsageError(path + " is in UTF-16; save it as UTF-8");
  if (!text || text->find('\0') != std::string::npos || text->starts_with(LUA_SIGNATURE[0]))
    throw UsageError(path + " is not the text of a Lua script; the script comes first, and then the trace");
  return *text;
}

void flush_output() {
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) throw SystemError("cannot write standard output");
}

int64_t unix_ns_now() { return Duration(std::chrono::system_clock::now().time_since_epoch()).count(); }

}  // namespace

class Script::State {
 public:
  explicit State(ScriptOptions options) : options_(std::move(options)), text_(read_script(options_.path)) {
    define_natives();
    lua_->load_runtime();
  }
  // Close Lua first, because its finalizers may still use the other members.
  ~State() { lua_.reset(); }

  void evaluate(const Replay* replay) {
    if (replay != nullptr) set_clock(*replay);
    for (const std::string& argument : options_.arguments) lua_->call("add_argument", argument);
    until_exit([&] { lua_->call("evaluate", options_.path, text_); });
  }

  void run(Replay& replay) {
    if (exit_status) return;
    set_clock(replay);
    subscribe(replay);
    try {
      until_exit([&] {
        replay.run();
        // Timers also fire in the trace's last moments, while the CPUs stop recording one by one.
        timers_.reach(std::min(replay.status().end, replay.selection().range.end));
        lua_->call("finish");
        maps_.check_names();
        warn_of_missing_data(replay);
      });
    } catch (...) {
      end(replay);
      throw;
    }
    end(replay);
  }

  std::vector<Subscription> subscriptions;
  std::optional<int> exit_status;
  Warnings warnings;

 private:
  struct DeliveryStats {
    uint64_t events = 0;
    bool has_stacks = false;
  };

  void define_natives() {
    lua_->define("subscribe", [this](lua_State* lua) {
      if (has_started_)
        throw Error("perf.on cannot be called from a callback or a timer; subscribe at the start");
      Subscription subscription{.place = std::string(text_at(lua, 1)),
                                .events = parse_selector(text_at(lua, 2))};
      for_each_entry(lua, 3, [&] { subscription.set_option(text_at(lua, -2), text_at(lua, -1)); });
      subscriptions.push_back(std::move(subscription));
      return push_values(lua, subscriptions.size() - 1);
    });
    lua_->define("exit", [this](lua_State* lua) {
      exit_status = static_cast<int>(lua_tointeger(lua, 1) & 0xff);
      return 0;
    });
    lua_->define("check_output", [](lua_State* /*lua*/) {
      if (std::ferror(stdout) != 0) flush_output();
      return 0;
    });
    lua_->define("warn", [this](lua_State* lua) {
      warnings.push_back({WarningCode::script, std::string(text_at(lua, 1))});
      return 0;
    });
    lua_->define("unix_microseconds", [this](lua_State* lua) {
      const double ns = clock_ ? static_cast<double>(clock_->unix_ns) +
                                     static_cast<double>((timers_.now() - clock_->time).count())
                               : static_cast<double>(unix_ns_now());
      return push_values(lua, ns / 1000);
    });
    lua_->define("printable", [](lua_State* lua) {
      const std::string_view text = text_at(lua, 1);
      return push_values(lua, lua_toboolean(lua, 2) != 0 ? printable_lines(text) : printable(text));
    });
    lua_->define("did_you_mean", [](lua_State* lua) {
      std::vector<std::string> names;
      for_each_entry(lua, 2, [&] { names.emplace_back(text_at(lua, -1)); });
      return push_values(lua, did_you_mean(text_at(lua, 1), names));
    });
  }

  void set_clock(const Replay& replay) {
    clock_ = replay.info().wall_clock;
    timers_.start(std::max(replay.origin(), replay.selection().range.begin));
  }

  // os.exit raises an error, to get out of the script.
  void until_exit(const std::function<void()>& body) {
    try {
      body();
    } catch (const Error&) {
      if (!exit_status) {
        std::fflush(stdout);
        throw;
      }
    }
    flush_output();
  }

  void subscribe(Replay& replay) {
    has_started_ = true;
    feeds_ = find_feeds(replay, subscriptions);
    warnings.insert(warnings.end(), feeds_.warnings.begin(), feeds_.warnings.end());
    delivery_stats_.resize(subscriptions.size());
    events_.start(replay.info(), callchains_.emplace(replay));
    pictures_.start(replay, *callchains_);
    for (const Feed& feed : feeds_.all) {
      events_.describe(*feed.type);
      listen(replay, feed);
    }
    replay.on_gap([this, &replay](const Gap& gap) { on_gap(replay, gap); }, Standby::include);
    replay.on_progress([this, is_file = replay.trace().is_file(), &replay](Time reached) {
      timers_.reach(std::min(reached, replay.selection().range.end));
      // Reading a pipe may now block on the recorder, so show the output so far.
      if (!is_file || std::ferror(stdout) != 0) flush_output();
      return true;
    });
    replay.read_options().range = replay.selection().range;
    maps_.start(replay, [this](Time time) { timers_.reach(time); });
  }

  void listen(Replay& replay, const Feed& feed) {
    const Subscription& subscription = subscriptions[feed.subscription];
    DeliveryStats& stats = delivery_stats_[feed.subscription];
    stats.has_stacks |= feed.type->attributes.has("stack");
    const auto on_event = [&, &selection = replay.selection(),
                           has_target = subscription.has_target()](const Event& event) {
      if (!selection.has(event) || (has_target && !subscription.targets(event))) return;
      if (feed.filter && !feed.filter->matches(event)) return;
      timers_.reach(event.time);
      ++stats.events;
      stats.has_stacks |= event.stack != nullptr && event.stack->caller != nullptr;
      events_.deliver(event, feed.subscription, subscription.chain);
    };
    replay.on(*feed.type, on_event, Edges::include);
  }

  void on_gap(const Replay& replay, const Gap& gap) {
    const Selection& selection = replay.selection();
    const auto is_affected = [&](const Feed& feed) { return gap.affects(feed.type->id); };
    if (!gap.costs_events() || !selection.has_cpu(gap.cpu) || !selection.range.touches(gap.begin, gap.end) ||
        std::ranges::none_of(feeds_.all, is_affected)) {
      return;
    }
    timers_.reach(gap.begin);
    pictures_.add_gap(gap);
    lua_->call("deliver_gap", PackedInteger(to_ns(gap.begin)), PackedInteger(to_ns(gap.end)),
               static_cast<int32_t>(raw(gap.cpu)), gap.lost, to_string(gap.reason));
  }

  void warn_of_missing_data(const Replay& replay) {
    const auto is_silent = [](const DeliveryStats& stats) { return stats.events == 0; };
    if (!delivery_stats_.empty() && std::ranges::all_of(delivery_stats_, is_silent))
      warn_of_empty_selection(replay, "event", warnings);
    for (size_t i = 0; i < subscriptions.size(); ++i) {
      const Subscription& subscription = subscriptions[i];
      if (is_silent(delivery_stats_[i]) && subscription.has_target()) {
        warnings.push_back(
            {WarningCode::script,
             subscription.place + ": no event matches this target; 'kreel info' shows what was recorded"});
      } else if (!is_silent(delivery_stats_[i]) && subscription.chain.any() &&
                 !delivery_stats_[i].has_stacks) {
        warnings.push_back({WarningCode::no_stacks,
                            fmt::format("{}: these events have no stacks; to record them: kreel-record {}",
                                        subscription.place, shell_words(recorder_arguments(subscriptions)))});
      }
    }
    if (events_.read_unrequested_chain())
      warnings.push_back({WarningCode::script,
                          "e.callchain is empty unless perf.on has callchain_k = 1 or callchain_u = 1"});
  }

  void end(const Replay& replay) {
    pictures_.stop();
    const Warnings of_trace = replay.warnings();
    warnings.insert(warnings.begin(), of_trace.begin(), of_trace.end());
    std::ranges::move(maps_.warnings(), std::back_inserter(warnings));
  }

  ScriptOptions options_;
  std::string text_;
  std::optional<LuaState> lua_{std::in_place};
  EventBridge events_{*lua_};
  Timers timers_{*lua_};
  PictureFiles pictures_{*lua_, options_};
  MapBridge maps_{*lua_};
  std::optional<Callchains> callchains_;
  std::optional<WallClock> clock_;
  Feeds feeds_;
  std::vector<DeliveryStats> delivery_stats_;  // by subscription
  bool has_started_ = false;
};

Script::Script(ScriptOptions options) : state_(std::make_unique<State>(std::move(options))) {}
Script::~Script() = default;

void Script::evaluate(const Replay* replay) { state_->evaluate(replay); }
std::span<const Subscription> Script::subscriptions() const { return state_->subscriptions; }
void Script::run(Replay& replay) { state_->run(replay); }
std::optional<int> Script::exit_status() const { return state_->exit_status; }
const Warnings& Script::warnings() const { return state_->warnings; }

}  // namespace kreel::analyzer
