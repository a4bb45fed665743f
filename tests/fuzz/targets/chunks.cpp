// An unpacked trace, and so all that lies behind the checksums: tables, dictionaries and column codings.
#include "harness/dice.h"
#include "harness/memory_trace.h"
#include "harness/target.h"
#include "harness/unpacked.h"

namespace kreel::fuzz {
namespace {

ReadOptions some_part(const TraceInfo& info, Dice& dice) {
  ReadOptions part;
  for (const EventType& type : info.types) {
    part.types.push_back(!dice.one_in(3));
    std::vector<bool>& slots = part.slots.emplace_back();
    for (const Field& field : type.fields) slots.insert(slots.end(), field.slot_count, dice.one_in(2));
  }
  return part;
}

void read(ByteSpan input) {
  const TraceReader trace = open_as_file(pack(input));
  if (!is_quick_to_replay(trace)) return;
  Dice dice(input);
  const ReadOptions part = some_part(trace.info(), dice);
  const Reading of_all = read_through(trace, {}, part), of_part = read_through(trace, part, part);
  // Damage in a column that is not decoded goes unseen, and then costs nothing.
  if (of_all.is_damaged) return;
  expect(!of_part.is_damaged && of_part.events == of_all.events, "a part has the events that the whole has");
  if (of_all.is_in_order) expect(of_part.digest == of_all.digest, "a part has the values that the whole has");
}

}  // namespace
}  // namespace kreel::fuzz

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  kreel::fuzz::attempt([&] { kreel::fuzz::read({data, size}); });
  return 0;
}
