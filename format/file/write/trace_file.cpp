#include "format/file/write/trace_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "format/base/units.h"

namespace kreel {
namespace {

bool names_standard_output(const std::string& path) {
  return path == "-" || path == "/dev/stdout" || path == "/dev/fd/1" || path == "/proc/self/fd/1";
}

bool is_stream(const std::string& path) {
  struct stat status{};
  return names_standard_output(path) || (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode));
}

std::unique_ptr<TraceFile> open_stream(const std::string& path) {
  if (!names_standard_output(path))
    return std::make_unique<TraceFile>(open_file(path, O_WRONLY | O_NOCTTY), path);
  if (isatty(STDOUT_FILENO) != 0) {
    throw UsageError("cannot write a trace to a terminal; send it to a file, or into 'kreel COMMAND -'");
  }
  if ((fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) == O_RDONLY)
    throw Error("cannot write to standard output: it is closed; give -o a file");
  UniqueFd fd(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3));
  if (!fd) throw SystemError("cannot write to standard output");
  return std::make_unique<TraceFile>(std::move(fd), std::string(kStandardOutput));
}

// Refuses to replace NAME.old while another recorder is still writing to it.
void require_old_is_idle(const std::string& path) {
  if (access(path.c_str(), F_OK) != 0) return;
  const std::string old = path + ".old";
  const UniqueFd file(open(old.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (file && flock(file.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw Error("another recorder is writing to " + old +
                ", which this would replace; stop it, or give another -o");
  }
}

bool is_linked(int fd) {
  struct stat status{};
  return fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink > 0;
}

// Pads with zeros, so an empty file looks like one that was truncated and then written at its old offset.
Bytes first_bytes(int fd, size_t count) {
  Bytes bytes(count);
  if (pread(fd, bytes.data(), count, 0) < 0) throw SystemError("cannot read the trace back");
  return bytes;
}

}  // namespace

TraceFile::TraceFile(UniqueFd fd, std::string name)
    : fd_(std::move(fd)), name_(std::move(name)), had_name_(is_linked(fd_.get())) {}

FileFate TraceFile::fate(ByteSpan /*start*/) const {
  return had_name_ && !is_linked(fd_.get()) ? FileFate::deleted : FileFate::in_place;
}

std::unique_ptr<TraceFile> TraceFile::make_successor() {
  throw Error("only a file named with -o can be created again");
}

std::optional<DiskSpace> TraceFile::space_on(int fd) {
  struct statvfs disk{};
  if (fstatvfs(fd, &disk) != 0 || disk.f_blocks == 0) return std::nullopt;
  return DiskSpace{disk.f_bavail * disk.f_frsize, disk.f_blocks * disk.f_frsize};
}

std::optional<DiskSpace> TraceFile::disk() const {
  struct stat status{};
  return fstat(fd_.get(), &status) == 0 && S_ISREG(status.st_mode) ? space_on(fd_.get()) : std::nullopt;
}

uint64_t TraceFile::reserve(std::optional<uint64_t> asked) const {
  constexpr uint64_t kMostByDefault = uint64_t{256} << 20, kLeastRoom = 64 << 10;
  const auto space = disk();
  const uint64_t bytes = space ? asked.value_or(std::min(space->total / 20, kMostByDefault)) : 0;
  if (bytes > 0 && space->free - std::min(space->free, bytes) < kLeastRoom) {
    throw Error(
        fmt::format("the disk of {} has {} free, and {} must stay free; make room, or lower --min-free",
                    name_, format_size(space->free), format_size(bytes)));
  }
  return bytes;
}

Error TraceFile::reserve_reached(uint64_t reserve) const {
  return Error(
      fmt::format("the disk is nearly full: stopped early, to leave {} free (--min-free); {} is "
                  "finished and can be read. Make room, or keep the newest events with --max-size",
                  format_size(reserve), name_));
}

Error TraceFile::explain(const SystemError& error) {
  std::string message = error.what();
  if (error.code() == ENOSPC || error.code() == EDQUOT) {
    message += "; make room, or give a --max-size that fits";
  } else if (error.code() == EFBIG) {
    message += "; raise the file size limit (ulimit -f), or give a --max-size within it";
  }
  const bool is_kept = is_started_ && fdatasync(fd_.get()) == 0;
  return Error(is_kept ? message + ". What was written so far can be read" : message);
}

void TraceFile::append(ByteSpan bytes) try {
  write_all(fd_.get(), bytes, name_);
} catch (const SystemError& error) {
  throw explain(error);
}

void TraceFile::write_at(ByteSpan bytes, uint64_t offset) try {
  write_all_at(fd_.get(), bytes, offset, name_);
} catch (const SystemError& error) {
  throw explain(error);
}

void TraceFile::truncate(uint64_t size) {
  if (ftruncate(fd_.get(), static_cast<off_t>(size)) != 0)
    throw explain(SystemError("cannot write " + name_));
}

void TraceFile::sync() {
  // Pipes and most devices have nothing to sync, and say so with EINVAL.
  if (is_started_ && fdatasync(fd_.get()) != 0 && errno != EINVAL) throw SystemError("cannot write " + name_);
}

NewFile::NewFile(const std::string& path) : TraceFile({}, path) {
  is_started_ = false;
  require_old_is_idle(name_);
  // Only a test. The file is removed, so a recorder that is killed during setup leaves nothing behind.
  unlink(create_temporary().c_str());
  fd_.reset();
  const std::string folder = path.substr(0, path.rfind('/') + 1) + ".";
  folder_.reset(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
}

std::string NewFile::create_temporary() {
  std::string temporary = name_ + ".XXXXXX";
  fd_.reset(mkostemp(temporary.data(), O_CLOEXEC));
  if (!fd_) throw SystemError("cannot create " + name_);
  return temporary;
}

void NewFile::start(ByteSpan bytes) {
  const std::string temporary = create_temporary(), old = name_ + ".old";
  try {
    append(bytes);
    // Failure is ignored: without locks, the trace only loses the protection of require_old_is_idle().
    flock(fd_.get(), LOCK_EX | LOCK_NB);
    require_old_is_idle(name_);
    if (rename(name_.c_str(), old.c_str()) != 0 && errno != ENOENT) {
      throw SystemError("cannot keep the existing " + name_ + " as " + old);
    }
    if (rename(temporary.c_str(), name_.c_str()) != 0) throw SystemError("cannot create " + name_);
  } catch (const Error&) {
    unlink(temporary.c_str());
    throw;
  }
  is_started_ = true;
  sync_folder();
}

void NewFile::finish() {
  // The process may take a while yet to exit, and the next recorder need not wait for that.
  flock(fd_.get(), LOCK_UN);
  if (struct stat status{}; fstat(fd_.get(), &status) == 0 && status.st_nlink == 0)
    throw Error(name_ + " was deleted while it was being written, so the trace is gone");
}

bool NewFile::has_its_name() const {
  struct stat named{}, own{};
  return stat(name_.c_str(), &named) == 0 && fstat(fd_.get(), &own) == 0 && named.st_dev == own.st_dev &&
         named.st_ino == own.st_ino;
}

FileFate NewFile::fate(ByteSpan start) const {
  if (!is_started_) return FileFate::in_place;
  if (!is_linked(fd_.get())) return FileFate::deleted;
  if (!std::ranges::equal(first_bytes(fd_.get(), start.size()), start)) return FileFate::overwritten;
  return has_its_name() ? FileFate::in_place : FileFate::moved;
}

// An emptied file is no longer a trace, so it must not replace NAME.old.
void NewFile::remove_if_emptied() const {
  if (has_its_name() && first_bytes(fd_.get(), sizeof(uint64_t)) == Bytes(sizeof(uint64_t)))
    unlink(name_.c_str());
}

std::unique_ptr<TraceFile> NewFile::make_successor() {
  remove_if_emptied();
  return std::make_unique<NewFile>(name_);
}

// Makes the file's directory entry survive a crash.
void NewFile::sync_folder() const {
  if (folder_) fsync(folder_.get());
}

std::unique_ptr<TraceFile> open_trace_file(const std::string& path, bool for_ring) {
  if (path.empty()) throw UsageError("-o needs a file name");
  if (!is_stream(path)) return std::make_unique<NewFile>(path);
  if (for_ring) {
    throw UsageError(
        "--max-size overwrites the oldest events, which only a file named with -o allows; "
        "add '--when-full stop' to end the stream at that size");
  }
  return open_stream(path);
}

}  // namespace kreel
