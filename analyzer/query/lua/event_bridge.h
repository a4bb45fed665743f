// Passes events to Lua. The current event is in one struct that Lua reads through the FFI, so reading a
// member costs one load in JIT-compiled code, and only what the script reads is converted.
#pragma once

#include "analyzer/query/lua/callchains.h"
#include "analyzer/query/lua/lua_state.h"
#include "analyzer/replay/event_text/print_format.h"

namespace kreel::analyzer {

class EventBridge {
 public:
  // Defines its native functions.
  explicit EventBridge(LuaState& lua);
  EventBridge(const EventBridge&) = delete;
  EventBridge& operator=(const EventBridge&) = delete;

  // Call after the runtime is loaded.
  void start(const TraceInfo& info, Callchains& callchains);
  // Call before delivering the first event of the type.
  void describe(const EventType& type);
  // Calls the callback of that subscription.
  void deliver(const Event& event, size_t subscription, ChainParts chain);

  // Whether a script read e.callchain without having asked for any frames.
  bool read_unrequested_chain() const { return read_unrequested_chain_; }

 private:
  // runtime/event.lua declares these three types again, and must be kept in step.
  struct Text {
    const char* data;
    size_t size;
  };
  enum class Rendering : int32_t { callchain, line };
  struct Current {
    double serial;  // 0 between callbacks
    uint64_t time, ip, period, addr;
    int32_t cpu, pid, tid, type;
    const uint64_t* values;
    const Text* texts;  // by slot
    Text comm;
    // Puts the text in `rendered`. On failure, puts the error message there and returns false.
    bool (*render)(EventBridge*, Rendering);
    EventBridge* bridge;
    Text rendered;
  };

  struct Layout {
    std::optional<PrintFormat> format;  // compiled when first printed
    std::vector<const Field*> texts;
    const Field *ip = nullptr, *period = nullptr, *addr = nullptr;
    uint64_t fixed_period = 1;
    bool is_described = false;
  };

  static bool render(EventBridge* bridge, Rendering rendering) noexcept;
  const std::string& render_line();

  LuaState& lua_;
  LuaState::Reference deliver_{};
  Callchains* callchains_ = nullptr;
  std::vector<Layout> layouts_;  // by TypeId
  std::vector<Text> texts_;
  Current current_{.render = render, .bridge = this};
  double serial_ = 0;
  const Event* event_ = nullptr;
  ChainParts chain_;
  std::string scratch_;
  bool read_unrequested_chain_ = false;
};

}  // namespace kreel::analyzer
