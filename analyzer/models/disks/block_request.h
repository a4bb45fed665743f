// The block layer's events have no request id, so a request is known by its device, operation and sector.
#pragma once

#include "format/model/event.h"

namespace kreel::analyzer {

enum class BlockOperation : uint8_t { read, write, flush, discard, other };
std::string_view to_string(BlockOperation operation);

struct BlockRequest {
  uint32_t device = 0;
  BlockOperation operation = BlockOperation::other;
  uint64_t sector = 0;

  bool operator==(const BlockRequest&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const BlockRequest& request) {
    return Hash::combine(std::move(hash), request.device, request.operation, request.sector);
  }
};

// Reads a block event, whose type must have the integer fields dev, sector and nr_sector.
class BlockFields {
 public:
  explicit BlockFields(const EventType& type);

  BlockRequest request(const Event& event) const;
  // Identifies a bio by its end sector, because splitting a bio moves its start.
  BlockRequest bio(const Event& event) const;
  uint64_t sectors(const Event& event) const { return event.record.integer(*sectors_); }
  // A positive errno, or 0.
  int64_t error(const Event& event) const;

 private:
  const Field *device_, *sector_, *sectors_, *flags_, *error_;
};

// MAJOR:MINOR, such as "8:16".
std::string device_number(uint32_t device);

}  // namespace kreel::analyzer
