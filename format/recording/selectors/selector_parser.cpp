#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "format/base/contains.h"
#include "format/base/strings.h"
#include "format/recording/selectors/attributes.h"
#include "format/recording/selectors/selector.h"

namespace kreel {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
// These are the characters that trim() removes.
constexpr std::string_view kSpace = " \t\r\n\f\v";

// The first character that is neither a letter, a digit nor one of `others`.
size_t find_stray(std::string_view text, std::string_view others) {
  const auto* found =
      std::ranges::find_if(text, [&](char c) { return !absl::ascii_isalnum(c) && !contains(others, c); });
  return found == text.end() ? kNowhere : static_cast<size_t>(found - text.begin());
}

std::string_view unquoted(std::string_view text) {
  const bool is_quoted = text.size() >= 2 && is_quote(text[0]) && text.find(text[0], 1) == text.size() - 1;
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

// "cycles:up" has modifiers, but "probe:up" is a probe on the function up().
bool has_modifiers(std::string_view system, std::string_view rest) {
  return rest.find_first_not_of("ukhpPGHI") == kNowhere && system.find("probe") == kNowhere;
}

SelectorKind find_kind(std::string_view system, std::string_view rest) {
  if (system == "kprobe") return SelectorKind::kprobe;
  if (system == "kretprobe") return SelectorKind::kretprobe;
  if (system == "uprobe") return SelectorKind::uprobe;
  if (system == "uretprobe") return SelectorKind::uretprobe;
  if (system == "mem") return SelectorKind::breakpoint;
  return has_modifiers(system, rest) ? SelectorKind::counter : SelectorKind::tracepoint;
}

// True for "stack" and "size=bytes". False for comparisons: "size==4", or a mistyped "size=4" or comm="ls".
bool is_attribute(std::string_view text) {
  const size_t equals = text.find('=');
  const Attribute* attribute = find_attribute(text.substr(0, equals));
  if (attribute == nullptr || text.find("==") != kNowhere) return false;
  if (attribute->value != AttributeValue::text && text.find_first_of("\"'") != kNowhere) return false;
  return attribute->value == AttributeValue::count || text.find_first_of("0123456789") != equals + 1;
}

// Every string_view in this class points into `text_`, so an error can mark its position.
class SelectorParser {
 public:
  explicit SelectorParser(std::string_view text) : text_(text) {}

  std::vector<EventSelector> parse() {
    std::vector<EventSelector> events;
    do {
      events.push_back(parse_event());
    } while (take(','));
    if (at_ < text_.size()) fail(rest(), "expected ',' before another event, or '/' before a filter");
    return events;
  }

 private:
  std::string_view rest() const { return text_.substr(at_); }
  size_t position_of(std::string_view part) const { return static_cast<size_t>(part.data() - text_.data()); }
  [[noreturn]] void fail(std::string_view place, std::string_view message) const {
    throw error_at(text_, position_of(place), message);
  }

  void skip_space() { at_ = std::min(text_.find_first_not_of(kSpace, at_), text_.size()); }

  bool take(char c) {
    skip_space();
    const bool found = rest().starts_with(c);
    at_ += found ? 1 : 0;
    return found;
  }

  std::string_view take_until(std::string_view stops) {
    skip_space();
    const std::string_view part = rest().substr(0, rest().find_first_of(stops));
    at_ += part.size();
    return part;
  }

  void refuse_curly_quote(std::string_view place) const {
    for (const std::string_view quote : {"\u2018", "\u2019", "\u201c", "\u201d", "\u201e"}) {
      if (place.starts_with(quote)) fail(place, "this is a typographic quote; type a plain \" instead");
    }
  }

  void skip_quoted() {
    const size_t end = text_.find(text_[at_], at_ + 1);
    if (end == kNowhere) fail(rest(), "this quote is never closed");
    at_ = end + 1;
  }

  // Takes text up to the first of `stops` that no quote or bracket protects.
  std::string_view take_balanced(std::string_view stops) {
    skip_space();
    const size_t start = at_;
    std::vector<size_t> open;
    while (at_ < text_.size() && (!open.empty() || !contains(stops, text_[at_]))) {
      const char c = text_[at_];
      refuse_curly_quote(rest());
      if (is_quote(c)) {
        skip_quoted();
        continue;
      }
      if (c == '(' || c == '{') open.push_back(at_);
      if (c == ')' || c == '}') {
        if (open.empty()) fail(rest(), fmt::format("this '{}' closes nothing", c));
        open.pop_back();
      }
      ++at_;
    }
    if (!open.empty()) {
      fail(text_.substr(open.back()), fmt::format("this '{}' is never closed", text_[open.back()]));
    }
    return text_.substr(start, trim(text_.substr(start, at_ - start)).size());
  }

  EventSelector parse_event() {
    EventSelector event;
    event.source = text_;
    parse_name(event);
    // The file is optional here, because replay needs only the name. The recorder checks that it is given.
    if (event.is_uprobe() && take('@')) parse_binary(event);
    if (take('(')) parse_fetch_arguments(event);
    event.filter_position = at_;
    if (take('/')) parse_filter(event);
    while (take('/')) parse_attribute(event);
    return event;
  }

  void parse_name(EventSelector& event) {
    const std::string_view name = take_until("/,(@ \t\r\n\f\v");
    if (name.empty()) fail(name, "expected an event, such as sched:sched_switch or cpu-clock");
    event.name_position = position_of(name);
    const size_t colon = name.find(':');
    const std::string_view system = name.substr(0, colon);
    const std::string_view tail = name.substr(colon == kNowhere ? name.size() : colon + 1);
    if (system.empty()) fail(name, "expected a system before ':', or * for any");
    if (colon != kNowhere && tail.empty()) fail(tail, "expected a name after ':'");
    event.kind = colon == kNowhere ? SelectorKind::counter : find_kind(system, tail);

    const size_t stray = find_stray(name, event.is_probe() ? "_-.:+$*?" : "_-.:*?[]!");
    if (stray != kNowhere) {
      refuse_curly_quote(name.substr(stray));
      fail(name.substr(stray), event.is_probe()
                                   ? "a probe takes one function, such as vfs_read or vfs_read+0x10"
                                   : "this character cannot be part of an event's name");
    }
    if (event.kind == SelectorKind::breakpoint) check_breakpoint(tail);
    const bool is_counter = event.kind == SelectorKind::counter;
    event.name = is_counter ? system : name;
    if (is_counter) event.modifiers = tail;
  }

  void check_breakpoint(std::string_view text) const {
    const std::string_view address = text.substr(0, text.find(':'));
    const bool is_hex = address.starts_with("0x") || address.starts_with("0X");
    if (!to_integer<uint64_t>(address.substr(is_hex ? 2 : 0), is_hex ? 16 : 10)) {
      fail(address, "expected an address, such as mem:0x1000");
    }
    if (address.size() == text.size()) return;
    const std::string_view access = text.substr(address.size() + 1);
    if (access.empty() || access.find_first_not_of("rwx") != kNowhere) {
      fail(access, "expected the accesses to watch: r, w, rw or x");
    }
  }

  void parse_binary(EventSelector& event) {
    const std::string advice = fmt::format("as in '{}@\"/usr/bin/program\"'", event.name);
    skip_space();
    refuse_curly_quote(rest());
    const std::string_view start = rest();
    if (!start.empty() && is_quote(start[0])) {
      skip_quoted();
      event.binary = unquoted(start.substr(0, at_ - position_of(start)));
    } else {
      // The shell has often removed the quotes. That is harmless unless a filter follows.
      const std::string_view path = start.substr(0, std::min(start.find_first_of("(,"), start.find("//")));
      if (path.find_first_of("=<>&\"'") != kNowhere || path.ends_with('/')) {
        fail(path, "cannot tell where this path ends; put it in quotes, " + advice);
      }
      at_ += path.size();
      event.binary = trim(path);
    }
    if (event.binary.empty()) fail(start, "expected a path, " + advice);
  }

  void parse_fetch_arguments(EventSelector& event) {
    const std::string_view opening = text_.substr(at_ - 1);
    if (!event.is_probe()) {
      fail(opening, fmt::format("only probes fetch arguments; a filter is written {}/FILTER/", event.name));
    }
    while (!take(')')) {
      if (at_ == text_.size()) fail(opening, "this '(' is never closed");
      if (take(',')) continue;
      const std::string_view argument = take_balanced(",) \t\r\n\f\v");
      // The argument is written to tracefs, where these characters would start another command or a comment.
      if (const size_t stray = argument.find_first_of("\n#;"); stray != kNowhere) {
        fail(argument.substr(stray), "this character cannot be part of a fetch argument");
      }
      if (argument.starts_with('=') || argument.ends_with('=')) {
        fail(argument, "expected NAME=WHAT without spaces, such as ptr=%di");
      }
      event.fetch_arguments.emplace_back(argument);
    }
  }

  void parse_filter(EventSelector& event) {
    const std::string_view filter = take_balanced("/,");
    event.filter = filter;
    event.filter_position = position_of(filter);
    if (is_attribute(filter)) {
      fail(filter, fmt::format("the filter comes first, even when empty; write {}//{}/", event.name, filter));
    }
    if (event.kind == SelectorKind::counter && !filter.empty() && find_stray(filter, "_-.*?") == kNowhere) {
      fail(text_.substr(event.name_position + event.name.size()),
           fmt::format("a colon separates a system from its event; write {}:{}", event.name, filter));
    }
  }

  void parse_attribute(EventSelector& event) {
    const std::string_view text = take_balanced("/,");
    if (text.empty()) return;
    const size_t equals = std::min(text.find('='), text.size());
    const std::string_view name = trim(text.substr(0, equals));
    const Attribute* attribute = find_attribute(name);
    if (attribute == nullptr) refuse_attribute(text, name);
    std::string value(unquoted(trim(text.substr(std::min(equals + 1, text.size())))));
    if (!accepts(*attribute, value)) {
      fail(text, fmt::format("the attribute '{}' is written {}", name, attribute->example));
    }
    if (const auto earlier = event.attributes.get(name); earlier && *earlier != value) {
      if (attribute->value != AttributeValue::number_fields) {
        fail(text, fmt::format("the attribute '{}' is given twice", name));
      }
      value = fmt::format("{}+{}", *earlier, value);
    }
    event.attributes.set(name, value);
    if (event.attributes.has("freq") && event.attributes.has("period")) {
      fail(text, "give either freq or period, not both");
    }
  }

  [[noreturn]] void refuse_attribute(std::string_view text, std::string_view name) const {
    const std::vector<std::string> names = attribute_names();
    std::string advice = did_you_mean(name, names);
    if (name.find(':') != kNowhere) advice = "; put ',' before another event";
    if (text.find_first_of("<>~&") != kNowhere || text.find("==") != kNowhere) {
      advice = "; a filter goes after the first '/', with && between its parts";
    }
    if (advice.empty()) advice = "; the attributes are " + join(names, ", ");
    fail(text, fmt::format("unknown attribute '{}'{}", name, advice));
  }

  std::string_view text_;
  size_t at_ = 0;
};

}  // namespace

std::vector<EventSelector> parse_selector(std::string_view text) { return SelectorParser(text).parse(); }

}  // namespace kreel
