#include "recorder/sources/allocations/allocator_watch.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <set>

#include "format/base/printable.h"
#include "format/recording/presets/allocator_functions.h"
#include "recorder/log/messages.h"

namespace kreel::recorder {
namespace {

class AllocatorWatch final : public Extension {
 public:
  // Only inodes are compared, as an overlay file system gives a file several devices.
  explicit AllocatorWatch(std::span<const std::string> probed) {
    for (const std::string& path : probed) {
      if (struct stat status{}; stat(path.c_str(), &status) == 0) known_.insert(status.st_ino);
    }
  }

  void prepare(TraceInfo& /*info*/, WriterOptions& /*options*/) override { has_started_ = true; }

  void on_mapping(Pid pid, const MappedFile& file, const Mapping& /*mapping*/) override {
    constexpr size_t kMostFiles = 64;
    if (has_started_ && is_allocator_library(file.path) && known_.size() < kMostFiles &&
        known_.insert(file.inode).second)
      missed_.emplace_back(pid, file.path);
  }

  Duration period() const override { return std::chrono::seconds(1); }
  void run(TraceWriter& writer, Time /*now*/) override { report(writer); }
  void settle(TraceWriter& writer, Time /*end*/) override { report(writer); }

 private:
  void report(const TraceWriter& writer) {
    for (const auto& [pid, path] : std::exchange(missed_, {})) {
      if (!writer.is_in_scope(pid)) continue;
      warn(
          fmt::format("process {} uses the allocator in its own {}, which is not recorded; name that file "
                      "with --allocator, or record the running process with -p",
                      raw(pid), printable(path)));
    }
  }

  std::set<uint64_t> known_;
  std::vector<std::pair<Pid, std::string>> missed_;
  bool has_started_ = false;
};

}  // namespace

std::unique_ptr<Extension> make_allocator_watch(std::span<const std::string> probed) {
  return std::make_unique<AllocatorWatch>(probed);
}

}  // namespace kreel::recorder
