// The scripts and styles in this folder, embedded when kreel is built.
#pragma once

#include <string_view>

namespace kreel::analyzer::assets {

extern const std::string_view kFlameScript;
extern const std::string_view kFlameStyle;
extern const std::string_view kPageStyle;

}  // namespace kreel::analyzer::assets
