#include <kreel/base.h>

#include "format/base/printable.h"
#include "format/base/version.h"

namespace kreel::v1 {

Error::Error(const std::string& message) : std::runtime_error(printable_lines(message)) {}
Error::~Error() = default;

std::string_view version() { return kreel::version(); }

std::string printable(std::string_view text) { return kreel::printable(text); }

}  // namespace kreel::v1
