// Draws a profile as a flame graph that hangs from the top. It can be read without its script, which adds
// zoom and search.
#pragma once

#include <span>

#include "analyzer/results/profile.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// One <svg> element without ids, for a page that has assets::kFlameStyle and, after it, assets::kFlameScript.
std::string draw_flame_element(const Profile& profile);

// A self-contained SVG file, with a title and the warnings.
std::string draw_flame_file(const Profile& profile, std::span<const Warning> warnings);

}  // namespace kreel::analyzer
