#include "analyzer/live/snapshot_options.h"

#include <fcntl.h>
#include <unistd.h>

#include "format/base/error.h"
#include "format/base/units.h"

namespace kreel::analyzer {

void SnapshotOptions::declare(Options& options) {
  options.flag("--snapshot", "Save a short trace around each incident, lockup or outlier (see --than)",
               is_on);
  const auto tuning = [&](std::string name, std::string value_name, std::string help, Options::Setter set) {
    options.value(std::move(name), std::move(value_name), std::move(help),
                  [this, set = std::move(set)](std::string_view text) {
                    is_tuned_ = true;
                    set(text);
                  });
  };
  tuning("--snapshot-dir", "DIR", "The folder for snapshots (default: the current one)", store(folder));
  tuning("--before", "DURATION", "The time that a snapshot covers before its cause (default: 5s)",
         store(before, parse_duration));
  tuning("--after", "DURATION", "The time that a snapshot covers after its cause (default: 2s)",
         store(after, parse_duration));
  tuning("--snapshot-interval", "DURATION", "The least time between snapshots (default: 10s)",
         store(interval, parse_duration));
  tuning("--max-snapshots", "N", "Take no more snapshots than this (default: 10)",
         store(max_snapshots, parse_count));
  tuning("--snapshot-memory", "SIZE", "The memory limit for recent events, compressed (default: 64M)",
         store(memory, parse_size));
}

void SnapshotOptions::check() const {
  // Room for two of the recorder's segments.
  constexpr uint64_t kLeastMemory = uint64_t{24} << 20;
  if (!is_on && is_tuned_) throw UsageError("the options of snapshots need --snapshot");
  if (!is_on) return;
  if (max_snapshots == 0) throw UsageError("--max-snapshots must be 1 or more");
  if (memory < kLeastMemory) throw UsageError("--snapshot-memory must be 24M or more");
  if (folder.empty()) throw UsageError("--snapshot-dir needs a folder's name");
  if (::faccessat(AT_FDCWD, (folder + "/.").c_str(), W_OK, AT_EACCESS) != 0)
    throw SystemError("cannot write snapshots in '" + folder + "' (name another with --snapshot-dir)");
}

}  // namespace kreel::analyzer
