#include "analyzer/analyses/network/flow_key.h"

#include <arpa/inet.h>
#include <fmt/core.h>

namespace kreel::analyzer {
namespace {

constexpr std::string_view kMapped{"\0\0\0\0\0\0\0\0\0\0\xff\xff", 12};

// Returns the 4 or 16 address bytes of a struct sockaddr, whose family may be in either byte order.
std::string_view address_in(std::string_view socket_address) {
  constexpr char kInet6 = 10;
  constexpr size_t kLeast = 8;
  if (socket_address.size() < kLeast) return socket_address;
  const bool is_v6 = socket_address[0] == kInet6 || socket_address[1] == kInet6;
  return is_v6 ? socket_address.substr(8, 16) : socket_address.substr(4, 4);
}

}  // namespace

bool Endpoint::is_ipv4() const { return std::string_view(address.data(), kMapped.size()) == kMapped; }

std::string Endpoint::address_text() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  ::inet_ntop(is_ipv4() ? AF_INET : AF_INET6, address.data() + (is_ipv4() ? kMapped.size() : 0), text.data(),
              text.size());
  return text.data();
}

std::string Endpoint::text() const {
  return is_ipv4() ? fmt::format("{}:{}", address_text(), port)
                   : fmt::format("[{}]:{}", address_text(), port);
}

std::optional<FlowFields> FlowFields::of(const EventType& type) {
  FlowFields fields;
  fields.local_ = {type.find_text("saddr"), type.find_text("saddr_v6"), type.find_integer("sport")};
  fields.remote_ = {type.find_text("daddr"), type.find_text("daddr_v6"), type.find_integer("dport")};
  for (const End& end : {fields.local_, fields.remote_}) {
    if (end.address == nullptr || end.port == nullptr) return std::nullopt;
  }
  return fields;
}

Endpoint FlowFields::End::read(const Record& record) const {
  // If the event has an IPv6 field, the kernel also stores an IPv4 address there, in mapped form.
  const std::string_view bytes = address_v6 ? record.text(*address_v6) : address_in(record.text(*address));
  Endpoint end{.port = static_cast<uint16_t>(record.integer(*port))};
  const size_t start = bytes.size() == 4 ? kMapped.copy(end.address.data(), kMapped.size()) : 0;
  bytes.copy(end.address.data() + start, end.address.size() - start);
  return end;
}

}  // namespace kreel::analyzer
