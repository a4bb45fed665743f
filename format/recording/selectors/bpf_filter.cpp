#include "format/recording/selectors/bpf_filter.h"

#include <fmt/core.h>

#include "format/recording/selectors/filter_text.h"

namespace kreel {
namespace {

constexpr std::string_view kAttribute = "bpf-filter";

}  // namespace

void mark_bpf_filtered(EventType& type, std::string_view program) {
  const std::string term = fmt::format("bpf == \"{} on {}\"", program, type.name);
  type.filter = join_filters(type.filter, term);
  type.attributes.set(kAttribute);
}

bool is_bpf_filtered(const EventType& type) { return type.attributes.has(kAttribute); }

}  // namespace kreel
