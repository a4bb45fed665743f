#include "analyzer/replay/symbols/file_finder.h"

#include <fts.h>

#include "format/base/error.h"
#include "format/base/printable.h"
#include "format/base/regular_file.h"
#include "format/model/elf_names.h"

namespace kreel::analyzer {

std::unique_ptr<ElfImage> FileFinder::open_if_same(UniqueFd file, const std::string& build_id,
                                                   const std::string& name) try {
  return file && read_build_id(file.get()) == build_id ? ElfImage::open(std::move(file)) : nullptr;
} catch (const Error& error) {
  constexpr size_t kMostRefusals = 10;
  if (refusals_.size() < kMostRefusals) refusals_.insert(printable(name) + " was not read: " + error.what());
  return nullptr;
}

bool FileFinder::can_find(const std::string& build_id) const {
  constexpr size_t kShortest = 8, kLongest = 64;
  return !options_.trace_only && build_id.size() >= kShortest && build_id.size() <= kLongest;
}

std::vector<std::string> FileFinder::usual_places(const std::string& build_id,
                                                  const std::string& path) const {
  const std::string name = debug_file_name(build_id);
  std::vector<std::string> places, roots{""};
  for (const std::string& folder : options_.folders) places.push_back(folder + "/" + name);
  if (!options_.sysroot.empty()) roots.insert(roots.begin(), options_.sysroot);
  for (const std::string& root : roots) {
    const std::string debug = root + std::string(kSystemDebugFolder);
    places.push_back(debug + name);
    if (path.starts_with('/'))
      places.insert(places.end(), {root + path, root + path + ".debug", debug + path + ".debug"});
  }
  return places;
}

void FileFinder::list_folders() {
  if (std::exchange(has_listed_, true) || options_.folders.empty()) return;
  std::vector<char*> roots;
  for (std::string& folder : options_.folders) roots.push_back(folder.data());
  roots.push_back(nullptr);
  const std::unique_ptr<FTS, int (*)(FTS*)> walk(
      fts_open(roots.data(), FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, nullptr), fts_close);
  while (const FTSENT* entry = walk ? fts_read(walk.get()) : nullptr) {
    const UniqueFd file = open_regular_file(entry->fts_path);
    if (std::string id = file ? read_build_id(file.get()) : ""; !id.empty())
      listed_.emplace(std::move(id), entry->fts_path);
  }
}

std::unique_ptr<ElfImage> FileFinder::find(const std::string& build_id, const std::string& path, Test test) {
  const auto passing = [&](const std::string& place) {
    auto image = open_if_same(open_regular_file(place), build_id, place);
    return image && ((*image).*test)() ? std::move(image) : nullptr;
  };
  for (const std::string& place : usual_places(build_id, path)) {
    if (auto image = passing(place)) return image;
  }
  list_folders();
  for (auto [entry, end] = listed_.equal_range(build_id); entry != end; ++entry) {
    if (auto image = passing(entry->second)) return image;
  }
  return nullptr;
}

DebuginfodClient& FileFinder::servers() { return servers_ ? *servers_ : servers_.emplace(); }

std::unique_ptr<ElfImage> FileFinder::fetch_debug_file(const std::string& build_id) {
  return open_if_same(servers().debug_file(build_id), build_id,
                      "the server's debug file for " + build_id_text(build_id));
}

std::unique_ptr<ElfImage> FileFinder::fetch_code(const std::string& build_id) {
  return open_if_same(servers().executable(build_id), build_id,
                      "the server's program for " + build_id_text(build_id));
}

}  // namespace kreel::analyzer
