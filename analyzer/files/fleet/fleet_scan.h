// Finds the traces below some folders, and diagnoses them on several threads.
#pragma once

#include <filesystem>

#include "analyzer/files/fleet/fleet.h"

namespace kreel::analyzer {

// Gives each trace once, in no order, without listing them all first. It follows no links to folders.
class TraceFinder {
 public:
  // Throws Error if a path does not exist.
  explicit TraceFinder(std::span<const std::string> paths);
  // Only `path` is set, and `error` for a folder that cannot be listed.
  std::optional<TraceDigest> next();

 private:
  std::vector<std::string> pending_;  // paths that were named, and folders that were found
  std::set<std::filesystem::path> named_;
  std::filesystem::directory_iterator listing_;
  std::string listed_;
};

class FleetOptions {
 public:
  void declare(Options& options);

  Fleet make_fleet() const { return Fleet(has_notices_ ? Severity::notice : Severity::warning); }
  TraceDigest digest(const std::string& path) const { return digest_trace(path, selection_, symbols_); }
  // Throws Error unless some trace can be read. `on_progress` gets the number of traces so far, on the
  // caller's thread, and may throw to stop.
  Fleet scan(std::span<const std::string> paths, const std::function<void(uint64_t)>& on_progress) const;

 private:
  uint64_t jobs_ = 0;
  bool has_notices_ = false;
  SelectionOptions selection_;
  SymbolOptions symbols_;
};

}  // namespace kreel::analyzer
