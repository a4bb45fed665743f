#include "format/base/error.h"

#include <system_error>

namespace kreel {

SystemError::SystemError(std::string_view action, int code)
    : Error(std::string(action) + ": " + std::generic_category().message(code)), code_(code) {}

}  // namespace kreel
