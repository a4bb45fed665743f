#include "format/base/error.h"

#include <system_error>

namespace kreel {
namespace {

std::string reason(int code) {
  return code == EPIPE ? "its reader has closed the pipe" : std::generic_category().message(code);
}

}  // namespace

SystemError::SystemError(std::string_view action, int code)
    : Error(std::string(action) + ": " + reason(code)), code_(code) {}

}  // namespace kreel
