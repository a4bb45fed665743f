#pragma once

#include <vector>

namespace kreel {

struct AnalysisEntry {};

}  // namespace kreel
