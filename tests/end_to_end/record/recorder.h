#pragma once

#include <gmock/gmock.h>

#include "support/json.h"

namespace kreel::test {

// The calls that the known_calls workload makes, and nothing else.
inline const std::string kCalls = "syscalls:sys_enter_lseek/fd==777777/";

Arguments operator+(Arguments first, const Arguments& second);
bool exists(const std::string& path);
// The letter that ps shows.
char state_of(const Process& process);

// Runs the recorder with a trace and a control socket in a folder of its own. Skips without root.
class Recorder : public testing::Test {
 protected:
  void SetUp() override;

  Arguments recorder(const Arguments& arguments) const;
  static Arguments workload(const Arguments& steps) {
    return Arguments{workload_path("known_calls")} + steps;
  }
  // Records the workload as its command, and expects success.
  Outcome record(const Arguments& arguments, const Arguments& steps) const;
  // Returns once it is recording.
  std::unique_ptr<Process> start(const Arguments& arguments) const;
  Outcome ctl(const Arguments& arguments) const;
  Json status() const;
  void create(std::string_view name) const { write_file(folder / name, ""); }
  void await(std::string_view name) const;

  Json info() const { return kreel_json({"info", trace}); }
  std::vector<Json> events(const std::string& selector = "syscalls:*") const {
    return events(selector, trace);
  }
  static std::vector<Json> events(const std::string& selector, const std::string& path);
  // The summary of the gaps with this reason; null if there are none.
  Json gaps(std::string_view reason) const;
  // The names in the folder that start so, sorted.
  std::vector<std::string> files(std::string_view prefix = "") const;

  TempDir folder;
  std::string trace = folder / "trace.kreel";
};

}  // namespace kreel::test
