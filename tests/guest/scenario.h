// What a scenario left behind, fresh from the guest or kept in testdata/. See docs/internals/guest.md.
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <string>

#include "format/system/kernel/kernel_version.h"

namespace kreel::test {

class Scenario {
 public:
  // Looks in $KREEL_GUEST_RESULTS, or else where `tests/guest/run` writes by default. Throws if there is no
  // such scenario, or if it ran and failed.
  explicit Scenario(const std::string& name);
  Scenario(const std::string& name, const std::string& results);

  // Why there is nothing to check. Empty if there is something.
  const std::string& skip_reason() const { return skip_reason_; }
  // False in testdata/, which has only the files that the scenario keeps.
  bool fresh() const { return fresh_; }

  // The path of one of its files. This and the accessors of `truth` throw if what is asked for is absent.
  std::string file(const std::string& name) const;
  std::string trace() const { return file("trace.kreel"); }

  bool has_kernel_before(KernelVersion version) const {
    return KernelVersion::parse(text("kernel.release")) < version;
  }
  bool has(const std::string& key) const { return truth_.contains(key); }
  const std::string& text(const std::string& key) const;
  std::int64_t number(const std::string& key) const;

 private:
  void read_status();
  void read_truth();

  std::string folder_;
  std::string skip_reason_;
  bool fresh_ = false;
  std::multimap<std::string, std::string> truth_;
};

}  // namespace kreel::test

// Declares the Scenario `variable`, or skips the test when these results do not include it.
#define KREEL_SCENARIO(variable, name)        \
  const kreel::test::Scenario variable(name); \
  if (!(variable).skip_reason().empty()) GTEST_SKIP() << (variable).skip_reason()

// The same for a check that reads files which are not kept in testdata/.
#define KREEL_FRESH_SCENARIO(variable, name) \
  KREEL_SCENARIO(variable, name);            \
  if (!(variable).fresh()) GTEST_SKIP() << "this check reads files that testdata/ does not keep"
