#include "analyzer/replay/symbols/symbolizer.h"

#include <absl/container/node_hash_map.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "analyzer/replay/symbols/demangler.h"
#include "analyzer/replay/symbols/later_perf_maps.h"
#include "analyzer/replay/symbols/missing_files.h"
#include "analyzer/replay/symbols/module_files.h"
#include "analyzer/replay/symbols/unwinder.h"
#include "format/base/error.h"
#include "format/file/read/symbol_table.h"

namespace kreel::analyzer {
namespace {

std::string existing_path(std::string_view text) {
  std::string path(text);
  if (struct stat status{}; stat(path.c_str(), &status) != 0) throw UsageError(SystemError(path).what());
  return path;
}

}  // namespace

void SymbolOptions::declare(Options& options) {
  const auto checked = [this](const Options::Setter& set) -> Options::Setter {
    return [this, set](std::string_view text) {
      set(text);
      if (trace_only && !(folders.empty() && sysroot.empty()))
        throw UsageError("with --no-debug-files, neither --symbols nor --sysroot would be read");
    };
  };
  options.group("Symbols");
  options.value("--symbols", "DIR", "Search here for programs, libraries, debug files and perf maps",
                checked([this](std::string_view text) { folders.push_back(existing_path(text)); }));
  options.value("--sysroot", "DIR", "A copy of the recorded machine's files",
                checked(store(sysroot, existing_path)));
  options.flag("--no-debug-files", "Use only the function names stored in the trace",
               checked([this](std::string_view) { trace_only = true; }));
}

class Symbolizer::State {
 public:
  explicit State(const SymbolOptions& options)
      : files(options), unwinder(files, missing), perf_maps(options) {}

  const Symbol* complete(const Location& location, bool is_caller, const Symbol* recorded) {
    const Module& module = *location.mapping->module;
    if (recorded != nullptr && (recorded->name.empty() || !recorded->source.empty())) return recorded;
    const bool is_generated = module.kind == ModuleKind::jit;
    if (is_generated ? recorded != nullptr || !perf_maps.has(module) : !files.has_any(module))
      return recorded;
    if (completed_.size() >= kMostRemembered) completed_.clear();
    // The key says whether the trace had a symbol, because one may have been read since the last lookup.
    const auto [entry, is_new] =
        completed_.try_emplace(std::tuple(module.key, location.symbol_offset(), recorded != nullptr));
    if (is_new)
      entry->second = is_generated ? perf_maps.find(module, location.symbol_offset())
                                   : files.describe(location, is_caller, recorded);
    return entry->second ? &*entry->second : recorded;
  }

  void append(const Location& location, bool is_caller, const SymbolTable& symbols, CallStack& out) {
    NamedFrame frame{.address = location.address, .in_kernel = location.kind == LocationKind::kernel};
    if (location.mapping == nullptr) {
      frame.name =
          location.is_truncation() ? std::string(kTruncated) : fmt::format("{:#x}", location.address);
      out.push_back(std::move(frame));
      return;
    }
    const Module& module = *location.mapping->module;
    const uint64_t offset = location.mapping->offset_of(location.address);
    frame.module = base_name(module.name);
    const Symbol* symbol =
        complete(location, is_caller, symbols.find_including_withdrawn(module.key, location.symbol_offset()));
    if (symbol == nullptr || symbol->name.empty()) {
      frame.name = fmt::format("{}+{:#x}", frame.module, offset);
      missing.lacks_names(module);
      out.push_back(std::move(frame));
      return;
    }
    frame.has_symbol = true;
    frame.offset = offset - symbol->start;
    append_levels(std::move(frame), *symbol, out);
  }

  MissingFiles missing;
  ModuleFiles files;
  Unwinder unwinder;
  LaterPerfMaps perf_maps;

 private:
  static constexpr size_t kMostRemembered = size_t{1} << 18;

  void append_levels(NamedFrame frame, const Symbol& symbol, CallStack& out) {
    for (const SourceFrame& level : symbol.source) {
      frame.file = level.file;
      frame.line = level.line;
      if (&level == &symbol.source.back()) break;
      if (level.inlined.empty()) continue;
      NamedFrame& inlined = out.emplace_back(frame);
      inlined.name = demangler_.demangle(level.inlined);
      inlined.is_inlined = true;
    }
    frame.name = demangler_.demangle(symbol.name);
    out.push_back(std::move(frame));
  }

  Demangler demangler_;
  absl::node_hash_map<std::tuple<ModuleKey, uint64_t, bool>, std::optional<Symbol>> completed_;
};

Symbolizer::Symbolizer(const SymbolOptions& options) : state_(std::make_unique<State>(options)) {}

Symbolizer::~Symbolizer() = default;

CallStack Symbolizer::name(const Stack& stack, const SymbolTable& symbols) {
  CallStack frames;
  frames.reserve(stack.depth);
  for (const Stack* frame = &stack; frame != nullptr; frame = frame->caller)
    state_->append(*frame->location, frame != &stack, symbols, frames);
  return frames;
}

const Symbol* Symbolizer::complete(const Location& location, bool is_caller, const Symbol* recorded) {
  const Symbol* symbol = state_->complete(location, is_caller, recorded);
  if (symbol == nullptr) state_->missing.lacks_names(*location.mapping->module);
  return symbol;
}

const Stack* Symbolizer::unwind(const Event& event, const StackCopyFields& fields,
                                std::string_view architecture) {
  return state_->unwinder.unwind(event, fields, architecture);
}

Warnings Symbolizer::warnings() const {
  Warnings warnings = state_->missing.warnings();
  for (const std::string& refusal : state_->files.refusals())
    warnings.push_back({WarningCode::no_symbols, refusal});
  for (const std::string& remark : state_->perf_maps.remarks())
    warnings.push_back({WarningCode::uncertain, remark});
  return warnings;
}

}  // namespace kreel::analyzer
