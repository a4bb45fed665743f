// For each command that prints JSON, runs that together bring out all of its keys.
#pragma once

#include <string>
#include <vector>

namespace kreel::test {

struct Sample {
  std::string command;  // the words after "kreel"
  std::string trace;    // in testdata/6.1/, or else "built", "damaged", "fleet" or "folder"
  std::string options;

  std::string path() const;
};

// A command's first is its plainest. Empty for one that has none.
std::vector<Sample> samples_of(const std::string& command);

}  // namespace kreel::test
