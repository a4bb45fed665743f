#include "support/json.h"

#include "format/base/error.h"
#include "format/base/strings.h"

namespace kreel::test {
namespace {

std::string json_output(Arguments arguments) {
  arguments.emplace_back("--json");
  const Outcome outcome = kreel(arguments);
  if (outcome.status != 0) throw Error("kreel " + join(arguments, " ") + " failed: " + outcome.err);
  return outcome.out;
}

}  // namespace

Json kreel_json(Arguments arguments) { return Json::parse(json_output(std::move(arguments))); }

std::vector<Json> kreel_json_lines(Arguments arguments) {
  const std::string output = json_output(std::move(arguments));
  std::vector<Json> lines;
  for (const std::string_view line : split(trim(output), '\n')) lines.push_back(Json::parse(line));
  return lines;
}

}  // namespace kreel::test
