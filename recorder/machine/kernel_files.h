// Reading the small text files and folders of /proc and /sys.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format/base/file.h"
#include "format/system/kernel/kernel_text.h"

namespace kreel::recorder {

// The file's text, trimmed.
std::optional<std::string> read_value(const std::string& path);
// Where a symbolic link points. Empty if it cannot be read.
std::string read_link(const std::string& path);
// Takes a name such as "kernel.watchdog_thresh".
std::optional<std::string> read_sysctl(std::string_view name);
// Reads in pieces, so the file may be large. False if it cannot be opened; errno says why.
bool for_each_line(const std::string& path, const std::function<void(std::string_view)>& visit);
// Stops reading once `visit` returns false. The kernel does not produce the rest of a file of /proc then.
void read_lines_while(const std::string& path, const std::function<bool(std::string_view)>& visit);
// As for_each_line, for the rest of an open file.
void for_each_line(const UniqueFd& file, const std::function<void(std::string_view)>& visit);
// The names in a folder, unsorted and without hidden ones. Empty if it cannot be read.
std::vector<std::string> list_folder(const std::string& path);
// The same for only the folders in it.
std::vector<std::string> list_subfolders(const std::string& path);
// Where a file system of this type is mounted, with this option if one is given.
std::vector<std::string> find_mounts(std::string_view type, std::string_view option = "");

}  // namespace kreel::recorder
