#include "analyzer/query/lua/feeds.h"

#include <fmt/core.h>
#include <linux/perf_event.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzer/analyses/common/analysis.h"
#include "analyzer/replay/event_match.h"
#include "format/base/shell_words.h"
#include "format/base/strings.h"
#include "format/recording/selectors/filter_text.h"

namespace kreel::analyzer {
namespace {

using Types = std::vector<const EventType*>;

// Whether the selector's modifiers have `mode` but not `other`, such as 'u' but not 'k'.
bool wants_only(const EventSelector& event, char mode, char other) {
  return event.modifiers.find(mode) != std::string::npos && event.modifiers.find(other) == std::string::npos;
}

// Whether the recording left out events of this type that the script would have got.
bool is_narrower(const EventType& type, const EventSelector& event) {
  return (!type.filter.empty() && type.filter != event.filter) ||
         (type.attributes.has("exclude-user") && !wants_only(event, 'k', 'u')) ||
         (type.attributes.has("exclude-kernel") && !wants_only(event, 'u', 'k'));
}

std::optional<Filter> remaining_filter(const EventType& type, const EventSelector& event) {
  std::string text = event.filter != type.filter ? event.filter : "";
  const bool user_only = wants_only(event, 'u', 'k');
  if ((user_only || wants_only(event, 'k', 'u')) && type.find_integer(sample_field::kMode) != nullptr) {
    text = join_filters(text, fmt::format("{} == {}", sample_field::kMode,
                                          user_only ? PERF_RECORD_MISC_USER : PERF_RECORD_MISC_KERNEL));
  }
  return text.empty() ? std::nullopt : std::optional(Filter(text, type));
}

std::map<std::string_view, Types> types_by_name(const TraceInfo& info, const EventSelector& event) {
  EventSelector plain{.name = event.name, .modifiers = event.modifiers};
  plain.attributes.set("optional");
  std::map<std::string_view, Types> types;
  for (const EventMatch& match : match_events(info, to_string(plain)))
    types[match.type->name].push_back(match.type);
  return types;
}

// An event that was recorded under two filters has two types in the trace. If one of them has everything that
// the script wants, the script gets only that one. Otherwise it gets them all.
Types choose(const Types& same_name, const EventSelector& event, ChainParts chain) {
  const EventType* best = std::ranges::max(same_name, {}, [&](const EventType* type) {
    return std::tuple(!is_narrower(*type, event), chain.any() && type->attributes.has("stack"),
                      type->attributes.get("period") == event.attributes.get("period"), type->whole_machine);
  });
  return is_narrower(*best, event) ? same_name : Types{best};
}

std::string name_some(const std::vector<std::string>& names) {
  constexpr size_t kMostNamed = 4;
  if (names.size() <= kMostNamed) return join(names, ", ");
  return fmt::format("{} and {} more", join(std::span(names).first(kMostNamed), ", "),
                     names.size() - kMostNamed);
}

class FeedFinder {
 public:
  FeedFinder(const Replay& replay, std::span<const Subscription> subscriptions, size_t index, Feeds& feeds)
      : replay_(replay), subscriptions_(subscriptions), index_(index), feeds_(feeds) {}

  void find() {
    for (const EventSelector& event : subscription().events) add(event);
    if (fed_.empty() && !unmatched_.empty()) throw missing(name_some(unmatched_));
    warn(unmatched_, "the trace has no events that match {}");
    warn(narrower_, "the script sees only part of these events, as the recording left some out: {}");
    warn(unseen_cpus_, "these events were not recorded on every CPU of target_cpu_list: {}");
  }

 private:
  const Subscription& subscription() const { return subscriptions_[index_]; }

  void add(const EventSelector& event) {
    const auto by_name = types_by_name(replay_.info(), event);
    if (by_name.empty() && !event.attributes.has("optional")) {
      if (!is_glob(event)) throw missing(event.name);
      unmatched_.push_back(event.name);
    }
    for (const auto& [name, types] : by_name) {
      if (!fed_.emplace(name, event.filter + "/" + event.modifiers).second) continue;
      for (const EventType* type : choose(types, event, subscription().chain)) add(*type, event);
    }
  }

  void add(const EventType& type, const EventSelector& event) {
    feeds_.all.push_back({index_, &type, remaining_filter(type, event)});
    if (is_narrower(type, event)) narrower_.push_back(type.selector.empty() ? type.name : type.selector);
    const auto is_seen = [&](Cpu cpu) { return replay_.info().sees_cpu(type, cpu); };
    if (!std::ranges::all_of(subscription().cpus, is_seen)) unseen_cpus_.push_back(type.name);
  }

  MissingEvents missing(const std::string& name) const {
    std::vector<std::string> known;
    for (const EventType& type : replay_.info().types) known.push_back(type.name);
    const auto nearest = nearest_name(name, known);
    return {replay_,
            fmt::format("{} events for {}{}", name, subscription().place,
                        nearest ? " (it has " + *nearest + ")" : ""),
            shell_words(recorder_arguments(subscriptions_))};
  }

  void warn(const std::vector<std::string>& names, fmt::format_string<std::string> message) {
    if (names.empty()) return;
    feeds_.warnings.push_back(
        {WarningCode::script, subscription().place + ": " + fmt::format(message, name_some(names))});
  }

  const Replay& replay_;
  std::span<const Subscription> subscriptions_;
  size_t index_;
  Feeds& feeds_;
  std::set<std::pair<std::string_view, std::string>> fed_;  // two globs may name one event
  std::vector<std::string> unmatched_, narrower_, unseen_cpus_;
};

}  // namespace

Feeds find_feeds(const Replay& replay, std::span<const Subscription> subscriptions) {
  Feeds feeds;
  for (size_t index = 0; index < subscriptions.size(); ++index) {
    try {
      FeedFinder(replay, subscriptions, index, feeds).find();
    } catch (const UsageError& error) {
      throw Error(subscriptions[index].place + ": " + error.what());
    }
  }
  return feeds;
}

}  // namespace kreel::analyzer
