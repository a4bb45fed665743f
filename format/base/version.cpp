#include "format/base/version.h"

namespace kreel {

std::string_view version() { return KREEL_VERSION; }

}  // namespace kreel
