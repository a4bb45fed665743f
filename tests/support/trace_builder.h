// Writes a small trace in a few lines, for cases that a real kernel cannot be made to produce.
//
//   TraceBuilder trace;
//   trace.declare("kmem:kmalloc", "ptr bytes_alloc");
//   trace.at(1ms).cpu(1).task(42, "leaker").stack({"kmalloc", "open_thing"});
//   trace.add("kmem:kmalloc", {{"ptr", 0x1000}, {"bytes_alloc", 64}});
//   const Json report = kreel_json({"kmemleak", trace.finish(1s)});
#pragma once

#include <memory>
#include <variant>

#include "format/base/file.h"
#include "format/file/write/trace_writer.h"
#include "support/paths.h"

namespace kreel::test {

class TraceBuilder final : private SymbolSource {
 public:
  // Times given to the builder count from here.
  static constexpr Time kStart{std::chrono::seconds(1000)};

  TraceBuilder();
  ~TraceBuilder() override;

  // Until the first event: the trace's description, its types and the writer's options.
  TraceInfo info;
  WriterOptions options;
  // `fields` is such as "ptr pid:s32 comm:string addr:bytes args:6 call_site:symbol"; a bare name is an
  // unsigned 64-bit integer, and a number makes an array of them.
  EventType& declare(const std::string& name, std::string_view fields,
                     EventSource source = EventSource::tracepoint);
  // A type from parse_event_format, say.
  EventType& declare(EventType type);

  // These hold for the events that follow; `stack` for the next one only.
  TraceBuilder& at(Duration since_start);
  TraceBuilder& cpu(uint32_t number);
  TraceBuilder& task(int32_t tid, std::string_view comm, int32_t pid = -1, Duration birth = Duration::min());
  // Kernel functions, innermost first.
  TraceBuilder& stack(const std::vector<std::string>& functions);

  struct Value {
    template <typename Integer>
      requires std::is_integral_v<Integer>
    Value(Integer number) : value(static_cast<uint64_t>(number)) {}  // NOLINT(google-explicit-constructor)
    Value(const char* text) : value(text) {}                         // NOLINT(google-explicit-constructor)
    Value(std::string text) : value(std::move(text)) {}              // NOLINT(google-explicit-constructor)
    std::variant<uint64_t, std::string> value;
  };
  // Fields that are not named are 0 or empty. Notes are added by name too, such as "kreel:task_exit".
  TraceBuilder& add(std::string_view type, const std::vector<std::pair<std::string, Value>>& fields = {});
  TraceBuilder& gap(Duration begin, Duration end, uint64_t lost = 1, GapReason reason = GapReason::lost,
                    Cpu on = Cpu::none);

  // An address inside a made-up kernel function of this name.
  uint64_t address_of(const std::string& function);
  TraceWriter& writer();

  // Ends the trace, and returns its path. The file lives as long as the builder.
  const std::string& finish(Duration end);
  const std::string& path() const { return path_; }

 private:
  const Mapping* kernel_mapping(uint64_t address) override;
  const Symbol* symbol(const Module& module, uint64_t offset) override;
  std::optional<std::string_view> kernel_string(uint64_t /*address*/) override { return std::nullopt; }

  TempDir folder_;
  std::string path_;
  UniqueFd file_;
  DescriptorSink sink_;
  std::unique_ptr<TraceWriter> writer_;
  Mapping kernel_;
  std::vector<Symbol> symbols_;

  Time time_ = kStart;
  Cpu cpu_{};
  Task task_{Pid{100}, Tid{100}, {}, Comm("test")};
  std::vector<uint64_t> stack_;
};

}  // namespace kreel::test
