// The command line of `kreel record --ssh`, divided between this machine and the other.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kreel::analyzer {

// The remote shell prints this last, followed by the recorder's exit status. We cannot wait for ssh to exit
// instead, as it keeps running while any process that the recorded command started is alive.
inline constexpr std::string_view kExitLine = "kreel-record-has-exited-with-";

struct RemoteRequest {
  std::vector<std::string> ssh_command;  // the full command, ending with the line for the remote shell
  std::string host;
  std::string output = "trace.kreel";
  std::string ready_file;
  std::optional<uint64_t> max_size;
  bool wraps = false;
  std::optional<uint64_t> min_free;
  bool quiet = false;
};

// Returns nothing if there is no --ssh among the arguments. Throws UsageError.
std::optional<RemoteRequest> parse_remote_request(std::span<const std::string> arguments);

std::string_view remote_options_help();

}  // namespace kreel::analyzer
