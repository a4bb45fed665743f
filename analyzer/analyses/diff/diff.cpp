#include "analyzer/analyses/diff/diff.h"

#include <atomic>
#include <future>

#include "analyzer/analyses/diff/meters.h"
#include "format/base/error.h"
#include "format/base/strings.h"
#include "format/base/units.h"

namespace kreel::analyzer {
namespace {

constexpr std::string_view kUntil = "..";

std::string check_range(std::string_view text) {
  if (text.find(kUntil) == std::string_view::npos || text.find("...") != std::string_view::npos)
    throw UsageError("write a range as FROM..TO, such as 0s..30s, 14:00..14:05 or -10m..");
  return std::string(text);
}

// The share of each module's time that has no function name.
std::map<std::string, double> unnamed_shares(const Figures& functions) {
  std::map<std::string, double> shares;
  for (const auto& [name, figure] : functions.by_name) shares[figure.module] += sum_of(figure.amount);
  for (auto& [module, time] : shares)
    time = functions.by_name.contains(module) ? sum_of(functions.by_name.at(module).amount) / time : 0;
  return shares;
}

// If only one trace names a module's functions, each of them would look new. So it is compared as a whole.
void merge_unevenly_named(Measurements& before, Measurements& after) {
  const auto old = unnamed_shares(before.of(Subject::function)),
             fresh = unnamed_shares(after.of(Subject::function));
  for (const auto& [module, share] : old) {
    const auto other = fresh.find(module);
    if (other == fresh.end() || std::max(share, other->second) < 0.5 || std::min(share, other->second) > 0.01)
      continue;
    for (Figures* functions : {&before.of(Subject::function), &after.of(Subject::function)}) {
      Figure whole{.module = module};
      for (const auto& [name, figure] : functions->by_name) {
        if (figure.module == module) whole.merge(figure);
      }
      std::erase_if(functions->by_name,
                    [&](const auto& entry) { return entry.second.module == whole.module; });
      functions->by_name[module] = std::move(whole);
    }
    (share > other->second ? before : after)
        .warnings.push_back(
            {WarningCode::no_symbols, module + " has no function names, so it is compared as a whole"});
  }
}

}  // namespace

void DiffOptions::declare(Options& options) {
  options.value("--before", "RANGE", "The part of BEFORE to use, as FROM..TO, such as 0s..30s or 14:00..+5m",
                store(before_, check_range));
  options.value("--after", "RANGE", "The part of AFTER, or with one trace its other part",
                store(after_, check_range));
  options.value("--min-change", "PERCENT",
                "Leave out smaller changes (default: 50 for CPU, time and allocations, else 100)",
                store(least_percent_, parse_percent));
  selection_.declare(options);
  symbols_.declare(options);
}

Selection DiffOptions::select(const std::optional<std::string>& range, TraceReader& trace) const {
  SelectionOptions selection = selection_;
  if (range) {
    if (selection.has_times())
      throw UsageError("give --from and --to for both traces, or --before and --after, but not both kinds");
    const size_t dots = range->find(kUntil);
    const auto side = [](std::string_view text) {
      return trim(text).empty() ? std::nullopt : std::optional<std::string>(trim(text));
    };
    selection.set_times(side(range->substr(0, dots)), side(range->substr(dots + kUntil.size())));
  }
  return selection.apply(trace);
}

Diff DiffOptions::compare(const TraceReader& before, const TraceReader* after,
                          const std::function<void()>& poll) const {
  if (after == nullptr && (!before_ || !after_))
    throw UsageError("name two traces, or one with both --before FROM..TO and --after FROM..TO");
  TraceReader first = before, second = after != nullptr ? *after : before;
  const Selection of_first = select(before_, first), of_second = select(after_, second);
  std::atomic<bool> has_failed = false;
  auto old = std::async(std::launch::async, [&] {
    return measure(first, of_first, symbols_, [&] {
      if (has_failed) throw Error("the comparison was cancelled");
    });
  });
  Diff diff;
  try {
    diff.after = measure(second, of_second, symbols_, poll);
  } catch (...) {
    has_failed = true;
    throw;
  }
  diff.before = old.get();
  merge_unevenly_named(diff.before, diff.after);
  diff.changes = find_changes(diff.before, diff.after, least_percent_);
  if (diff.changes.compared == 0)
    throw Error(
        "the traces have nothing that can be compared; record both with the same preset, for five seconds or "
        "more");
  return diff;
}

}  // namespace kreel::analyzer
