#include "recorder/sources/system_counters/busy_interrupts.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/strings.h"
#include "recorder/machine/clock.h"
#include "recorder/machine/kernel_files.h"

namespace kreel::recorder {

namespace {

// Arm numbers the interrupts between its CPUs. The common ones get the names that they have on x86.
std::string name_of(std::string_view label, std::string_view description) {
  constexpr std::pair<std::string_view, const char*> kBetweenCpus[] = {
      {"Rescheduling", "RES"}, {"Function call", "CAL"}, {"IRQ work", "IWI"}};
  for (const auto& [start, name] : kBetweenCpus) {
    if (label.starts_with("IPI") && description.starts_with(start)) return name;
  }
  const std::string_view device = description.substr(description.find_last_of(' ') + 1);
  return to_integer<uint32_t>(label) ? fmt::format("{}-{}", label, device) : std::string(label);
}

}  // namespace

// " 24:  1052  0  PCI-MSI 49153-edge  virtio0-input.0" becomes "24-virtio0-input.0", and "LOC: ..." "LOC".
void BusyInterrupts::operator()(CounterValues& values) {
  constexpr double kFrequent = 1500;  // a second; above the timer's tick and the CPU samples
  constexpr size_t kMostCounts = 1 << 16;
  const double seconds = std::chrono::duration<double>(now() - std::exchange(read_, now())).count();
  std::vector<uint32_t> by_cpu;
  for_each_line(root_ + "/proc/interrupts", [&](std::string_view text) {
    std::string_view label = take_word(text);
    if (!label.ends_with(':')) return;
    label.remove_suffix(1);
    by_cpu.clear();
    for (std::string_view rest = text; const auto count = to_integer<uint64_t>(take_word(rest)); text = rest)
      by_cpu.push_back(static_cast<uint32_t>(*count));
    const bool is_used = std::ranges::any_of(by_cpu, [](uint32_t count) { return count > 0; });
    if (!is_used || (!lines_.contains(label) && (counts_ += by_cpu.size()) > kMostCounts)) return;
    Line& line = lines_[std::string(label)];
    uint32_t most = 0;
    for (size_t cpu = 0; cpu < by_cpu.size() && by_cpu.size() == line.by_cpu.size(); ++cpu)
      most = std::max(most, by_cpu[cpu] - line.by_cpu[cpu]);
    line.by_cpu = by_cpu;
    line.is_reported |= most > kFrequent * seconds;
    if (!line.is_reported) return;
    values.add(name_of(label, trim(text)) + ".busiest_total", line.busiest += most);
  });
}

}  // namespace kreel::recorder
