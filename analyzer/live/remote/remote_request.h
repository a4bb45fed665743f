// The command line of `kreel record --ssh`, divided between this machine and the other.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kreel::analyzer {

// The remote side's last line: this, and the recorder's exit status. ssh itself says nothing of the end for
// as long as anything that the recorded command started is still running.
inline constexpr std::string_view kExitLine = "kreel-record-has-exited-with-";

struct RemoteRequest {
  std::vector<std::string> ssh_command;  // whole, ending in the line for the remote shell
  std::string host;
  std::string output = "trace.kreel";
  std::string ready_file;
  std::optional<uint64_t> max_size;
  bool wraps = false;
  std::optional<uint64_t> min_free;
  bool quiet = false;
};

// Nothing if the arguments have no --ssh. Throws UsageError.
std::optional<RemoteRequest> parse_remote_request(std::span<const std::string> arguments);

// The lines for a help text.
std::string_view remote_options_help();

}  // namespace kreel::analyzer
