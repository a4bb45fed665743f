#include "recorder/output/output.h"

#include <fmt/core.h>

#include "format/base/error.h"
#include "format/base/units.h"
#include "recorder/output/append_output.h"
#include "recorder/output/output_folder.h"

namespace kreel::recorder {
namespace {

WhenFull parse_when_full(std::string_view text) {
  if (text == "overwrite") return WhenFull::overwrite;
  if (text == "stop") return WhenFull::stop;
  throw UsageError("give 'overwrite', to keep the newest events, or 'stop', to keep the oldest");
}

uint64_t parse_max_size(std::string_view text) {
  const uint64_t size = parse_size(text);
  if (size < kLeastMaxSize)
    throw UsageError(
        fmt::format("{} is too small; give at least {}K", format_size(size), kLeastMaxSize >> 10));
  return size;
}

void check(const OutputOptions& options) {
  const bool has_folder = !options.folder.empty();
  if (options.is_relayed && (has_folder || options.is_path_given))
    throw UsageError("with --ssh, the trace goes to one file on the machine that kreel runs on");
  if (has_folder && options.is_path_given)
    throw UsageError("--output-dir names the file itself; leave out -o");
  if (options.max_total && !has_folder) throw UsageError("--max-total needs --output-dir");
  if (options.when_full && !options.max_size && !has_folder) throw UsageError("--when-full needs --max-size");
  if (options.min_free && (options.max_size || has_folder))
    throw UsageError(
        "--min-free is for a file with no size limit, so it cannot go with --max-size or --output-dir");
}

}  // namespace

void OutputOptions::declare(Options& options) {
  options.value("-o,--output", "OUT", "The trace to write, or - for standard output (default: trace.kreel)",
                [this](std::string_view text) {
                  path = text;
                  is_path_given = true;
                });
  options.value("--max-size", "SIZE", "Never let the file pass this size; it keeps the newest events",
                store(max_size, parse_max_size));
  options.value("--when-full", "overwrite|stop",
                "At --max-size, overwrite the oldest events (default) or stop",
                store(when_full, parse_when_full));
  options.value("--min-free", "SIZE",
                "Stop when the disk has only this much free (default: 5%, at most 256M)",
                store(min_free, parse_size));
  options.value("--output-dir", "DIR",
                "Write a new ring file here; remove old ones to stay within --max-total",
                [this](std::string_view text) {
                  if (text.empty()) throw UsageError("it needs a folder's name");
                  folder = text;
                });
  options.value("--max-total", "SIZE", "The size limit for --output-dir (default: 8 times --max-size, or 1G)",
                store(max_total, parse_size));
  options.flag("--relayed", "For kreel record --ssh: write to standard output until standard input ends",
               is_relayed);
}

std::unique_ptr<Output> open_output(const OutputOptions& options) {
  check(options);
  std::optional<uint64_t> max_size = options.max_size;
  const bool wraps = options.when_full != WhenFull::stop;
  std::unique_ptr<TraceFile> file;
  if (!options.folder.empty()) {
    auto in_folder = std::make_unique<FolderFile>(OutputFolder(options.folder, max_size, options.max_total));
    max_size = in_folder->max_size();
    file = std::move(in_folder);
  } else if (options.is_relayed) {
    file = open_trace_file("-", false);
  } else {
    file = open_trace_file(options.path, max_size && wraps);
  }
  if (!max_size || !wraps) return make_append_output(std::move(file), max_size, options.min_free);
  return std::make_unique<FileOutput>(std::move(file), max_size,
                                      options.is_relayed ? Wrapping::elsewhere : Wrapping::here);
}

}  // namespace kreel::recorder
