#include "guest/scenario.h"

#include <unistd.h>

#include <cstdlib>
#include <sstream>
#include <stdexcept>

#include "format/base/strings.h"
#include "support/paths.h"

namespace kreel::test {
namespace {

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::string chosen_results() {
  const char* results = std::getenv("KREEL_GUEST_RESULTS");
  return results != nullptr ? results : build_path("guest/6.1");
}

}  // namespace

Scenario::Scenario(const std::string& name) : Scenario(name, chosen_results()) {}

Scenario::Scenario(const std::string& name, const std::string& results) : folder_(results + "/" + name) {
  // A misspelt name would otherwise skip for ever.
  const std::string script = source_path("tests/guest/scenarios/" + name + ".sh");
  if (!exists(script)) throw std::runtime_error("there is no scenario " + script);
  if (!exists(folder_)) {
    skip_reason_ = "the scenario " + name + " is not among those in " + results;
    return;
  }
  fresh_ = exists(folder_ + "/status");
  if (fresh_) read_status();
  if (skip_reason_.empty()) read_truth();
}

void Scenario::read_status() {
  const std::string status = read_file(file("status"));
  if (status.starts_with("skipped")) {
    skip_reason_ = status;
  } else if (status != "passed\n") {
    const std::string log = folder_ + "/log";
    throw std::runtime_error(folder_ + " " + status + (exists(log) ? read_file(log) : ""));
  }
}

void Scenario::read_truth() {
  std::istringstream lines(read_file(file("truth")));
  for (std::string line; std::getline(lines, line);) {
    const std::size_t equals = line.find('=');
    if (equals == std::string::npos) throw std::runtime_error(folder_ + "/truth: not KEY=VALUE: " + line);
    truth_.emplace(line.substr(0, equals), line.substr(equals + 1));
  }
}

std::string Scenario::file(const std::string& name) const {
  std::string path = folder_ + "/" + name;
  if (exists(path)) return path;
  throw std::runtime_error(
      path + " is missing" +
      (fresh_ ? "" : ": add it to the scenario's `keep:` line and run tests/guest/run --update-testdata"));
}

const std::string& Scenario::text(const std::string& key) const {
  const std::size_t count = truth_.count(key);
  if (count == 0) throw std::runtime_error(folder_ + "/truth has no " + key);
  if (count > 1) {
    throw std::runtime_error(folder_ + "/truth has " + key + " more than once: use `plant --as LABEL`");
  }
  return truth_.find(key)->second;
}

std::int64_t Scenario::number(const std::string& key) const {
  const std::string& digits = text(key);
  const auto value = to_integer<std::int64_t>(digits);
  if (!value) throw std::runtime_error(folder_ + "/truth: " + key + " is not a number: " + digits);
  return *value;
}

}  // namespace kreel::test
