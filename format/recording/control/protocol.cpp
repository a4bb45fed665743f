#include "format/recording/control/protocol.h"

#include <fmt/core.h>

#include <algorithm>

#include "format/base/error.h"
#include "format/base/ids.h"
#include "format/base/strings.h"

namespace kreel {
namespace {

constexpr std::string_view kGreeting = "kreel-control 1";

void add_text(std::string& packet, std::string_view text) {
  packet += text.substr(0, text.find('\0'));
  packet += '\0';
}

// The texts after the greeting.
std::vector<std::string_view> texts_of(std::string_view packet) {
  std::vector<std::string_view> texts = split(packet, '\0');
  if (texts.size() < 3 || texts.front() != kGreeting || !texts.back().empty()) {
    throw Error("the other side speaks another protocol; use kreel and kreel-record of the same version");
  }
  return {texts.begin() + 1, texts.end() - 1};
}

}  // namespace

std::optional<ControlVerb> find_verb(std::string_view name) {
  const auto* found = std::ranges::find(kControlVerbs, name);
  if (found == kControlVerbs.end()) return std::nullopt;
  return static_cast<ControlVerb>(found - kControlVerbs.begin());
}

std::string ControlRequest::encode() const {
  std::string packet;
  for (const std::string_view part : {kGreeting, kControlVerbs[raw(verb)], std::string_view(text)})
    add_text(packet, part);
  return packet;
}

ControlRequest ControlRequest::decode(std::string_view packet) {
  const std::vector<std::string_view> texts = texts_of(packet);
  const auto verb = find_verb(texts[0]);
  if (!verb || texts.size() != 2) throw Error("the recorder does not know this request");
  if (texts[1].size() > kMostMarkBytes)
    throw Error(fmt::format("a mark takes at most {} bytes", kMostMarkBytes));
  return {*verb, std::string(texts[1])};
}

std::string ControlAnswer::encode() const {
  std::string packet;
  add_text(packet, kGreeting);
  add_text(packet, error);
  for (const auto& [name, value] : facts) {
    add_text(packet, name);
    add_text(packet, value);
  }
  return packet;
}

ControlAnswer ControlAnswer::decode(std::string_view packet) {
  const std::vector<std::string_view> texts = texts_of(packet);
  ControlAnswer answer{std::string(texts[0])};
  for (size_t i = 1; i + 1 < texts.size(); i += 2) answer.facts.set(texts[i], texts[i + 1]);
  return answer;
}

}  // namespace kreel
