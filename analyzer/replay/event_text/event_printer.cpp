#include "analyzer/replay/event_text/event_printer.h"

#include <fmt/core.h>

#include "analyzer/render/cells.h"
#include "analyzer/render/json_writer.h"
#include "analyzer/replay/event_text/field_json.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostRenderedBytes = size_t{16} << 20;

}  // namespace

EventPrinter::EventPrinter(Replay& replay, OutputFormat format, bool with_stacks)
    : replay_(replay),
      format_(format),
      with_stacks_(with_stacks),
      formats_(replay.info().types.size()),
      line_start_(replay.time_labels(), replay.info().types.size()),
      no_stack_(render({})) {}

std::string_view EventPrinter::header() const {
  return format_ == OutputFormat::csv ? "time_ns,cpu,pid,tid,comm,event,text,stack\n" : "";
}

void EventPrinter::append(std::string& out, const Event& event) {
  switch (format_) {
    case OutputFormat::text:
      return append_text(out, event);
    case OutputFormat::json:
      return append_json(out, event);
    case OutputFormat::csv:
      return append_csv(out, event);
  }
}

void EventPrinter::append(std::string& out, const Gap& gap) {
  if (format_ == OutputFormat::text) out += "# " + describe(gap, replay_.time_labels()) + "\n";
  if (format_ == OutputFormat::json) gaps_.push_back({WarningCode::gap, describe(gap, replay_.origin())});
}

void EventPrinter::append_fields(std::string& out, const Event& event) {
  auto& format = formats_[raw(event.type->id)];
  if (!format) format.emplace(*event.type);
  format->append(out, event);
}

void EventPrinter::append_text(std::string& out, const Event& event) {
  line_start_.append(out, event);
  append_fields(out, event);
  out += '\n';
  out += stack_text(event.stack);
}

void EventPrinter::append_json(std::string& out, const Event& event) {
  JsonWriter json(out);
  json.open('{').key("time_ns").number((event.time - replay_.origin()).count()).key("cpu");
  if (event.cpu == Cpu::none) {
    json.literal("null");
  } else {
    json.number(uint64_t{raw(event.cpu)});
  }
  json.key("pid").number(int64_t{raw(event.task->pid)}).key("tid").number(int64_t{raw(event.task->tid)});
  json.key("comm").text(event.task->comm.view()).key("event").text(event.type->name);
  write_fields(json.key("fields"), event);
  scratch_.clear();
  append_fields(scratch_, event);
  json.key("text").text(scratch_).literal(stack_text(event.stack));
  json.warnings(gaps_).close('}');
  gaps_.clear();
  out += '\n';
}

void EventPrinter::append_csv(std::string& out, const Event& event) {
  fmt::format_to(std::back_inserter(out), "{},{},{},{},", (event.time - replay_.origin()).count(),
                 event.cpu == Cpu::none ? "" : std::to_string(raw(event.cpu)), raw(event.task->pid),
                 raw(event.task->tid));
  scratch_.clear();
  append_fields(scratch_, event);
  for (const std::string_view text : {event.task->comm.view(), {event.type->name}, {scratch_}}) {
    append_csv_text(out, text);
    out += ',';
  }
  out += stack_text(event.stack);
  out += '\n';
}

const std::string& EventPrinter::stack_text(const Stack* stack) {
  if (stack == nullptr || !with_stacks_) return no_stack_;
  if (const uint32_t number = rendered_numbers_.find(*stack)) return rendered_[number - 1];
  if (rendered_bytes_ > kMostRenderedBytes) {
    rendered_.clear();
    rendered_numbers_.clear();
    rendered_bytes_ = 0;
  }
  rendered_.push_back(render(replay_.name(stack)));
  rendered_bytes_ += sizeof(std::string) + rendered_.back().size();
  rendered_numbers_.put(*stack, static_cast<uint32_t>(rendered_.size()));
  return rendered_.back();
}

std::string EventPrinter::render(const CallStack& stack) const {
  std::string text;
  if (format_ == OutputFormat::csv) {
    append_csv_text(text, fold(stack));
  } else if (format_ == OutputFormat::json) {
    JsonWriter json(text);
    json.key("stack").open('[');
    for (const NamedFrame& frame : stack) json.text(frame.name);
    json.close(']').key("stack_addresses").open('[');
    for (const NamedFrame& frame : stack) json.address(frame.address);
    json.close(']');
  } else if (!stack.empty()) {
    for (const NamedFrame& frame : stack)
      text += fmt::format("\t{:>16x} {}\n", frame.address, describe(frame));
    text += '\n';
  }
  return text;
}

}  // namespace kreel::analyzer
