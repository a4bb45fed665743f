// A tracefs `format` file, and the raw records that it describes.
#pragma once

#include <string_view>
#include <vector>

#include "format/base/bytes.h"
#include "format/model/event_type.h"
#include "format/system/events/c_types.h"

namespace kreel {

enum class FieldStorage : uint8_t {
  fixed,
  data_loc,  // 32 bits: the length, and an offset from the record's start
  rel_loc,   // likewise, with the offset from the end of those 32 bits
  tail,      // a flexible array: the rest of the record
};

// Where a field lies in the kernel's raw record.
struct FieldPlace {
  uint32_t offset = 0;
  uint32_t size = 0;
  FieldStorage storage = FieldStorage::fixed;
};

struct EventFormat {
  uint32_t kernel_id = 0;
  // Name ("system:event"), fields and print format. `common_type` is not a field: it is always kernel_id.
  EventType type;
  std::vector<FieldPlace> places;  // one for each field of `type`
};

// The text is not trusted. Throws an Error that says what is wrong with it.
EventFormat parse_event_format(std::string_view system, std::string_view text);

// Turns raw records into slots. Built once for a format; decoding allocates nothing.
class RecordDecoder {
 public:
  explicit RecordDecoder(const EventFormat& format);

  // Fills the format's slots in `values`, and `strings` with views into `raw`. Both need room for the type's
  // slot_count. If the record is too short, the missing fields read as 0 or as empty.
  void decode(ByteSpan raw, uint64_t* values, std::string_view* strings) const;

 private:
  struct IntegerStep {
    uint32_t end;  // the offset just past the integer
    uint32_t slot;
    IntegerType type;
  };
  // The fast path loads 8 bytes for each integer. WordStep is for 64-bit ones, and PartStep for smaller ones.
  struct WordStep {
    uint32_t offset;
    uint32_t slot;
  };
  struct PartStep {
    uint32_t offset;
    uint32_t slot;
    uint8_t bits_above;
    uint8_t spare_bits;
    uint64_t mask;  // removes the sign extension from an unsigned integer
  };
  struct ArrayStep {
    FieldPlace place;
    uint32_t slot;
    bool is_string;
  };
  std::vector<IntegerStep> integers_;
  std::vector<WordStep> words_;
  std::vector<PartStep> parts_;
  std::vector<ArrayStep> arrays_;
  uint32_t integers_end_ = 8;  // a record this long needs no check of each integer's bounds
};

}  // namespace kreel
