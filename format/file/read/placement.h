#pragma once

#include <algorithm>

#include "format/model/module.h"
#include "format/model/task.h"

namespace kreel {

// Where a file lies in a recording of several files. The default leaves everything as the file has it.
struct Placement {
  Duration shift{};  // from the file's clock to the recording's
  // The birth of tasks whose fork the file lacks. After a reboot it tells them from the earlier boot's.
  Time boot{};
  // Mixed into the keys of modules, as some keys are unique only within one boot.
  uint64_t salt = 0;

  Time place(Time time) const { return std::clamp(time + shift, Time{}, kEndOfTime); }
  Time birth_of(const Task& task) const { return task.birth == Time{} ? boot : place(task.birth); }
  ModuleKey key_of(ModuleKey key) const { return ModuleKey{raw(key) ^ salt}; }
  // The same range on the file's clock.
  TimeRange in_file(TimeRange range) const {
    const auto own = [this](Time time) { return std::clamp(time - shift, Time{}, TimeRange{}.end); };
    return range == TimeRange{} ? range : TimeRange{own(range.begin), own(range.end)};
  }
};

}  // namespace kreel
