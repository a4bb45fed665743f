// Fetches files by build id from the servers in $DEBUGINFOD_URLS, through elfutils' client and its cache.
#pragma once

#include <memory>
#include <string>

#include "format/base/file.h"

struct debuginfod_client;

namespace kreel::analyzer {

// The library is loaded only when servers are named: it brings in an HTTP and TLS stack, which would slow the
// start of every command.
class DebuginfodClient {
 public:
  DebuginfodClient();

  // The descriptor is empty if no server is configured, or none has the file.
  UniqueFd debug_file(const std::string& build_id) { return fetch("debuginfod_find_debuginfo", build_id); }
  UniqueFd executable(const std::string& build_id) { return fetch("debuginfod_find_executable", build_id); }

 private:
  UniqueFd fetch(const char* function, const std::string& build_id);

  void* library_ = nullptr;  // never unloaded, which would be unsafe for its dependencies
  std::shared_ptr<debuginfod_client> client_;
};

}  // namespace kreel::analyzer
