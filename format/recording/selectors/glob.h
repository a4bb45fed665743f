#pragma once

#include <string_view>

namespace kreel {

// Matches the whole of `text` as the kernel's glob_match does: `*`, `?`, `[a-z]`, `[!a-z]` and `\` to quote.
// An unclosed `[` matches itself. Takes O(pattern length * text length) time.
bool glob_matches(std::string_view pattern, std::string_view text);

}  // namespace kreel
