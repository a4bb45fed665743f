// `kreel record` hands over to kreel-record, which is a program of its own so that a server needs no
// analyzer. With --ssh it runs that on another machine.
#include "analyzer/cli/command.h"
#include "analyzer/cli/console.h"
#include "analyzer/live/recorder_process.h"
#include "analyzer/remote/remote_request.h"

namespace kreel {
namespace {

int run(const Command& /*command*/, Arguments arguments) {
  if (arguments.size() == 1 && (arguments[0] == "--help" || arguments[0] == "-h"))
    print(remote_options_help());
  return become_recorder(arguments);
}

}  // namespace

void add_record_command(std::vector<Command>& all) {
  all.push_back({.name = "record",
                 .summary = "Record kernel events into a trace (runs kreel-record, here or over ssh)",
                 .group = CommandGroup::record,
                 .run = run});
}

}  // namespace kreel
