// An output file that is created atomically, and never overwrites the input.
#pragma once

#include <string>

#include "format/base/file.h"

namespace kreel::analyzer {

// Throws UsageError if writing to `path` would replace `input`, or a file of a perf.data folder. "-" means
// standard output as `path`, and standard input as `input`.
void refuse_to_replace(const std::string& path, const std::string& input,
                       std::string_view what = "the trace");

class OutputFile {
 public:
  // Standard output ("-"), /dev/fd/N, devices and pipes are written in place. `input` is the path being read,
  // or "-". A file is private to the user, as traces are, unless `mode` says otherwise. It never gets wider
  // permissions than the file that it replaces.
  OutputFile(const std::string& path, const std::string& input, mode_t mode = 0600);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  // Without commit(), leaves whatever was at the path before.
  ~OutputFile();

  int fd() const { return fd_.get(); }
  const std::string& name() const { return name_; }
  void write(std::string_view text) const { write_all(fd(), as_byte_span(text), name_); }
  // Throws UsageError if the process has the path open for reading.
  void commit();

 private:
  std::string name_;
  std::string target_;     // with links followed; empty when writing in place
  std::string temporary_;  // empty while the file has no name
  UniqueFd fd_;
};

}  // namespace kreel::analyzer
