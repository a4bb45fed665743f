#include "analyzer/models/disks/block_request.h"

#include <fmt/core.h>

#include <array>

namespace kreel::analyzer {
namespace {

// Parses the rwbs field, such as "WS" or "RA". An F before the operation's letter asks for a flush first.
BlockOperation parse_operation(std::string_view letters) {
  constexpr std::string_view kLetters = "RWFD";
  if (letters.size() > 1 && letters[0] == 'F' && kLetters.find(letters[1]) != std::string_view::npos)
    letters.remove_prefix(1);
  const size_t position = letters.empty() ? std::string_view::npos : kLetters.find(letters[0]);
  return position == std::string_view::npos ? BlockOperation::other : static_cast<BlockOperation>(position);
}

}  // namespace

std::string_view to_string(BlockOperation operation) {
  constexpr std::array<std::string_view, 5> kNames{"read", "write", "flush", "discard", "other"};
  return kNames[raw(operation)];
}

BlockFields::BlockFields(const EventType& type)
    : device_(type.find_integer("dev")),
      sector_(type.find_integer("sector")),
      sectors_(type.find_integer("nr_sector")),
      flags_(type.find_text("rwbs")),
      error_(type.find_integer(type.find_field("errors") != nullptr ? "errors" : "error")) {}

BlockRequest BlockFields::request(const Event& event) const {
  // A request without data is issued at sector 0, and completes at -1.
  return {static_cast<uint32_t>(event.record.integer(*device_)),
          parse_operation(flags_ != nullptr ? event.record.text(*flags_) : ""),
          sectors(event) > 0 ? event.record.integer(*sector_) : 0};
}

BlockRequest BlockFields::bio(const Event& event) const {
  BlockRequest bio = request(event);
  if (bio.operation != BlockOperation::flush) bio.sector = event.record.integer(*sector_) + sectors(event);
  return bio;
}

int64_t BlockFields::error(const Event& event) const {
  constexpr int64_t kHighestErrno = 4095, kIoError = 5;
  const int64_t error = error_ != nullptr ? event.record.signed_integer(*error_) : 0;
  // Old kernels give a driver's own status.
  return error <= 0 && error >= -kHighestErrno ? -error : kIoError;
}

std::string device_number(uint32_t device) {
  constexpr uint32_t kMinorBits = 20;
  return fmt::format("{}:{}", device >> kMinorBits, device & ((1U << kMinorBits) - 1));
}

}  // namespace kreel::analyzer
