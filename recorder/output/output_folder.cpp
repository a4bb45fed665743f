#include "recorder/output/output_folder.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>

#include "format/base/strings.h"
#include "format/base/units.h"
#include "format/recording/selectors/glob.h"
#include "recorder/machine/kernel_files.h"
#include "recorder/output/file_output.h"

namespace kreel::recorder {
namespace {

constexpr std::string_view kFinished = ".kreel", kUnfinished = ".unfinished.kreel";
// This many of the newest files are never removed, so that the trace of an incident survives a few restarts.
constexpr size_t kNewestKept = 3;
constexpr uint64_t kFilesByDefault = 8;
constexpr uint64_t kDefaultTotal = uint64_t{1} << 30;

struct OldTrace {
  std::string path;
  uint64_t number = 0;
  uint64_t size = 0;
  bool is_unfinished = false;
};

// "kreel-000012-20260131T235959Z.kreel". Files are numbered, as the clock can be wrong after a boot.
std::string make_stem(uint64_t number) {
  const time_t seconds = time(nullptr);
  tm parts{};
  std::array<char, 32> stamp{};
  strftime(stamp.data(), stamp.size(), "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &parts));
  return fmt::format("kreel-{:06}-{}", number, stamp.data());
}

// Oldest first. Files of any other name are somebody else's.
std::vector<OldTrace> list_traces(const std::string& folder) {
  std::vector<OldTrace> traces;
  for (const std::string& name : list_folder(folder)) {
    const std::string_view stem = std::string_view(name).substr(0, name.find('.'));
    const std::string_view ending = std::string_view(name).substr(stem.size());
    if (!glob_matches("kreel-*-????????T??????Z", stem) || (ending != kFinished && ending != kUnfinished))
      continue;
    const std::vector<std::string_view> parts = split(stem, '-');
    const auto number = parts.size() == 3 ? to_integer<uint32_t>(parts[1]) : std::nullopt;
    const std::string path = folder + "/" + name;
    struct stat status{};
    if (!number || lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    traces.push_back({path, *number, static_cast<uint64_t>(status.st_size), ending == kUnfinished});
  }
  std::ranges::sort(traces, {}, &OldTrace::number);
  return traces;
}

}  // namespace

OutputFolder::OutputFolder(std::string path, std::optional<uint64_t> max_size,
                           std::optional<uint64_t> max_total)
    : path_(std::move(path)) {
  const uint64_t total = max_total.value_or(
      max_size ? std::min(*max_size, UINT64_MAX / kFilesByDefault) * kFilesByDefault : kDefaultTotal);
  max_size_ = max_size.value_or(std::max(total / kFilesByDefault, kLeastMaxSize));
  if (total / (kNewestKept + 1) < max_size_) {
    throw UsageError(
        fmt::format("--max-total {} is too small: the new file and the {} before it take {} each",
                    format_size(total), kNewestKept, format_size(max_size_)));
  }
  max_total_ = total;
  lock();
  plan();
}

// The folder itself may have been removed or moved, so it is locked anew.
OutputFolder OutputFolder::next() {
  OutputFolder folder;
  folder.path_ = path_;
  folder.max_size_ = max_size_;
  folder.max_total_ = max_total_;
  folder.number_ = number_;
  lock_.reset();
  folder.lock();
  folder.plan();
  return folder;
}

void OutputFolder::lock() {
  if (mkdir(path_.c_str(), 0700) != 0 && errno != EEXIST) throw SystemError("cannot create " + path_);
  lock_ = open_file(path_, O_RDONLY | O_DIRECTORY);
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error("another recorder is writing to " + path_ + "; stop it, or give another --output-dir");
  }
}

void OutputFolder::plan() {
  std::vector<OldTrace> traces = list_traces(path_);
  number_ = std::max(number_, traces.empty() ? 0 : traces.back().number) + 1;
  stem_ = path_ + "/" + make_stem(number_);
  uint64_t used = 0;
  for (const OldTrace& trace : traces) used += trace.size;
  const auto room = [&] { return max_total_ - std::min(max_total_, used); };

  traces.resize(traces.size() - std::min(traces.size(), kNewestKept));
  std::ranges::stable_sort(traces, {}, &OldTrace::is_unfinished);
  for (const OldTrace& trace : traces) {
    if (room() >= max_size_) break;
    to_remove_.push_back(trace.path);
    used -= trace.size;
  }
  // The newest files can leave too little room only if the size limits were lowered since they were written.
  max_size_ = std::min(max_size_, room());
  if (max_size_ < kLeastMaxSize) {
    throw Error(
        fmt::format("the newest traces in {} take {}, and are never removed; move one away, or raise "
                    "--max-total",
                    path_, format_size(used)));
  }
}

void OutputFolder::make_room() const {
  for (const std::string& path : to_remove_) {
    if (unlink(path.c_str()) != 0 && errno != ENOENT) throw SystemError("cannot remove " + path);
  }
}

FolderFile::FolderFile(OutputFolder folder)
    : NewFile(folder.stem() + std::string(kUnfinished)), place_(std::move(folder)) {}

std::string FolderFile::name() const { return is_finished_ ? place_.stem() + std::string(kFinished) : name_; }

void FolderFile::start(ByteSpan bytes) {
  place_.make_room();
  NewFile::start(bytes);
}

std::unique_ptr<TraceFile> FolderFile::make_successor() {
  remove_if_emptied();
  return std::make_unique<FolderFile>(place_.next());
}

void FolderFile::finish() {
  NewFile::finish();
  sync();
  // If somebody has moved the file, it stays where they put it.
  is_finished_ = rename(name_.c_str(), (place_.stem() + std::string(kFinished)).c_str()) == 0;
  sync_folder();
}

}  // namespace kreel::recorder
