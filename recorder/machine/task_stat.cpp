#include "recorder/machine/task_stat.h"

#include "format/base/file.h"
#include "format/base/strings.h"
#include "format/system/kernel/kernel_text.h"

namespace kreel::recorder {

TaskStat::TaskStat(const std::string& path) {
  const std::string text = try_read_file(path).value_or("");
  // The name may hold anything, parentheses too.
  const size_t open = text.find('('), close = text.rfind(')');
  if (open == std::string::npos || close == std::string::npos) return;
  name_ = text.substr(open + 1, close - open - 1);
  std::string_view rest = std::string_view(text).substr(close + 1);
  if (const std::string_view state = take_word(rest); !state.empty()) state_ = state.front();
  for (size_t field = raw(StatField::parent); field < numbers_.size(); ++field)
    numbers_[field] = to_integer<uint64_t>(take_word(rest)).value_or(0);
}

}  // namespace kreel::recorder
