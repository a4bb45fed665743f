#include "format/model/elf_names.h"

#include <fmt/core.h>

#include <tuple>

namespace kreel {

void AliasChoice::offer(std::string_view name, bool is_local) {
  name = name.substr(0, name.find('@'));  // "memcpy@@GLIBC_2.14"
  const auto rank = [](std::string_view text, bool local) {
    return std::tuple(text.empty(), local, text.find_first_not_of('_'), text.size(), text);
  };
  if (rank(name, is_local) >= rank(name_, is_local_)) return;
  name_ = name;
  is_local_ = is_local;
}

std::string build_id_text(std::string_view build_id) {
  std::string text;
  for (const char byte : build_id) text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return text;
}

std::string debug_file_name(std::string_view build_id) {
  std::string text = build_id_text(build_id);
  if (!text.empty()) text.insert(2, "/");
  return ".build-id/" + text + ".debug";
}

}  // namespace kreel
