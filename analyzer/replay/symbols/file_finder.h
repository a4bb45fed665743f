// Looks for files by build id. A path is only ever a hint: what is found there must have the build id.
#pragma once

#include <map>
#include <set>

#include "analyzer/replay/symbols/debuginfod_client.h"
#include "analyzer/replay/symbols/elf_image.h"
#include "analyzer/replay/symbols/symbolizer.h"

namespace kreel::analyzer {

class FileFinder {
 public:
  explicit FileFinder(SymbolOptions options) : options_(std::move(options)) {}

  // False with --no-debug-files, or if the build id is missing or implausible.
  bool can_find(const std::string& build_id) const;

  using Test = bool (ElfImage::*)() const;
  // The first local file that passes `test`, or null. `path` is its path on the recorded machine.
  std::unique_ptr<ElfImage> find(const std::string& build_id, const std::string& path, Test test);
  // From a debuginfod server, or null.
  std::unique_ptr<ElfImage> fetch_debug_file(const std::string& build_id);
  std::unique_ptr<ElfImage> fetch_code(const std::string& build_id);
  // A warning for each file that had the right build id but was too large to read.
  const std::set<std::string>& refusals() const { return refusals_; }

 private:
  std::unique_ptr<ElfImage> open_if_same(UniqueFd file, const std::string& build_id, const std::string& name);
  std::vector<std::string> usual_places(const std::string& build_id, const std::string& path) const;
  void list_folders();
  DebuginfodClient& servers();

  SymbolOptions options_;
  std::set<std::string> refusals_;
  bool has_listed_ = false;
  std::multimap<std::string, std::string> listed_;  // the files in the folders, by build id
  std::optional<DebuginfodClient> servers_;
};

}  // namespace kreel::analyzer
