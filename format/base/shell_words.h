#pragma once

#include <span>
#include <string>

namespace kreel {

// The words as a user would type them in a shell: with spaces between, and quoted where they must be.
std::string shell_words(std::span<const std::string> words);

}  // namespace kreel
