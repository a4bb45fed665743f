#include "recorder/messages.h"

#include "format/base/program.h"

namespace kreel {

void say(std::string_view message) { print_message(kRecorderName, message); }

void warn(std::string_view message) { say("warning: " + std::string(message)); }

}  // namespace kreel
