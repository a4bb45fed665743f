// The only way that kreel opens an ELF file. Any process can map any file, and a trace can name any file, so
// the sizes that a file states are not trusted.
#pragma once

#include <gelf.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "format/base/bytes.h"

namespace kreel {

// The headers of a file. Its contents stay on the disk.
class CheckedElf {
 public:
  static constexpr size_t kFewSections = 4096;
  static constexpr size_t kMostSegments = 256;

  struct Section {
    std::string name;  // its first 63 bytes
    GElf_Shdr header;
  };

  enum class Parts : uint8_t {
    segments,  // skip the section headers: they are at the file's end, which is seldom in the page cache
    small,     // also read sections, if there are at most kFewSections (a few MB of memory)
    all,       // also read sections, up to 65,535 (about 30 MB of memory)
  };

  // Returns nothing unless the file is little-endian ELF within those limits. `file` must outlive the result.
  static std::optional<CheckedElf> open(int file, Parts parts);

  const GElf_Ehdr& header() const { return header_; }
  bool is_64_bit() const { return header_.e_ident[EI_CLASS] == ELFCLASS64; }
  const std::vector<GElf_Phdr>& segments() const { return segments_; }
  // Indexed by section number.
  const std::vector<Section>& sections() const { return sections_; }
  // Raw bytes; empty if it has none.
  std::string build_id() const;

  // Up to `most` bytes of a section, as they are stored.
  Bytes read(const Section& section, size_t most) const;
  // The bytes of memory that a section takes once it is read and decompressed.
  uint64_t loaded_size(const Section& section) const;

 private:
  explicit CheckedElf(int file) : file_(file) {}
  Bytes read(uint64_t offset, uint64_t size) const;

  int file_;
  GElf_Ehdr header_{};
  std::vector<GElf_Phdr> segments_;
  std::vector<Section> sections_;
};

// The GNU build id among a run of ELF notes, or "".
std::string find_build_id(ByteSpan notes);

}  // namespace kreel
