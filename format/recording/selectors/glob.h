#pragma once

#include <string_view>

namespace kreel {

// Matches the whole of `text` as the kernel's glob_match does: `*`, `?`, `[a-z]`, `[!a-z]` and `\` to quote.
// A `[` that is never closed stands for itself. Takes at most the product of the two lengths in steps.
bool glob_matches(std::string_view pattern, std::string_view text);

}  // namespace kreel
