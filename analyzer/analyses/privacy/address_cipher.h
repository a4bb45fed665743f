// Hides addresses by permuting their page numbers. Equal addresses stay equal, and different ones stay
// different. An address keeps its offset in the page and its half of the address space. Nothing else
// survives: neither the base that KASLR or ASLR chose, nor the distance between two pages.
#pragma once

#include <span>
#include <vector>

#include "analyzer/analyses/privacy/secret.h"

namespace kreel::analyzer {

class AddressCipher {
 public:
  static constexpr uint64_t kPageSize = 4096;

  // `architecture` is as uname prints it.
  AddressCipher(const Secret& secret, std::string_view architecture);

  uint8_t pointer_size() const { return is_narrow_ ? 4 : 8; }

  // Null, ZERO_SIZE_PTR, error numbers and addresses too low to have been randomised stay as they are.
  uint64_t hide(uint64_t address) { return shuffle(address, false); }
  // Hides only kernel addresses. Use it for a number that could look like a user address by chance.
  uint64_t hide_if_kernel(uint64_t value) { return shuffle(value, true); }
  // For a pointer-sized number. On a 32-bit machine most numbers look like user addresses, so those are kept.
  uint64_t hide_if_address(uint64_t value) { return is_narrow_ ? hide_if_kernel(value) : hide(value); }
  // Like hide_if_address(), but keeps the lowest 4 GiB, which only 32-bit and fixed-address programs use.
  uint64_t hide_if_large(uint64_t value) {
    return !is_narrow_ && value <= UINT32_MAX ? value : hide_if_address(value);
  }

 private:
  struct Zone {
    uint64_t first_page = 0;
    uint64_t end_page = 0;
    bool is_kernel = false;  // only the kernel's addresses look like this
  };
  struct Shuffled {
    uint64_t page = 0;
    uint64_t hidden = 0;
  };

  uint64_t shuffle(uint64_t address, bool only_kernel);

  const Secret& secret_;
  bool is_narrow_;
  std::span<const Zone> zones_;
  std::vector<Shuffled> recent_;
};

}  // namespace kreel::analyzer
