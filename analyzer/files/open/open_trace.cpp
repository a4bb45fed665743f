#include "analyzer/files/open/open_trace.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "analyzer/files/import/import.h"
#include "analyzer/files/open/gunzip.h"
#include "analyzer/files/open/open_perf_data.h"
#include "analyzer/render/output_file.h"
#include "format/base/error.h"
#include "format/base/regular_file.h"
#include "format/file/read/joined_files.h"
#include "format/file/read/preamble.h"

namespace kreel::analyzer {
namespace {

using namespace std::string_view_literals;

// Enough to include a tar header's magic.
constexpr size_t kHeadBytes = 512;

struct Wrapper {
  size_t offset;
  std::string_view magic;
  std::string_view what;
  std::string_view unpacker;
};

constexpr std::string_view kGzipMagic = "\x1f\x8b\x08";
constexpr Wrapper kWrappers[] = {
    {0, "PK\x03\x04", "a zip archive", "unzip"},
    {257, "ustar", "a tar archive", "tar -xf"},
    {0, "7z\xbc\xaf\x27\x1c", "a 7z archive", "7z x"},
    {0, "\xfd\x37zXZ\0"sv, "compressed with xz", "xz -d"},
    {0, "\x28\xb5\x2f\xfd", "compressed with zstd", "zstd -d"},
    {0, "BZh", "compressed with bzip2", "bzip2 -d"},
    {0, kGzipMagic, "gzipped twice", "gunzip"},
};

struct Input {
  UniqueFd fd;
  std::string name;
  Bytes head;  // its first bytes; a pipe no longer has them
  bool is_pipe = false;
  bool is_copy = false;
};

// Stops reading as soon as it sees a trace's magic, because the rest of a pipe may be slow to arrive.
Bytes read_pipe_head(int fd, const std::string& name) {
  Bytes head(kHeadBytes);
  size_t size = 0;
  while (size < head.size() && !as_text(head).starts_with(as_text(kMagic))) {
    const size_t got = read_some(fd, std::span(head).subspan(size), name);
    if (got == 0) break;
    size += got;
  }
  head.resize(size);
  return head;
}

// A directory or a terminal gets no head: TraceReader says what is wrong with those.
Input look_at(UniqueFd fd, std::string name) {
  Input input{std::move(fd), std::move(name)};
  struct stat status{};
  if (::fstat(input.fd.get(), &status) != 0) throw SystemError("cannot read " + input.name);
  if (S_ISREG(status.st_mode)) {
    input.head.resize(kHeadBytes);
    input.head.resize(read_at(input.fd.get(), input.head, 0, input.name));
  } else if (!S_ISDIR(status.st_mode) && ::isatty(input.fd.get()) == 0) {
    input.is_pipe = true;
    input.head = read_pipe_head(input.fd.get(), input.name);
  }
  return input;
}

void refuse_wrappers(const Input& input) {
  const std::string_view head = as_text(input.head);
  if (head.starts_with(as_text(kMagic)) || perf_data::has_perf_magic(input.head)) return;
  for (const Wrapper& wrapper : kWrappers) {
    if (head.size() < wrapper.offset || !head.substr(wrapper.offset).starts_with(wrapper.magic)) continue;
    throw Error(fmt::format("{} is {}; unpack it with '{}', and name the trace that is in it", input.name,
                            wrapper.what, wrapper.unpacker));
  }
}

// Only its owner can read a trace, and that is usually root, so explain how to get access.
UniqueFd open_to_read(const std::string& path) try {
  return open_file(path, O_RDONLY);
} catch (const SystemError& error) {
  struct stat status{};
  if (error.code() != EACCES || ::stat(path.c_str(), &status) != 0 || status.st_uid == ::geteuid()) throw;
  throw Error(
      fmt::format("{}; it belongs to another user, so run 'sudo chown \"$USER\" FILE'", error.what()));
}

Input open_input(const std::string& path) {
  refuse_to_replace("-", path);
  Input input = path == "-" ? look_at(UniqueFd(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)), "standard input")
                            : look_at(open_to_read(path), path);
  if (as_text(input.head).starts_with(kGzipMagic)) {
    if (!input.is_pipe) ::lseek(input.fd.get(), static_cast<off_t>(input.head.size()), SEEK_SET);
    UniqueFd plain = gunzip_to_scratch_file(input.fd.get(), input.name, input.head);
    input = look_at(std::move(plain), input.name);
    input.is_copy = true;
  }
  refuse_wrappers(input);
  return input;
}

// Importing takes two passes, so a pipe is first read to its end.
std::optional<perf_data::PerfInput> take_perf_data(Input& input) {
  if (input.head.empty() && !input.is_pipe) return perf_data::open_perf_folder(input.name);
  if (!perf_data::has_perf_magic(input.head)) return std::nullopt;
  UniqueFd file =
      input.is_pipe ? copy_to_scratch_file(input.fd.get(), input.name, input.head) : std::move(input.fd);
  return perf_data::PerfInput{input.name, {std::move(file), input.name}};
}

Input open_or_import(const std::string& path) {
  Input input = open_input(path);
  const auto perf = take_perf_data(input);
  if (!perf) return input;
  UniqueFd trace = open_scratch_file();
  DescriptorSink sink(trace.get(), "a temporary copy of " + input.name);
  perf_data::import_perf_data(*perf, sink, {.compression_level = 1});
  return {.fd = std::move(trace), .name = input.name, .is_copy = true};
}

TraceReader read(Input input) {
  TraceReader reader(std::move(input.fd), input.name, input.is_pipe ? std::move(input.head) : Bytes{});
  if (input.is_copy) reader.keep_open(open_regular_file(input.name));
  return reader;
}

// A file that cannot be read costs only itself if the user named its folder.
TraceReader open_joined(std::span<const std::string> paths) {
  constexpr size_t kMostFiles = 500;
  std::vector<TraceReader> readers;
  std::vector<std::string> unreadable;
  for (const std::string& path : paths) {
    for (const std::string& file : traces_in(path)) {
      if (readers.size() + unreadable.size() == kMostFiles)
        throw Error(
            fmt::format("a recording can have up to {} files; name fewer, or use 'kreel fleet'", kMostFiles));
      try {
        readers.push_back(read(open_or_import(file)));
      } catch (const Error& error) {
        if (file == path) throw;
        unreadable.emplace_back(error.what());
      }
    }
  }
  if (readers.empty()) throw Error(unreadable.front());
  return {JoinedFiles(std::move(readers), std::move(unreadable)),
          paths.size() == 1 ? paths[0] : fmt::format("{} and {} more", paths[0], paths.size() - 1)};
}

}  // namespace

bool is_trace_folder(const std::string& path) {
  std::error_code ignored;
  return path != "-" && std::filesystem::is_directory(path, ignored) && !perf_data::open_perf_folder(path);
}

bool has_trace_name(std::string_view name) {
  // macOS puts a "._NAME" beside each file that it copies.
  return !name.starts_with('.') && (name.ends_with(".kreel") || name.ends_with(".kreel.gz"));
}

std::vector<std::string> traces_in(const std::string& path) try {
  if (!is_trace_folder(path)) return {path};
  std::vector<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(path)) {
    std::error_code ignored;
    if (has_trace_name(entry.path().filename().native()) && entry.is_regular_file(ignored))
      files.push_back(entry.path());
  }
  if (files.empty())
    throw Error(path + " is a directory with no file named *.kreel; name a trace, or a directory of traces");
  std::ranges::sort(files);
  return files;
} catch (const std::filesystem::filesystem_error& error) {
  throw SystemError("cannot list " + path, error.code().value());
}

TraceReader open_trace(const std::string& path) {
  return is_trace_folder(path) ? open_joined({&path, 1}) : read(open_or_import(path));
}

TraceReader open_trace(std::span<const std::string> paths) {
  return paths.size() == 1 ? open_trace(paths[0]) : open_joined(paths);
}

TraceReader open_trace_as_file(std::span<const std::string> paths) {
  return paths.size() == 1 ? open_trace_as_file(paths[0]) : open_joined(paths);
}

perf_data::PerfInput open_perf_data(const std::string& path) {
  Input input = open_input(path);
  if (auto perf = take_perf_data(input)) return std::move(*perf);
  if (as_text(input.head).starts_with(as_text(kMagic)))
    throw Error(input.name + " is a kreel trace already; every command opens it as it is");
  throw Error(input.name + " is not a perf.data; 'perf record' makes one");
}

TraceReader open_trace_as_file(const std::string& path) {
  if (is_trace_folder(path)) return open_trace(path);
  Input input = open_or_import(path);
  if (input.is_pipe) {
    // A pipe that is not a trace may never end, so refuse it before the copy fills the disk.
    if (input.head.size() == kHeadBytes) parse_preamble(input.head, input.name);
    input = look_at(copy_to_scratch_file(input.fd.get(), input.name, input.head), input.name);
  }
  return read(std::move(input));
}

}  // namespace kreel::analyzer
