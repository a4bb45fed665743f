// A TCP connection as one of its ends sees it, read from any of the forms that tracepoints give it.
#pragma once

#include <array>
#include <optional>

#include "format/model/event.h"

namespace kreel::analyzer {

struct Endpoint {
  std::array<char, 16> address{};  // an IPv4 one in its mapped form, whatever the socket's family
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
  // Nothing if the type names no connection.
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
