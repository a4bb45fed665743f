#include "analyzer/replay/symbols/debuginfod_client.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>

#include <cstdlib>

namespace kreel::analyzer {
namespace {

template <typename Function>
Function* function_in(void* library, const char* name) {
  return reinterpret_cast<Function*>(dlsym(library, name));
}

}  // namespace

DebuginfodClient::DebuginfodClient() {
  const char* servers = std::getenv(DEBUGINFOD_URLS_ENV_VAR);
  if (servers == nullptr || *servers == '\0') return;
  library_ = dlopen(DEBUGINFOD_SONAME, RTLD_LAZY);
  if (library_ == nullptr) return;
  if (auto* client = function_in<decltype(debuginfod_begin)>(library_, "debuginfod_begin")())
    client_.reset(client, function_in<decltype(debuginfod_end)>(library_, "debuginfod_end"));
}

UniqueFd DebuginfodClient::fetch(const char* function, const std::string& build_id) {
  if (!client_) return {};
  const int file = function_in<decltype(debuginfod_find_debuginfo)>(library_, function)(
      client_.get(), as_byte_span(build_id).data(), static_cast<int>(build_id.size()), nullptr);
  return UniqueFd(file < 0 ? -1 : file);
}

}  // namespace kreel::analyzer
