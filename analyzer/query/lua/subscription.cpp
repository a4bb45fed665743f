#include "analyzer/query/lua/subscription.h"

#include <algorithm>
#include <set>

#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/recording/selectors/filter_text.h"

namespace kreel::analyzer {
namespace {

// What perf takes for "the default" in mmap_pages.
constexpr uint64_t kDefaultPages = UINT32_MAX;

bool parse_switch(std::string_view text) {
  return text == "true" || (text != "false" && parse_count(text) != 0);
}

template <typename Id>
bool allows(const std::vector<Id>& list, Id id) {
  return list.empty() || std::ranges::find(list, id) != list.end();
}

// Adds the option with the union of the subscriptions' lists, unless one of the lists is empty.
template <typename Id>
bool add_union(std::vector<std::string>& words, std::span<const Subscription> subscriptions,
               std::vector<Id> Subscription::* list, const char* option) {
  std::set<Id> all;
  for (const Subscription& subscription : subscriptions) {
    if ((subscription.*list).empty()) return false;
    all.insert((subscription.*list).begin(), (subscription.*list).end());
  }
  std::vector<std::string> numbers;
  for (const Id id : all) numbers.push_back(std::to_string(raw(id)));
  if (!all.empty()) words.insert(words.end(), {option, join(numbers, ",")});
  return !all.empty();
}

std::string selector_to_record(const Subscription& subscription) {
  std::vector<std::string> parts;
  for (EventSelector event : subscription.events) {
    if (subscription.chain.any()) event.attributes.set("stack");
    // Scripts list tracepoint subsystems that only some kernels have, so a glob may match nothing.
    if (subscription.events.size() > 1 && is_glob(event)) event.attributes.set("optional");
    parts.push_back(to_string(event));
  }
  return join(parts, ",");
}

}  // namespace

void Subscription::set_option(std::string_view name, std::string_view value) try {
  const std::vector<std::string> known{"callchain_k", "callchain_u",     "filter",     "target_pid",
                                       "target_tid",  "target_cpu_list", "mmap_pages", "no_buffering",
                                       "wake_events", "read_events_rate"};
  if (std::ranges::find(known, name) == known.end()) {
    const std::string hint = did_you_mean(name, known);
    throw UsageError("no such option" + (hint.empty() ? "; there are " + join(known, ", ") : hint));
  }
  if (name == "callchain_k") chain.kernel = parse_switch(value);
  if (name == "callchain_u") chain.user = parse_switch(value);
  if (name == "target_pid") pids = parse_pid_list(value);
  if (name == "target_tid") tids = parse_pid_list(value);
  if (name == "target_cpu_list") cpus = parse_cpu_list(value);
  if (name == "mmap_pages" && parse_count(value) != kDefaultPages) ring_pages = parse_count(value);
  if (name == "filter") {
    for (EventSelector& event : events) event.filter = join_filters(event.filter, trim(value));
  }
} catch (const UsageError& error) {
  throw UsageError("perf.on: " + std::string(name) + ": " + error.what());
}

bool Subscription::targets(const Event& event) const {
  return allows(cpus, event.cpu) && allows(pids, event.task->pid) && allows(tids, Pid{raw(event.task->tid)});
}

bool is_glob(const EventSelector& event) { return event.name.find_first_of("*?[") != std::string::npos; }

std::vector<std::string> recorder_arguments(std::span<const Subscription> subscriptions) {
  std::vector<std::string> words;
  uint64_t pages = 0;
  for (const Subscription& subscription : subscriptions) {
    words.insert(words.end(), {"-e", selector_to_record(subscription)});
    pages = std::max(pages, subscription.ring_pages);
  }
  if (pages > 0) words.insert(words.end(), {"-m", std::to_string(pages)});
  if (!add_union(words, subscriptions, &Subscription::tids, "-t"))
    add_union(words, subscriptions, &Subscription::pids, "-p");
  add_union(words, subscriptions, &Subscription::cpus, "-C");
  return words;
}

}  // namespace kreel::analyzer
