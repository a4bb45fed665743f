#include "support/event_formats.h"

#include <fmt/core.h>
#include <glob.h>
#include <sys/mount.h>
#include <unistd.h>

#include "format/base/file.h"
#include "support/paths.h"

namespace kreel::test {

std::string format_text(const std::vector<DeclaredField>& fields, std::string_view print_format) {
  std::vector<DeclaredField> all = {{"unsigned short common_type", 2},
                                    {"unsigned char common_flags", 1},
                                    {"unsigned char common_preempt_count", 1},
                                    {"int common_pid", 4, true}};
  all.insert(all.end(), fields.begin(), fields.end());
  std::string text = "name: sample\nID: 7\nformat:\n";
  uint32_t offset = 0;
  for (const DeclaredField& field : all) {
    text += fmt::format("\tfield:{};\toffset:{};\tsize:{};\tsigned:{:d};\n", field.declaration, offset,
                        field.size, field.is_signed);
    offset += field.size;
    if (field.declaration == "int common_pid") text += "\n";
  }
  return fmt::format("{}\nprint fmt: {}\n", text, print_format);
}

EventFormat make_format(const std::vector<DeclaredField>& fields, std::string_view print_format) {
  return parse_event_format("test", format_text(fields, print_format));
}

std::vector<EventFormat> read_formats(const std::string& folder, std::string_view pattern) {
  glob_t found{};
  glob(fmt::format("{}/{}", folder, pattern).c_str(), 0, nullptr, &found);
  const std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::vector<EventFormat> formats;
  for (const std::string& path : paths) {
    const std::string relative = path.substr(folder.size() + 1);
    // The format of another program's probe can vanish at any time.
    if (const auto text = try_read_file(path))
      formats.push_back(parse_event_format(relative.substr(0, relative.find('/')), *text));
  }
  return formats;
}

std::vector<EventFormat> kernel_formats(std::string_view events) {
  // Nothing has mounted tracefs yet if no test has recorded since the boot.
  if (access("/sys/kernel/tracing/events", F_OK) != 0)
    mount("tracefs", "/sys/kernel/tracing", "tracefs", MS_NOSUID | MS_NODEV | MS_NOEXEC, nullptr);
  return read_formats("/sys/kernel/tracing/events", fmt::format("{}/format", events));
}

}  // namespace kreel::test
