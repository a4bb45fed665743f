#include "analyzer/analyses/privacy/address_cipher.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kRecentPages = 1 << 14;

bool has_32_bit_pointers(std::string_view architecture) {
  return !architecture.empty() && architecture.find("64") == std::string_view::npos &&
         architecture != "s390x";
}

}  // namespace

AddressCipher::AddressCipher(const Secret& secret, std::string_view architecture)
    : secret_(secret), is_narrow_(has_32_bit_pointers(architecture)), recent_(kRecentPages) {
  // Zones are ranges of page numbers. They leave out small counts, and small negative 32- and 64-bit numbers.
  static constexpr Zone kWide[] = {
      {0x0000000000400, 0x00000000fffff, false}, {0x0000001000000, 0x0000800000000, false},
      {0x0000800000000, 0x8000000000000, false}, {0x8000000000000, 0xf000000000000, false},
      {0xf000000000000, 0xffff800000000, true},  {0xffff800000000, 0xffffffffff000, true}};
  static constexpr Zone kNarrow[] = {{0x00001, 0xbf000, false}, {0xbf000, 0xfffff, true}};
  zones_ = is_narrow_ ? std::span<const Zone>(kNarrow) : kWide;
}

uint64_t AddressCipher::shuffle(uint64_t address, bool only_kernel) {
  const uint64_t page = address / kPageSize;
  for (const Zone& zone : zones_) {
    if (page < zone.first_page) break;
    if (page >= zone.end_page) continue;
    if (only_kernel && !zone.is_kernel) break;
    Shuffled& recent = recent_[(page ^ page / kRecentPages) % kRecentPages];
    if (recent.page != page)
      recent = {page,
                zone.first_page + secret_.permute(page - zone.first_page, zone.end_page - zone.first_page)};
    return recent.hidden * kPageSize + address % kPageSize;
  }
  return address;
}

}  // namespace kreel::analyzer
