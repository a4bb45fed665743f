// Where tests find things, and a place to write.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace kreel::test {

std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);
// "kreel" or "kreel-record", from the folder $KREEL_PROGRAMS if that is set.
std::string program_path(std::string_view name);
// A program built from tests/workloads/.
std::string workload_path(std::string_view name);
// Other people's sample files, which are not part of the project: under $KREEL_SAMPLES, or in a folder
// shared/samples beside the checkout. Nothing if absent; the test should then skip.
std::optional<std::string> sample_path(std::string_view relative);

// A new folder, removed with all in it.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view content);

}  // namespace kreel::test
