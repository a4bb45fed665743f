// --output-dir: one file for each start, within a total size. docs/guides/always-on.md has the rules.
#pragma once

#include <atomic>
#include <vector>

#include "format/file/write/trace_file.h"

namespace kreel::recorder {

// Locks the folder against other recorders, and plans the next file. Only `make_room` removes traces.
class OutputFolder {
 public:
  OutputFolder(std::string path, std::optional<uint64_t> max_size, std::optional<uint64_t> max_total);

  // The new file's path, without its extension.
  const std::string& stem() const { return stem_; }
  // The size limit of the new file, in bytes.
  uint64_t max_size() const { return max_size_; }
  void make_room() const;
  // Plans one more file in the same folder. The lock passes to the result.
  OutputFolder next();

 private:
  OutputFolder() = default;
  void lock();
  void plan();

  std::string path_;
  UniqueFd lock_;
  uint64_t max_size_ = 0;
  uint64_t max_total_ = 0;
  uint64_t number_ = 0;
  std::string stem_;
  std::vector<std::string> to_remove_;
};

// The file is named *.unfinished.kreel until it has its end frame, so files left by a crash stand out.
class FolderFile final : public NewFile {
 public:
  explicit FolderFile(OutputFolder folder);

  uint64_t max_size() const { return place_.max_size(); }
  std::string name() const override;
  void start(ByteSpan bytes) override;
  void finish() override;
  std::unique_ptr<TraceFile> make_successor() override;

 private:
  OutputFolder place_;
  std::atomic<bool> is_finished_ = false;
};

}  // namespace kreel::recorder
