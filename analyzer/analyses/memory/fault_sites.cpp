#include "analyzer/analyses/memory/fault_sites.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzer/analyses/leaks/leak_findings.h"

namespace kreel::analyzer {

FaultSites::FaultSites(Replay& replay) : replay_(replay) {
  constexpr size_t kMostSites = 1 << 16;
  for (const EventType* type : replay.info().types_named("page-faults")) {
    const Field *address = type->find_integer(sample_field::kAddress),
                *period = type->find_integer(sample_field::kPeriod);
    if (address == nullptr || period == nullptr) continue;
    replay.on(*type, [this, address, period](const Event& event) {
      if (event.stack == nullptr || !replay_.selection().range.contains(event.time)) return;
      const std::pair key(event.task->pid, replay_.stacks().keep(event.stack));
      if (sites_.size() == kMostSites && !sites_.contains(key)) return;
      const uint64_t at = event.record.integer(*address);
      Site& site = sites_.try_emplace(key, Site{at, at}).first->second;
      if (at >= site.lowest && at <= site.highest) return;
      site = {std::min(site.lowest, at), std::max(site.highest, at),
              site.new_pages + static_cast<double>(event.record.integer(*period)), site.samples + 1};
    });
  }
}

void FaultSites::explain(Growth& growth) const {
  constexpr uint64_t kFewestSamples = 3;
  struct Function {
    double new_pages = 0, most = 0;
    uint64_t samples = 0;
    CallStack stack;
  };
  std::map<StackId, Site> own;
  for (const auto& [key, site] : sites_) {
    if (key.first == growth.pid && site.samples > 0) own.emplace(key.second, site);
  }
  std::map<std::string, Function> functions;
  double total = 0;
  for (const auto& [stack, site] : own) {
    Leak named{.kind = MemoryKind::process, .stack = replay_.name(stack)};
    std::erase_if(named.stack, [](const NamedFrame& frame) { return frame.in_kernel; });
    Function& function = functions[leak_site(named)];
    function.new_pages += site.new_pages;
    function.samples += site.samples;
    total += site.new_pages;
    if (site.new_pages > std::exchange(function.most, std::max(function.most, site.new_pages)))
      function.stack = std::move(named.stack);
  }
  const auto top =
      std::ranges::max_element(functions, {}, [](const auto& entry) { return entry.second.new_pages; });
  if (top == functions.end() || top->first.empty() || top->second.samples < kFewestSamples) return;
  growth.function = top->first;
  growth.stack = top->second.stack;
  growth.evidence.push_back(
      fmt::format("in a sample of its page faults, {} first touched {:.0f}% of the new pages", top->first,
                  100 * top->second.new_pages / std::max(total, 1.0)));
}

}  // namespace kreel::analyzer
