// Several traces of one host as one recording. Each file is placed by its wall clock, and the time between
// two files is an `unrecorded` gap. Nothing is copied.
#pragma once

#include "format/file/read/trace_reader.h"

namespace kreel {

// The attribute of a type that the recording's newest file lacks, as after an upgrade of the kernel.
inline constexpr std::string_view kEarlierFilesAttribute = "earlier-files";

struct JoinedFile {
  TraceReader reader;
  Placement placement;
  // What the recording takes from this file. If an earlier file overlaps it, that is not all of it.
  Time first{};
  Time last{};
  bool is_moved = false;      // its wall clock puts it inside another boot, so it was put after that
  std::vector<TypeId> types;  // the recording's id for each of its own

  bool is_shortened() const { return first > placement.place(reader.status().begin); }
};

class JoinedFiles {
 public:
  // Throws Error if the files are not of one host and one scope, or if one has no wall clock. `unreadable`
  // has a message for each file that could not be opened.
  JoinedFiles(std::vector<TraceReader> readers, std::vector<std::string> unreadable);

  // Only the files that touch the range, if any does. Times still count from the same beginning.
  JoinedFiles within(TimeRange range) const;

  // In time order. Never empty.
  std::span<const JoinedFile> files() const { return files_; }
  std::span<const std::string> unreadable() const { return unreadable_; }
  // That of the newest file, with the types, CPUs and settings of the others added.
  const TraceInfo& info() const { return info_; }
  // It is complete if the newest file is.
  const TraceStatus& status() const { return status_; }
  // Later than status().begin if within() has left out the time before it.
  Time first_kept() const { return first_kept_; }
  uint64_t size() const;

 private:
  void place();
  void describe();

  std::vector<TraceReader> all_;  // those that are left out stay open too, so that no output replaces them
  std::vector<JoinedFile> files_;
  std::vector<std::string> unreadable_;
  TraceInfo info_;
  TraceStatus status_;
  Time first_kept_{};
};

// Adds the damage of a file, from its entry `first` on, to the status of the recording.
void add_damage_of(const JoinedFile& file, const TraceStatus& own, size_t first, TraceStatus& whole);

}  // namespace kreel
