// Any bytes as one of the files that the recorder reads of a machine: those of container runtimes, of cgroups
// and in /proc. The first byte chooses the file.
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "format/model/counter_notes.h"
#include "harness/machine_files.h"
#include "harness/target.h"
#include "recorder/machine/task_stat.h"
#include "recorder/sources/cgroups/cgroup_counters.h"
#include "recorder/sources/cgroups/containers.h"
#include "recorder/sources/system_counters/system_counters.h"
#include "recorder/sources/waits/holder_finder.h"

namespace kreel::fuzz {
namespace {

using namespace recorder;
namespace fs = std::filesystem;

class Machine {
 public:
  Machine() {
    expect(mkdtemp(root.data()) != nullptr, "a temporary folder can be made");
    for (const MachineFile& file : kMachineFiles) {
      fs::create_directories(fs::path(root + std::string(file.path)).parent_path());
      put(file);
    }
  }
  Machine(const Machine&) = delete;
  Machine& operator=(const Machine&) = delete;
  ~Machine() {
    std::error_code ignored;
    fs::remove_all(root, ignored);
  }

  // The old file is removed first, because overwriting one makes ext4 write it to the disk, which is slow.
  void put(const MachineFile& file) const {
    const std::string path = root + std::string(file.path);
    unlink(path.c_str());
    std::ofstream(path, std::ios::binary) << file.text;
  }

  std::string root = fs::temp_directory_path() / "kreel-fuzz-XXXXXX";
};

void check_values(const CounterValues& values) {
  expect(values.by_name().size() <= counter_notes::kPerGroup + 1, "a group keeps to the limit");
  for (const auto& [name, value] : values.by_name())
    expect(name.size() <= counter_notes::kLongestName && value >= 0, "a counter keeps to the limits");
}

void check_cgroup(const Cgroup& cgroup) {
  for (const std::string* text : {&cgroup.path(), &cgroup.container(), &cgroup.pod()})
    expect(text->size() <= Cgroup::kLongestText, "a cgroup's names keep to the limit");
  expect(cgroup.path().empty() || !cgroup.name().empty(), "a cgroup has a name");
}

void check_text(std::string_view text) {
  expect(choose_cgroup(text).size() <= Cgroup::kLongestText, "a cgroup's path keeps to the limit");
  choose_cgroup(with_cgroup(text, 4, "/moved"), /*for_perf=*/true);
  check_cgroup(cgroup_from_path(text));
  expect(find_file_lock_holder(text, Pid{7}).value_or(Pid{1}) > Pid{0}, "a lock's holder is a process");
}

// Most readers compare with their last values. So they get the changed text, the usual one, and the changed
// one again.
void check_file(const MachineFile& usual, std::string_view text) {
  static const Machine machine;
  const std::string one = machine.root + "/one";
  CgroupCounters cgroups({{machine.root + "/two", one, one, one, one}, "/a", 1, std::chrono::seconds(1)});
  std::vector<CounterSource> sources = lock_free_counters(machine.root);
  std::ranges::move(blocking_counters(machine.root), std::back_inserter(sources));
  for (const std::string_view content : {text, usual.text, text}) {
    machine.put({usual.path, content});
    if (usual.path.ends_with(".json")) {
      check_cgroup(cgroup_from_files(kContainerPath, machine.root));
    } else if (usual.path.starts_with("/proc/")) {
      const TaskStat task(machine.root + "/proc/7/stat");
      for (const CounterSource& source : sources) {
        CounterValues values;
        source.read(values);
        check_values(values);
      }
    } else {
      for (const CounterSample& sample : cgroups.read(/*all=*/true)) check_values(sample.values);
    }
  }
  machine.put(usual);
}

}  // namespace
}  // namespace kreel::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace kreel::fuzz;
  if (size == 0) return 0;
  const MachineFile& usual = kMachineFiles[data[0] % std::size(kMachineFiles)];
  const std::string_view text = kreel::as_text({data + 1, size - 1});
  usual.path.starts_with("/text/") ? check_text(text) : check_file(usual, text);
  return 0;
}
