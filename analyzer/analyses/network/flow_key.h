// The addresses and ports of a TCP connection, as one end sees it. Tracepoints store them in several forms.
#pragma once

#include <array>
#include <optional>

#include "format/model/event.h"

namespace kreel::analyzer {

struct Endpoint {
  std::array<char, 16> address{};  // an IPv4 address is always in IPv4-mapped IPv6 form
  uint16_t port = 0;

  bool is_ipv4() const;
  std::string address_text() const;
  // "10.0.0.1:80", "[::1]:80"
  std::string text() const;
  bool operator==(const Endpoint&) const = default;
};

struct FlowKey {
  Endpoint local;
  Endpoint remote;

  bool operator==(const FlowKey&) const = default;
  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, const FlowKey& key) {
    static_assert(std::has_unique_object_representations_v<FlowKey>);
    return Hash::combine(std::move(hash), std::string_view(reinterpret_cast<const char*>(&key), sizeof key));
  }
};

class FlowFields {
 public:
  // Returns nothing if the event type has no address and port fields.
  static std::optional<FlowFields> of(const EventType& type);

  FlowKey read(const Record& record) const { return {local_.read(record), remote_.read(record)}; }

 private:
  struct End {
    const Field* address;  // four bytes, or a struct sockaddr
    const Field* address_v6;
    const Field* port;

    Endpoint read(const Record& record) const;
  };

  End local_{};
  End remote_{};
};

}  // namespace kreel::analyzer
