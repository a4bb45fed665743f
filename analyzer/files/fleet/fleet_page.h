#pragma once

#include "analyzer/files/fleet/fleet.h"

namespace kreel::analyzer {

// One HTML page, which needs no network and no other file.
std::string draw_fleet_page(const Fleet& fleet);

}  // namespace kreel::analyzer
