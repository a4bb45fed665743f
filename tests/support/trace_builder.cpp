#include "support/trace_builder.h"

#include <fcntl.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/strings.h"

namespace kreel::test {
namespace {

constexpr uint64_t kKernelStart = 0xffffffff81000000;
constexpr uint64_t kFunctionSize = 0x100;

Field parse_field(std::string_view text) {
  const auto parts = split(text, ':');
  const std::string_view kind = parts.size() > 1 ? parts[1] : "u64";
  Field field{.name = std::string(parts[0]), .c_type = std::string(kind)};
  if (kind == "string" || kind == "bytes") {
    field.kind = kind == "string" ? FieldKind::string : FieldKind::bytes;
    field.element_size = 1;
  } else if (kind == "symbol") {
    field.pointee = Pointee::symbol;
  } else if (const auto count = to_integer<uint32_t>(kind)) {
    field.kind = FieldKind::integers;
    field.slot_count = *count;
  } else {
    field.is_signed = kind[0] == 's';
    field.element_size = static_cast<uint8_t>(to_integer<uint32_t>(kind.substr(1)).value() / 8);
  }
  return field;
}

}  // namespace

TraceBuilder::TraceBuilder()
    : info{.writer = "test",
           .host = "built",
           .kernel_release = "6.1.0",
           .architecture = "x86_64",
           .start = kStart,
           .cpus = {Cpu{0}, Cpu{1}}},
      path_(folder_ / "built.kreel"),
      file_(open_file(path_, O_WRONLY | O_CREAT)),
      sink_(file_.get(), path_),
      kernel_{
          kKernelStart, ~uint64_t{0}, 0,
          std::make_shared<const Module>(Module{make_module_key("kernel"), ModuleKind::kernel, "kernel"})} {
  options.symbols = this;
}

TraceBuilder::~TraceBuilder() = default;

EventType& TraceBuilder::declare(const std::string& name, std::string_view fields, EventSource source) {
  EventType type{.name = name, .source = source, .selector = name};
  for (const std::string_view field : split(fields, ' ')) type.add_field(parse_field(field));
  return declare(std::move(type));
}

EventType& TraceBuilder::declare(EventType type) {
  if (writer_) throw Error("declare every type before the first event");
  return info.types[raw(info.add_type(std::move(type)))];
}

TraceBuilder& TraceBuilder::at(Duration since_start) {
  time_ = kStart + since_start;
  return *this;
}

TraceBuilder& TraceBuilder::cpu(uint32_t number) {
  cpu_ = Cpu{number};
  return *this;
}

TraceBuilder& TraceBuilder::task(int32_t tid, std::string_view comm, int32_t pid, Duration birth) {
  task_ = {Pid{pid < 0 ? tid : pid}, Tid{tid}, birth == Duration::min() ? Time{} : kStart + birth,
           Comm(comm)};
  return *this;
}

TraceBuilder& TraceBuilder::stack(const std::vector<std::string>& functions) {
  stack_.clear();
  for (const std::string& function : functions) stack_.push_back(address_of(function));
  return *this;
}

TraceBuilder& TraceBuilder::add(std::string_view name,
                                const std::vector<std::pair<std::string, Value>>& fields) {
  const auto types = writer().info().types_named(name);
  if (types.empty()) throw Error("no type is declared as " + std::string(name));
  const EventType& type = *types.front();
  std::vector<uint64_t> values(type.slot_count);
  std::vector<std::string_view> strings{""};
  for (const auto& [field_name, given] : fields) {
    const auto* text = std::get_if<std::string>(&given.value);
    const Field* field = type.find_field(field_name);
    if (field == nullptr || field->holds_text() != (text != nullptr))
      throw Error("no such field: " + field_name);
    values[field->slot] = text != nullptr ? strings.size() : std::get<uint64_t>(given.value);
    if (text != nullptr) strings.emplace_back(*text);
  }
  const StackRef stack = writer().intern(CallChain{.kernel = stack_});
  writer().add(
      {time_, type.is_sample() ? cpu_ : Cpu::none, type.id, &task_, stack, {values.data(), strings.data()}});
  stack_.clear();
  return *this;
}

TraceBuilder& TraceBuilder::gap(Duration begin, Duration end, uint64_t lost, GapReason reason, Cpu on) {
  writer().add_gap({kStart + begin, kStart + end, on, reason, lost});
  return *this;
}

uint64_t TraceBuilder::address_of(const std::string& function) {
  auto found = std::ranges::find(symbols_, function, &Symbol::name);
  if (found == symbols_.end())
    found = symbols_.insert(found, {symbols_.size() * kFunctionSize, kFunctionSize, function});
  return kKernelStart + found->start + 0x10;
}

TraceWriter& TraceBuilder::writer() {
  if (!writer_) writer_ = std::make_unique<TraceWriter>(sink_, info, options);
  return *writer_;
}

const std::string& TraceBuilder::finish(Duration end) {
  writer().finish(kStart + end);
  return path_;
}

const Mapping* TraceBuilder::kernel_mapping(uint64_t address) {
  return kernel_.contains(address) ? &kernel_ : nullptr;
}

const Symbol* TraceBuilder::symbol(const Module& module, uint64_t offset) {
  const bool known = module.key == kernel_.module->key && offset / kFunctionSize < symbols_.size();
  return known ? &symbols_[offset / kFunctionSize] : nullptr;
}

}  // namespace kreel::test
