#include "recorder/sources/system_counters/process_rota.h"

#include <fmt/core.h>

#include <algorithm>

#include "recorder/machine/proc_tasks.h"

namespace kreel::recorder {

std::vector<Pid> ProcessRota::next() {
  constexpr size_t kAtFirst = 512, kNew = 16, kInTurn = 12;
  std::vector<Pid> listed = list_processes(root_), due;
  std::ranges::sort(listed);
  std::ranges::set_difference(listed, all_, std::back_inserter(due));
  const size_t most = all_.empty() ? kAtFirst : kNew;
  due.erase(due.begin(), due.end() - static_cast<ptrdiff_t>(std::min(due.size(), most)));
  all_ = std::move(listed);
  const size_t in_turn = std::min(all_.size(), std::max(kInTurn, all_.size() / 32));
  for (size_t i = 0; i < in_turn; ++i) due.push_back(all_[position_++ % all_.size()]);
  return due;
}

std::string ProcessRota::file(Pid pid, std::string_view name) const {
  return fmt::format("{}/proc/{}/{}", root_, raw(pid), name);
}

}  // namespace kreel::recorder
