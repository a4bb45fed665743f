// known_traffic DEVICE PORT: makes loopback traffic in a network namespace of its own, where it gives the
// loopback device that name. Prints what the kernel itself counted, as KEY=VALUE.
//   TCP to PORT over IPv4, to PORT+1 over IPv6, and to PORT+2 from IPv4 to an IPv6 socket. Each carries 20
//   requests of 1000 bytes with replies of 100, and one request is dropped until it has been sent again.
//   Then 200 UDP datagrams of 1000 bytes.
#include <arpa/inet.h>
#include <net/if.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>

namespace {

char buffer[1000];

int must(long result, const char* action) {
  if (result >= 0) return static_cast<int>(result);
  std::perror(action);
  std::exit(1);
}

template <typename T>
void set_option(int socket, int level, int name, T value) {
  must(setsockopt(socket, level, name, &value, sizeof value), "setsockopt");
}

struct Place {
  Place(int family, int port) {
    v6 = {.sin6_family = static_cast<sa_family_t>(family), .sin6_port = htons(static_cast<uint16_t>(port))};
    if (family == AF_INET) v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    if (family == AF_INET6) v6.sin6_addr = in6addr_loopback;
  }

  union {
    sockaddr any;
    sockaddr_in v4;
    sockaddr_in6 v6;
  };
};

void enter_own_network(const std::string& device) {
  must(unshare(CLONE_NEWNET), "unshare");
  // On one CPU, packets are received in the order of their sending.
  cpu_set_t here{};
  CPU_SET(sched_getcpu(), &here);
  sched_setaffinity(0, sizeof here, &here);
  const int control = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
  ifreq rename{}, raise{};
  std::snprintf(rename.ifr_name, IFNAMSIZ, "lo");
  std::snprintf(rename.ifr_newname, IFNAMSIZ, "%s", device.c_str());
  if (device != "lo") must(ioctl(control, SIOCSIFNAME, &rename), "rename");
  std::snprintf(raise.ifr_name, IFNAMSIZ, "%s", device.c_str());
  raise.ifr_flags = IFF_UP;
  must(ioctl(control, SIOCSIFFLAGS, &raise), "bring up");
  uint64_t cookie = 0;
  socklen_t size = sizeof cookie;
  getsockopt(control, SOL_SOCKET, SO_NETNS_COOKIE, &cookie, &size);
  std::printf("netns=%lu\n", cookie);
}

tcp_info info_of(int socket) {
  tcp_info info{};
  socklen_t size = sizeof info;
  must(getsockopt(socket, IPPROTO_TCP, TCP_INFO, &info, &size), "TCP_INFO");
  return info;
}

void put(int socket, size_t bytes) { must(send(socket, buffer, bytes, 0), "send"); }
void take(int socket, size_t bytes) { must(recv(socket, buffer, bytes, MSG_WAITALL), "recv"); }

// A socket drops what arrives with fewer hops left than it asks for.
void lose_a_request(int client, int server, int family) {
  const auto ask_for = [&](int hops) {
    family == AF_INET ? set_option(server, IPPROTO_IP, IP_MINTTL, hops)
                      : set_option(server, IPPROTO_IPV6, IPV6_MINHOPCOUNT, hops);
  };
  ask_for(255);
  put(client, 1000);
  while (info_of(client).tcpi_total_retrans == 0) usleep(5000);
  ask_for(0);
}

void converse(const char* label, int family, int server_family, int port) {
  const Place place(family, port);
  Place listening(server_family, port);
  if (server_family != family) listening.v6.sin6_addr = in6addr_any;
  const int listener = must(socket(server_family, SOCK_STREAM, 0), "socket");
  must(bind(listener, &listening.any, sizeof listening), "bind");
  must(listen(listener, 1), "listen");
  const int client = must(socket(family, SOCK_STREAM, 0), "socket");
  must(connect(client, &place.any, sizeof place), "connect");
  const int server = must(accept(listener, nullptr, nullptr), "accept");
  for (int i = 0; i < 20; ++i) {
    i == 10 ? lose_a_request(client, server, family) : put(client, 1000);
    take(server, 1000);
    put(server, 100);
    take(client, 100);
  }
  // The client's last segment acknowledges nothing, so it leaves the round-trip time as it is.
  put(server, 1);
  take(client, 1);
  const tcp_info info = info_of(client);
  std::printf("%s.retransmits=%u\n%s.rtt_us=%u\n", label, info.tcpi_total_retrans, label, info.tcpi_rtt);
  // A reset, after which neither end has anything more to send.
  set_option(client, SOL_SOCKET, SO_LINGER, linger{1, 0});
  close(client);
  recv(server, buffer, 1, 0);
  std::printf("%s.server_retransmits=%u\n", label, info_of(server).tcpi_total_retrans);
  close(server);
}

void send_datagrams(int port) {
  const Place place(AF_INET, port);
  const int both = must(socket(AF_INET, SOCK_DGRAM, 0), "socket");
  must(bind(both, &place.any, sizeof place), "bind");
  must(connect(both, &place.any, sizeof place), "connect");
  for (int i = 0; i < 200; ++i) {
    put(both, 1000);
    take(both, 1000);
  }
}

void print_device_counters(const std::string& device) {
  std::ifstream table("/proc/self/net/dev");
  for (std::string word, bytes, packets; table >> word;) {
    if (word == device + ":" && table >> bytes >> packets)
      std::printf("bytes=%s\npackets=%s\n", bytes.c_str(), packets.c_str());
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const int port = std::atoi(argv[2]);
  enter_own_network(argv[1]);
  converse("ipv4", AF_INET, AF_INET, port);
  converse("ipv6", AF_INET6, AF_INET6, port + 1);
  converse("mapped", AF_INET, AF_INET6, port + 2);
  send_datagrams(port);
  print_device_counters(argv[1]);
}
