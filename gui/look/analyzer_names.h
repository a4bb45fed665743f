// The viewer draws what the analyzer computes, so it uses the analyzer's names without a prefix.
#pragma once

namespace kreel::analyzer {}

namespace kreel::gui {

using namespace analyzer;

}  // namespace kreel::gui
