#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace kreel::recorder {

// `key` is the last key before the string, and `depth` counts the objects and arrays around it.
using JsonStringVisitor = std::function<void(size_t depth, std::string_view key, std::string_view text)>;

// Visits the strings of a JSON file, up to the first error in it. It does nothing unless the path leads to a
// regular file of at most 4 MiB.
void for_each_json_string(const std::string& path, const JsonStringVisitor& visit);

}  // namespace kreel::recorder
