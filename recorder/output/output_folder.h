// --output-dir: one file for each start, within a total size. docs/guides/always-on.md has the rules.
#pragma once

#include <atomic>
#include <vector>

#include "format/file/write/trace_file.h"

namespace kreel::recorder {

// Holds the folder against other recorders, and plans the next file. Only `make_room` changes any trace.
class OutputFolder {
 public:
  OutputFolder(std::string path, std::optional<uint64_t> max_size, std::optional<uint64_t> max_total);

  // The new file's path, without its ending.
  const std::string& stem() const { return stem_; }
  // What the new file may take.
  uint64_t max_size() const { return max_size_; }
  void make_room() const;
  // Hands the folder over to the plan for one more file.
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

// Its name says that it is unfinished until it has its end frame, so the files of crashes stand out.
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
