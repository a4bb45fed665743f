#pragma once

#include <nlohmann/json.hpp>

#include "support/process.h"

namespace kreel::test {

using Json = nlohmann::json;

// Runs `kreel ARGUMENTS --json` and parses what it prints. Throws, with its stderr, if it fails.
Json kreel_json(Arguments arguments);
// The same for a command that prints JSON Lines.
std::vector<Json> kreel_json_lines(Arguments arguments);

}  // namespace kreel::test
