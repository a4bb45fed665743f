#include "analyzer/query/lua/event_bridge.h"

#include <fmt/core.h>

#include "format/base/printable.h"
#include "format/base/strings.h"
#include "format/system/process/stack_copy.h"

namespace kreel::analyzer {
namespace {

// runtime/event.lua chooses a field's reader by these names.
std::string_view form_of(const Field& field) {
  if (field.kind == FieldKind::integer) return "integer";
  if (field.kind == FieldKind::integers) return "integers";
  const bool is_text = field.kind == FieldKind::string || field.c_type.starts_with("char[") ||
                       field.c_type.ends_with("_loc char[]");
  return is_text ? "text" : "bytes";
}

}  // namespace

EventBridge::EventBridge(LuaState& lua) : lua_(lua) {
  lua.expose("current_event", &current_);
  lua.define("name_address", [this](lua_State* state) {
    const uint64_t address = to_integer<uint64_t>(text_at(state, 1), 16).value_or(0);
    return push_values(state, callchains_->name_address(*event_, address));
  });
}

void EventBridge::start(const TraceInfo& info, Callchains& callchains) {
  deliver_ = lua_.find_hook("deliver");
  callchains_ = &callchains;
  layouts_.resize(info.types.size());
}

void EventBridge::describe(const EventType& type) {
  Layout& layout = layouts_[raw(type.id)];
  if (std::exchange(layout.is_described, true)) return;
  layout.ip = type.find_integer(sample_field::kIp);
  layout.period = type.find_integer(sample_field::kPeriod);
  layout.addr = type.find_integer(sample_field::kAddress);
  layout.fixed_period = to_integer<uint64_t>(type.attributes.get("period").value_or("")).value_or(1);
  texts_.resize(std::max<size_t>(texts_.size(), type.slot_count));
  current_.texts = texts_.data();

  lua_.call("describe_type", raw(type.id), type.name);
  for (const Field& field : type.fields) {
    if (is_stack_copy(field)) continue;
    if (field.holds_text()) layout.texts.push_back(&field);
    lua_.call("describe_field", raw(type.id), field.name, form_of(field), field.slot, field.slot_count,
              field.element_size, field.is_signed);
  }
}

void EventBridge::deliver(const Event& event, size_t subscription, ChainParts chain) {
  const Layout& layout = layouts_[raw(event.type->id)];
  const auto read = [&](const Field* field, uint64_t otherwise) {
    return field != nullptr ? event.record.integer(*field) : otherwise;
  };
  const std::string_view comm = event.task->comm.view();
  current_.serial = ++serial_;
  current_.time = static_cast<uint64_t>(to_ns(event.time));
  current_.ip = read(layout.ip, event.stack != nullptr ? event.stack->location->address : 0);
  current_.period = read(layout.period, layout.fixed_period);
  current_.addr = read(layout.addr, 0);
  current_.cpu = static_cast<int32_t>(raw(event.cpu));
  current_.pid = raw(event.task->pid);
  current_.tid = raw(event.task->tid);
  current_.type = static_cast<int32_t>(raw(event.type->id));
  current_.values = event.record.values;
  current_.comm = {comm.data(), comm.size()};
  for (const Field* field : layout.texts) {
    const std::string_view text = event.record.text(*field);
    texts_[field->slot] = {text.data(), text.size()};
  }
  event_ = &event;
  chain_ = chain;

  // Expire the event even if the callback throws, because a Lua finalizer may still read it.
  const std::unique_ptr<double, decltype([](double* serial) { *serial = 0; })> expire(&current_.serial);
  lua_.call(deliver_, subscription);
}

const std::string& EventBridge::render_line() {
  std::optional<PrintFormat>& format = layouts_[raw(event_->type->id)].format;
  if (!format) format.emplace(*event_->type);
  scratch_.clear();
  fmt::format_to(std::back_inserter(scratch_), "{} [{}] {}: ", current_.pid, current_.cpu, current_.time);
  append_printable(scratch_, event_->type->name);
  scratch_ += ": ";
  format->append(scratch_, *event_);
  return scratch_ += '\n';
}

bool EventBridge::render(EventBridge* bridge, Rendering rendering) noexcept {
  const auto give = [bridge](const std::string& text) {
    bridge->current_.rendered = {text.data(), text.size()};
  };
  try {
    const bool is_chain = rendering == Rendering::callchain;
    bridge->read_unrequested_chain_ |= is_chain && !bridge->chain_.any();
    give(is_chain ? bridge->callchains_->text(bridge->event_->stack, bridge->chain_) : bridge->render_line());
    return true;
  } catch (const std::exception& error) {
    give(bridge->scratch_ = error.what());
    return false;
  }
}

}  // namespace kreel::analyzer
