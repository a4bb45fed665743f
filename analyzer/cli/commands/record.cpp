// `kreel record` hands over to kreel-record, which is a program of its own so that a server needs no
// analyzer. With --ssh it runs that on another machine.
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdio>

#include "analyzer/cli/command.h"
#include "analyzer/remote/remote_recording.h"

namespace kreel {
namespace {

std::string own_folder() {
  std::array<char, PATH_MAX> path{};
  if (::readlink("/proc/self/exe", path.data(), path.size() - 1) < 0) return "";
  const std::string_view own = path.data();
  return std::string(own.substr(0, own.rfind('/') + 1));
}

int run(const Command& /*command*/, Arguments arguments) {
  if (const auto request = parse_remote_request(arguments)) return record_remotely(*request);
  if (arguments.size() == 1 && (arguments[0] == "--help" || arguments[0] == "-h")) {
    std::fputs(std::string(remote_options_help()).c_str(), stdout);
    std::fflush(stdout);
  }
  std::string name = "kreel-record";
  std::vector<std::string> words(arguments.begin(), arguments.end());
  std::vector<char*> argv{name.data()};
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);
  // The one that was built or installed with this program comes before any other on the PATH.
  if (const std::string folder = own_folder(); !folder.empty()) ::execv((folder + name).c_str(), argv.data());
  ::execvp(name.c_str(), argv.data());
  throw SystemError("cannot run kreel-record, which must be beside kreel or on the PATH");
}

}  // namespace

void add_record_command(std::vector<Command>& all) {
  all.push_back({.name = "record",
                 .summary = "Record kernel events into a trace (runs kreel-record, here or over ssh)",
                 .group = CommandGroup::record,
                 .run = run});
}

}  // namespace kreel
