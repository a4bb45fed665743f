#pragma once

#include "format/base/options.h"
#include "format/base/time.h"

namespace kreel::analyzer {

struct SnapshotOptions {
  bool is_on = false;
  std::string folder = ".";
  Duration before = std::chrono::seconds(5);
  Duration after = std::chrono::seconds(2);
  Duration interval = std::chrono::seconds(10);
  uint64_t max_snapshots = 10;
  uint64_t memory = uint64_t{64} << 20;

  void declare(Options& options);
  // Call after parsing. Throws if the options are invalid or the folder is not writable.
  void check() const;

 private:
  bool is_tuned_ = false;
};

}  // namespace kreel::analyzer
