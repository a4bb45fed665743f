#include "format/file/read/trace_reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "format/base/error.h"
#include "format/file/read/file_source.h"
#include "format/file/read/joined_pass.h"
#include "format/file/read/pipe_source.h"
#include "format/file/read/symbol_table.h"

namespace kreel {
namespace {

Bytes read_preamble(int fd, const std::string& name, Bytes head) {
  size_t size = head.size();
  if (size < kPreambleBytes) head.resize(kPreambleBytes);
  while (size < head.size()) {
    const size_t got = read_some(fd, std::span(head).subspan(size), name);
    if (got == 0) break;
    size += got;
  }
  head.resize(size);
  return head;
}

}  // namespace

UniqueFd open_scratch_file() {
  const char* chosen = std::getenv("TMPDIR");
  const std::string folder = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  std::string path = folder + "/kreel-XXXXXX";
  UniqueFd fd(::mkostemp(path.data(), O_CLOEXEC));
  if (!fd) throw SystemError("cannot make a temporary file in " + folder + " (set TMPDIR to another folder)");
  ::unlink(path.c_str());
  return fd;
}

UniqueFd copy_to_scratch_file(int fd, const std::string& name, ByteSpan head) {
  const std::string copy_name = "a temporary copy of " + name;
  UniqueFd copy = open_scratch_file();
  write_all(copy.get(), head, copy_name);
  Bytes buffer(size_t{1} << 20);
  while (const size_t got = read_some(fd, buffer, name))
    write_all(copy.get(), ByteSpan(buffer).first(got), copy_name);
  return copy;
}

TraceReader::TraceReader(UniqueFd fd, std::string name, Bytes head) : name_(std::move(name)) {
  struct stat file{};
  if (::fstat(fd.get(), &file) != 0) throw SystemError("cannot read " + name_);
  if (S_ISDIR(file.st_mode)) throw Error(name_ + " is a directory; name a trace file in it");
  if (::isatty(fd.get()) != 0)
    throw UsageError(name_ + " is a terminal; name a trace file, or pipe a trace in");

  if (!S_ISREG(file.st_mode)) {
    head = read_preamble(fd.get(), name_, std::move(head));
    const Preamble preamble = parse_preamble(head, name_);
    if (!preamble.is_ring) {
      trace_id_ = preamble.trace_id;
      pipe_ = std::make_shared<PipeSource>(std::move(fd), name_, preamble, std::move(head));
      return;
    }
    // A ring file's oldest frames may come last, so it cannot be read as a stream.
    fd = copy_to_scratch_file(fd.get(), name_, head);
  }
  index_ = std::make_shared<const TraceIndex>(FrameFile(std::move(fd), name_));
  trace_id_ = index_->file().preamble().trace_id;
}

TraceReader::TraceReader(JoinedFiles files, std::string name)
    : name_(std::move(name)), joined_(std::make_shared<const JoinedFiles>(std::move(files))) {}

TraceReader TraceReader::open(const std::string& path) {
  if (path == "-") return {UniqueFd(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)), "standard input"};
  return {open_file(path, O_RDONLY), path};
}

const TraceInfo& TraceReader::info() const {
  return joined_ ? joined_->info() : index_ ? index_->info() : pipe_->info();
}

const TraceStatus& TraceReader::status() const {
  return joined_ ? joined_->status() : index_ ? index_->log().status() : pipe_->log().status();
}

uint64_t TraceReader::file_size() const {
  return joined_ ? joined_->size() : index_ ? index_->file().size() : 0;
}

Cursor TraceReader::read(ReadOptions options) const {
  const Cursor::Names names{std::make_shared<SymbolTable>(), *cgroups_};
  if (joined_) return {make_joined_pass(*joined_, names, std::move(options)), names};
  return read(std::move(options), names, {});
}

Cursor TraceReader::read(ReadOptions options, const Cursor::Names& names, Placement placement) const {
  std::shared_ptr<FrameSource> source = pipe_;
  if (index_) source = std::make_shared<FileSource>(*index_, options);
  return {std::move(source), trace_id_, info(), names, std::move(options), placement};
}

}  // namespace kreel
