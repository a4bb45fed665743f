// Names the functions of a program, a library or the vDSO. The file stays open while a process that mapped it
// lives, in case it is deleted. It is then closed, so that its file system can be unmounted.
#pragma once

#include "recorder/sources/user_symbols/code_file.h"
#include "recorder/sources/user_symbols/function_index.h"

namespace kreel::recorder {

class ElfReader final : public ModuleReader {
 public:
  explicit ElfReader(Module module) : module_(std::move(module)) {}

  void see(const Module& module, const Sighting& sighting, const SymbolSink& sink) override;
  void answer(std::span<const uint64_t> offsets, size_t max_bytes, const SymbolSink& sink) override;
  bool tick() override;
  size_t memory() const override { return index_ ? index_->memory() : 0; }
  void free_memory() override { index_.reset(); }

 private:
  void remember(const Sighting& sighting);
  void hold(std::optional<CodeFile> code, Pid pid);
  void reopen();

  Module module_;
  std::vector<Sighting> sightings_;  // a few, the latest last
  std::optional<CodeFile> held_;     // the file with the best symbols
  int idle_ticks_ = 0;
  bool has_searched_ = false;
  std::optional<FunctionIndex> index_;
  FileStamp indexed_;
  // Without a build id, a program that is written over keeps its module's key.
  std::optional<FileStamp> first_stamp_;
  int64_t first_seen_unix_ns_ = INT64_MAX;
  bool is_withdrawn_ = false;
};

}  // namespace kreel::recorder
