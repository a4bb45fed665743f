#include "analyzer/replay/event_text/line_start.h"

#include <fmt/core.h>

#include <charconv>

#include "format/base/printable.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kCommWidth = 16;
constexpr int64_t kSecond = 1'000'000'000;

std::string_view task_name(const Task& task) {
  if (!task.comm.view().empty()) return task.comm.view();
  return task.tid == Tid::idle ? "<idle>" : "<...>";
}

}  // namespace

void LineStart::append(std::string& out, const Event& event) {
  out += place_of(event);
  if (times_.clock != nullptr) [[unlikely]] {
    out += ' ' + format_time_of_day(*times_.clock, event.time);
  } else {
    append_time(out, event.time - times_.origin);
  }
  std::string& name = type_names_[raw(event.type->id)];
  if (name.empty()) name = ": " + printable(event.type->name) + ": ";
  out += name;
}

const std::string& LineStart::place_of(const Event& event) {
  const Task& task = *event.task;
  Place& place = places_[(static_cast<uint32_t>(task.tid) + 97 * raw(event.cpu)) % places_.size()];
  if (place.tid == task.tid && place.cpu == event.cpu && place.comm == task.comm && !place.text.empty())
    return place.text;
  place.tid = task.tid;
  place.cpu = event.cpu;
  place.comm = task.comm;
  const std::string_view name = task_name(task);
  place.text.assign(kCommWidth - name.size(), ' ');
  append_printable(place.text, name);
  const auto end = fmt::format_to(std::back_inserter(place.text), " {:>7} ", raw(task.tid));
  if (event.cpu == Cpu::none) {
    place.text += "[---]";
  } else {
    fmt::format_to(end, "[{:03}]", raw(event.cpu));
  }
  return place.text;
}

void LineStart::append_time(std::string& out, Duration since_origin) {
  const int64_t ns = since_origin.count();
  if (ns < 0) {
    out += fmt::format("   -{}.{:09}", -ns / kSecond, -ns % kSecond);
    return;
  }
  if (ns / kSecond != second_) {
    second_ = ns / kSecond;
    second_text_ = fmt::format(" {:>4}.000000000", second_);
  }
  // Adding one second keeps the leading zeros. The decimal point then overwrites that digit.
  char* const end = second_text_.data() + second_text_.size();
  std::to_chars(end - 10, end, static_cast<uint32_t>(kSecond + ns % kSecond));
  end[-10] = '.';
  out += second_text_;
}

}  // namespace kreel::analyzer
