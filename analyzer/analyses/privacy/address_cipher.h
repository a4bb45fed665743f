// Hides addresses by shuffling pages. Equal addresses stay equal and others differ, and an address keeps its
// place in its page and its half of the address space. Nothing else is left: no base that KASLR or ASLR
// chose, and no distance between two pages.
#pragma once

#include <span>
#include <vector>

#include "analyzer/analyses/privacy/secret.h"

namespace kreel::analyzer {

class AddressCipher {
 public:
  static constexpr uint64_t kPageSize = 4096;

  // `architecture` is as uname gives it.
  AddressCipher(const Secret& secret, std::string_view architecture);

  uint8_t pointer_size() const { return is_narrow_ ? 4 : 8; }

  // Null, ZERO_SIZE_PTR, error numbers and addresses too low to have been randomised stay as they are.
  uint64_t hide(uint64_t address) { return shuffle(address, false); }
  // For a number that is not known to be an address, and that could be a user address by chance.
  uint64_t hide_if_kernel(uint64_t value) { return shuffle(value, true); }
  // For one as wide as a pointer. On a 32-bit machine most numbers look like a user address.
  uint64_t hide_if_address(uint64_t value) { return is_narrow_ ? hide_if_kernel(value) : hide(value); }
  // The same, but for the lowest 4 GiB, where only 32-bit and fixed-address programs have their memory.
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
