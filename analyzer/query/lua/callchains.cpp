#include "analyzer/query/lua/callchains.h"

#include <fmt/core.h>

#include "format/base/printable.h"

namespace kreel::analyzer {
namespace {

constexpr size_t kMostRenderedBytes = size_t{16} << 20;
constexpr size_t kMostRememberedLines = size_t{1} << 18;
// In a pipe, symbols can arrive after their events, so unnamed frames are looked up again after this time.
constexpr Duration kNamingRetry = std::chrono::milliseconds(100);

std::string line_of(const NamedFrame& frame) {
  return frame.has_symbol ? printable(frame.name) : fmt::format("{:016x}", frame.address);
}

FrameOrigin origin_of(const NamedFrame& frame) {
  return frame.in_kernel ? FrameOrigin::kernel : FrameOrigin::user;
}

}  // namespace

const std::string& Callchains::text(const Stack* stack, ChainParts parts) {
  if (stack == nullptr || !parts.any()) return empty_;
  if (rendered_bytes_ > kMostRenderedBytes) {
    rendered_.clear();
    rendered_numbers_.clear();
    rendered_bytes_ = 0;
  }
  uint32_t number = rendered_numbers_.find(*stack);
  if (number == 0) {
    rendered_.emplace_back();
    number = static_cast<uint32_t>(rendered_.size());
    rendered_numbers_.put(*stack, number);
  }
  Rendered& rendered = rendered_[number - 1];
  if (rendered.parts != parts || replay_.observed_end() >= rendered.stale_at) {
    rendered.parts = parts;
    render(stack, rendered);
    rendered_bytes_ += sizeof(Rendered) + rendered.text.size();
  }
  return rendered.text;
}

void Callchains::render(const Stack* stack, Rendered& rendered) {
  // Only the wanted frames are named, so that the others raise no warning about missing symbols.
  std::vector<Stack> wanted;
  for (const Stack* frame = stack; frame != nullptr; frame = frame->caller) {
    const bool in_kernel = frame->location->kind == LocationKind::kernel;
    if (in_kernel ? rendered.parts.kernel : rendered.parts.user) wanted.push_back({frame->location});
  }
  for (size_t i = 1; i < wanted.size(); ++i) wanted[i - 1].caller = &wanted[i];

  rendered.text.clear();
  rendered.stale_at = kEndOfTime;
  const Stack* place = wanted.empty() ? nullptr : wanted.data();
  for (const NamedFrame& frame : replay_.name(place)) {
    const std::string line = line_of(frame);
    rendered.text.append(line) += '\n';
    if (!frame.has_symbol) {
      remember_place(line, *place->location);
      if (!replay_.trace().is_file()) rendered.stale_at = replay_.observed_end() + kNamingRetry;
    } else if (functions_.size() < kMostRememberedLines) {
      functions_.try_emplace(line, origin_of(frame));
    }
    if (!frame.is_inlined) place = place->caller;
  }
}

void Callchains::remember_place(const std::string& line, const Location& location) {
  const Mapping* mapping = location.mapping;
  if (const auto known = places_.find(line); known != places_.end()) {
    std::optional<Mapping>& earlier = known->second.mapping;
    const bool is_same = earlier && mapping != nullptr && earlier->module->key == mapping->module->key &&
                         earlier->offset_of(location.address) == mapping->offset_of(location.address);
    if (!is_same) earlier.reset();
  } else if (places_.size() < kMostRememberedLines) {
    places_[line] = {mapping != nullptr ? std::optional(*mapping) : std::nullopt,
                     {.address = location.address, .kind = location.kind}};
  }
}

NamedFrame Callchains::name(const Location& location) {
  const Stack alone{&location};
  return replay_.name(&alone).back();
}

std::string Callchains::name_address(const Event& event, uint64_t address) {
  for (const Stack* frame = event.stack; frame != nullptr; frame = frame->caller) {
    if (frame->location->address == address) return line_of(name(*frame->location));
  }
  return line_of(name({address, event.symbols->kernel_mapping(address)}));
}

FlameFrame Callchains::frame(std::string_view line) {
  if (const auto known = places_.find(line); known != places_.end()) {
    Location location = known->second.location;
    if (known->second.mapping) location.mapping = &*known->second.mapping;
    const NamedFrame named = name(location);
    return {.name = printable(named.name), .origin = origin_of(named)};
  }
  const auto function = functions_.find(line);
  return {.name = std::string(line),
          .origin = function != functions_.end() ? function->second : FrameOrigin::label};
}

}  // namespace kreel::analyzer
