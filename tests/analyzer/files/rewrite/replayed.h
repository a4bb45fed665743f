#pragma once

#include <string>
#include <vector>

namespace kreel::test {

// All that a replay of the trace can see, a line for each event and each gap but the edges, and then its
// bounds. Stacks are named at the end, when every symbol is known.
std::vector<std::string> replayed(const std::string& path);

}  // namespace kreel::test
