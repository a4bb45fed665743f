#include "support/paths.h"

#include <fcntl.h>

#include <cstdlib>
#include <filesystem>

#include "format/base/error.h"
#include "format/base/file.h"

namespace kreel::test {

std::string source_path(std::string_view relative) { return KREEL_SOURCE_DIR "/" + std::string(relative); }

std::string build_path(std::string_view relative) { return KREEL_BUILD_DIR "/" + std::string(relative); }

std::string program_path(std::string_view name) {
  const char* chosen = std::getenv("KREEL_PROGRAMS");
  return (chosen != nullptr ? chosen : build_path("bin")) + "/" + std::string(name);
}

std::string workload_path(std::string_view name) { return build_path("tests/bin/") + std::string(name); }

std::optional<std::string> sample_path(std::string_view relative) {
  const char* chosen = std::getenv("KREEL_SAMPLES");
  const std::string path =
      (chosen != nullptr ? chosen : source_path("../shared/samples")) + "/" + std::string(relative);
  return std::filesystem::exists(path) ? std::optional(path) : std::nullopt;
}

TempDir::TempDir() : path_(std::filesystem::temp_directory_path() / "kreel-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw SystemError("cannot make a temporary folder");
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::string& path) {
  auto content = try_read_file(path);
  if (!content) throw SystemError("cannot read " + path);
  return *content;
}

void write_file(const std::string& path, std::string_view content) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC, 0644).get(), as_byte_span(content), path);
}

}  // namespace kreel::test
