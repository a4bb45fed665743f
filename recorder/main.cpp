#include <cstdio>

#include "format/base/program.h"
#include "recorder/doctor/doctor.h"
#include "recorder/log/messages.h"
#include "recorder/session/recording.h"
#include "recorder/session/relay.h"
#include "recorder/sources/events/event_list.h"

namespace kreel::recorder {
namespace {

int run_recorder(std::span<const std::string> arguments) {
  RecorderOptions options;
  if (const auto text = options.parse(arguments)) {
    std::fputs(text->c_str(), stdout);
    return 0;
  }
  if (options.list) {
    if (options.command.size() > 1) throw UsageError("--list takes one pattern; put it in quotes");
    list_events(options.command.empty() ? "" : options.command.front());
    return 0;
  }
  if (options.doctor) {
    examine_machine();
    return 0;
  }
  if (options.output.is_relayed) stop_when_input_ends();
  Setup setup(options);
  return Recording(setup).run();
}

}  // namespace
}  // namespace kreel::recorder

int main(int argc, char** argv) {
  return kreel::run_program(kreel::recorder::kRecorderName, argc, argv, kreel::recorder::run_recorder);
}
