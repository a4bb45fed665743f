// The last stage of a copy: it hands what reaches it to a TraceWriter.
#pragma once

#include <map>

#include "analyzer/files/rewrite/rewrite.h"
#include "analyzer/replay/stack_cache.h"
#include "format/file/write/trace_writer.h"

namespace kreel::analyzer {

class CopyWriter final : public Rewrite, private SymbolSource, private FrameSink {
 public:
  // The copy starts at `begin`. Each of `stages` gets to change the stacks, through change_stack().
  CopyWriter(FrameSink& sink, TraceInfo info, Time begin, std::span<Rewrite* const> stages,
             WriterOptions options);

  void on_event(const Event& event) override;
  void on_gap(const Gap& gap) override { writer_.add_gap(gap); }
  void on_time(Time watermark) override;

  void flush() { writer_.flush(); }
  void finish(Time end, bool complete);

  uint64_t samples() const { return samples_; }
  uint64_t bytes() const { return bytes_; }

 private:
  // Offsets in a module whose symbols the source may still supply, or withdraw, later in the trace.
  struct PendingOffsets {
    Module module;
    std::map<uint64_t, bool> is_named;  // by offset
  };

  StackRef intern(const Stack* stack);
  void add_late_symbols();

  const Mapping* kernel_mapping(uint64_t address) override { return pointees_->kernel_mapping(address); }
  const Symbol* symbol(const Module& module, uint64_t offset) override;
  std::optional<std::string_view> kernel_string(uint64_t address) override {
    return pointees_->kernel_string(address);
  }

  void begin(const FileHeader& header) override;
  void write(const FrameHeader& header, ByteSpan frame) override;

  FrameSink& sink_;
  std::span<Rewrite* const> stages_;
  Time begin_;
  bool drops_first_segment_;
  bool has_new_segment_ = false;
  uint64_t samples_ = 0;
  uint64_t bytes_ = 0;

  StackCache stack_refs_;  // of the source's stacks, in the segment being written
  std::vector<Location> frames_;

  SymbolSource* pointees_ = nullptr;  // of the event being added
  std::map<ModuleKey, PendingOffsets> pending_offsets_;
  size_t pending_count_ = 0;

  TraceWriter writer_;  // last, because its constructor calls back into this object
};

}  // namespace kreel::analyzer
