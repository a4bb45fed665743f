#pragma once

#include <gmock/gmock.h>

#include "support/process.h"

namespace kreel::test {

// Runs scripts, as "test.lua", in a folder of their own.
class Scripts : public testing::Test {
 protected:
  // `perf` and `ffi` are there already, and take up no line.
  std::string save(std::string_view lua) const;
  // `kreel script SCRIPT ARGUMENTS`, with the pictures going to the folder.
  Outcome run_file(const std::string& script, const Arguments& arguments) const;
  Outcome run_script(std::string_view lua, const Arguments& arguments) const {
    return run_file(save(lua), arguments);
  }
  // These expect success and failure, and give standard output and standard error.
  std::string output(std::string_view lua, const Arguments& arguments) const;
  std::string failure(std::string_view lua, const Arguments& arguments) const;

  TempDir folder;
};

std::string example(std::string_view name);

// What print_hist or bpf.print_hist_map printed: each row's label and count.
using Rows = std::vector<std::pair<std::string, int64_t>>;
Rows histogram_rows(std::string_view text);

// The weights of a flame graph's boxes with this name, summed.
int64_t flame_weight(const std::string& svg, const std::string& name);
// The counts of all cells of a heat map.
int64_t heat_map_total(const std::string& svg);

}  // namespace kreel::test
