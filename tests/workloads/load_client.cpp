// load_client redis|http|postgres PORT THREADS CONNECTIONS
//
// Loads a server on the loopback interface without pause: each connection of each thread sends its next
// request as soon as it has a reply. For each line of input, it prints three figures about the time since the
// previous line: the replies, the nanoseconds, and the p99 latency in nanoseconds. It ends with its input.
//
// The servers' own clients report only when they exit. Each new client spreads differently over the CPUs,
// which changes the throughput by more than a recorder does.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::literals;
using Clock = std::chrono::steady_clock;

void require(bool is_true, const char* what) {
  if (is_true) return;
  std::fprintf(stderr, "load_client: %s\n", what);
  std::_Exit(1);
}

struct Protocol {
  std::string greeting;
  std::string (*request)(uint64_t random);
  std::string_view reply_begins, reply_ends;
};

std::string with_length(std::string_view body) {
  const uint32_t length = htonl(static_cast<uint32_t>(body.size() + sizeof length));
  return std::string(reinterpret_cast<const char*>(&length), sizeof length).append(body);
}

// The query of `pgbench -S`, for a database of scale 4.
std::string select_account(uint64_t random) {
  const std::string account = std::to_string(1 + random % 400'000);
  return "Q" + with_length("SELECT abalance FROM pgbench_accounts WHERE aid = " + account + '\0');
}

Protocol protocol_named(std::string_view name) {
  if (name == "redis") return {"", [](uint64_t) { return "GET key\r\n"s; }, "$", "\r\n"};
  if (name == "http") {
    return {"", [](uint64_t) { return "GET /index.html HTTP/1.1\r\nHost: localhost\r\n\r\n"s; },
            "HTTP/1.1 200", "</html>"};
  }
  require(name == "postgres", "unknown protocol");
  return {with_length("\0\3\0\0user\0postgres\0\0"sv), select_account, "T", "Z\0\0\0\5I"sv};
}

// Counts of latencies, in buckets that are half a percent wide.
constexpr double kBucketsPerE = 200;
using Histogram = std::array<std::atomic<uint64_t>, 5000>;

class Connection {
 public:
  Connection(const Protocol& protocol, uint16_t port)
      : protocol_(protocol), socket_(socket(AF_INET, SOCK_STREAM, 0)) {
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {}};
    const int yes = 1;
    require(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 &&
                setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes) == 0,
            "cannot connect");
    if (protocol.greeting.empty()) return;
    send(protocol.greeting);
    while (!receive()) {
    }
  }

  int descriptor() const { return socket_; }
  void ask(uint64_t random) { send(protocol_.request(random)); }

  void on_readable(Histogram& latencies, uint64_t random) {
    if (!receive()) return;
    require(reply_.starts_with(protocol_.reply_begins), "the server answers with an error");
    const double nanoseconds = static_cast<double>((Clock::now() - sent_) / 1ns);
    ++latencies.at(static_cast<size_t>(kBucketsPerE * std::log1p(nanoseconds)));
    ask(random);
  }

 private:
  void send(std::string_view text) {
    reply_.clear();
    sent_ = Clock::now();
    require(write(socket_, text.data(), text.size()) == std::ssize(text), "cannot send");
  }

  // Returns whether the reply is whole.
  bool receive() {
    std::array<char, 4096> buffer;
    const ssize_t size = read(socket_, buffer.data(), buffer.size());
    require(size > 0, "the server has closed a connection");
    return reply_.append(buffer.data(), static_cast<size_t>(size)).ends_with(protocol_.reply_ends);
  }

  const Protocol& protocol_;
  int socket_;
  std::string reply_;
  Clock::time_point sent_;
};

[[noreturn]] void load(const Protocol& protocol, uint16_t port, uint32_t count, Histogram& latencies) {
  std::minstd_rand random(static_cast<unsigned>(gettid()));
  std::vector<Connection> connections;
  const int poller = epoll_create1(0);
  for (uint32_t i = 0; i < count; ++i) {
    Connection& connection = connections.emplace_back(protocol, port);
    epoll_event event{EPOLLIN, {.u32 = i}};
    require(epoll_ctl(poller, EPOLL_CTL_ADD, connection.descriptor(), &event) == 0, "cannot poll");
    connection.ask(random());
  }
  for (std::vector<epoll_event> events(count);;) {
    const int ready = epoll_wait(poller, events.data(), static_cast<int>(count), -1);
    for (int i = 0; i < ready; ++i)
      connections[events[static_cast<size_t>(i)].data.u32].on_readable(latencies, random());
  }
}

void report(std::vector<Histogram>& by_thread, Clock::duration span) {
  std::vector<uint64_t> counts(by_thread.front().size());
  for (Histogram& histogram : by_thread) {
    for (size_t i = 0; i < counts.size(); ++i) counts[i] += histogram[i].exchange(0);
  }
  std::partial_sum(counts.begin(), counts.end(), counts.begin());
  const auto p99 = std::ranges::lower_bound(counts, counts.back() * 99 / 100) - counts.begin();
  std::cout << counts.back() << ' ' << span / 1ns << ' ' << std::exp(static_cast<double>(p99) / kBucketsPerE)
            << '\n'
            << std::flush;
}

}  // namespace

int main(int argc, char** argv) {
  require(argc == 5, "usage: load_client redis|http|postgres PORT THREADS CONNECTIONS");
  const Protocol protocol = protocol_named(argv[1]);
  std::vector<Histogram> latencies(std::stoul(argv[3]));
  for (Histogram& own : latencies)
    std::thread(load, std::cref(protocol), std::stoul(argv[2]), std::stoul(argv[4]), std::ref(own)).detach();
  Clock::time_point last = Clock::now();
  for (std::string line; std::getline(std::cin, line);) {
    const Clock::time_point now = Clock::now();
    report(latencies, now - last);
    last = now;
  }
  std::_Exit(0);
}
