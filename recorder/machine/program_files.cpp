#include "recorder/machine/program_files.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "format/base/error.h"
#include "format/base/strings.h"
#include "recorder/machine/elf_file.h"
#include "recorder/machine/host.h"
#include "recorder/machine/mapped_files.h"

namespace kreel::recorder {
namespace {

constexpr size_t kMostProgramFiles = 1024, kMostArguments = 16;

// The first file of this name in the folders, which are separated by colons. Empty if there is none.
std::string find_in_folders(std::string_view name, std::string_view folders, int mode) {
  if (name.find('/') != std::string_view::npos)
    return access(std::string(name).c_str(), mode) == 0 ? std::string(name) : "";
  for (const std::string_view folder : split(folders, ':')) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (!folder.empty() && access(path.c_str(), mode) == 0) return path;
  }
  return "";
}

std::string real_path(const std::string& path) {
  const std::unique_ptr<char, decltype(&free)> real(realpath(path.c_str(), nullptr), free);
  return real != nullptr ? real.get() : path;
}

}  // namespace

bool ProgramFiles::add_if_new(const std::string& path) {
  struct stat status{};
  if (paths_.size() == kMostProgramFiles || stat(path.c_str(), &status) != 0 ||
      !known_.emplace(status.st_dev, status.st_ino).second)
    return false;
  try {
    const ElfFile file(path);
  } catch (const Error&) {
    return false;
  }
  paths_.push_back(path);
  return true;
}

void ProgramFiles::add_file(const std::string& path) { add_if_new(path); }

// These paths lead to the mapped files even in a container, or after an upgrade has replaced them.
void ProgramFiles::add_process(Pid pid) {
  for (const MappedFile& file : read_mappings(pid)) {
    if (file.inode != 0) add_if_new(path_of_mapping(process_folder(pid), file.start, file.end));
  }
}

void ProgramFiles::add_library(std::string_view name, const std::string& first_folders) {
  const std::string folders = fmt::format(
      "{0}:{1}:/usr/local/lib:/lib/{2}-linux-gnu:/usr/lib/{2}-linux-gnu:/lib64:/usr/lib64:/lib:/usr/lib",
      library_path_, first_folders, architecture());
  add_with_libraries(find_in_folders(name, folders, R_OK));
}

void ProgramFiles::add_with_libraries(const std::string& path) {
  const std::string real = real_path(path);
  if (!add_if_new(real)) return;
  ElfFile::Needs needs = ElfFile(real).needs();
  for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
    std::vector<std::string> folders;
    for (const std::string_view folder : split(needs.folders, ':'))
      folders.push_back(folder.starts_with(origin)
                            ? real.substr(0, real.rfind('/')).append(folder.substr(origin.size()))
                            : std::string(folder));
    needs.folders = join(folders, ":");
  }
  add_with_libraries(needs.interpreter);
  for (const std::string& library : needs.libraries) add_library(library, needs.folders);
}

void ProgramFiles::add_command(std::span<const std::string> arguments) {
  arguments = arguments.first(std::min(arguments.size(), kMostArguments));
  const auto variable = [&](const std::string& name) {
    const char* inherited =
        std::getenv(name.c_str());  // NOLINT(concurrency-mt-unsafe): nothing changes the environment
    std::string value = inherited != nullptr ? inherited : "";
    for (const std::string& argument : arguments) {
      if (argument.starts_with(name + "=")) value = argument.substr(name.size() + 1);
    }
    return value;
  };
  library_path_ = variable("LD_LIBRARY_PATH");
  std::string preloaded = variable("LD_PRELOAD");
  std::ranges::replace(preloaded, ' ', ':');
  for (const std::string_view library : split(preloaded, ':')) add_library(library, "");
  for (const std::string& argument : arguments)
    add_with_libraries(find_in_folders(argument, variable("PATH"), X_OK));
}

void ProgramFiles::add_system_libc() {
  add_library("libc.so.6", "");
  if (paths_.empty()) add_library("ld-musl-" + architecture() + ".so.1", "");
}

}  // namespace kreel::recorder
