// send_datagrams [FROM_PORT TO_PORT COUNT SIZE]...: sends each flow of UDP datagrams over loopback, to a
// socket of its own.
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

void require(bool succeeded) {
  if (succeeded) return;
  std::perror("send_datagrams");
  std::exit(1);
}

sockaddr_in loopback(const char* port) {
  return {AF_INET, htons(static_cast<uint16_t>(std::atoi(port))), {htonl(INADDR_LOOPBACK)}, {}};
}

int bound_to(const sockaddr_in& address) {
  const int fd = socket(AF_INET, SOCK_DGRAM, 0);
  require(bind(fd, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0);
  return fd;
}

}  // namespace

int main(int count, char** words) {
  for (int i = 1; i + 3 < count; i += 4) {
    const sockaddr_in to = loopback(words[i + 1]);
    const int sender = bound_to(loopback(words[i])), receiver = bound_to(to);
    require(connect(sender, reinterpret_cast<const sockaddr*>(&to), sizeof to) == 0);
    std::vector<char> data(std::atoi(words[i + 3]));
    for (int left = std::atoi(words[i + 2]); left > 0; --left)
      require(send(sender, data.data(), data.size(), 0) >= 0 &&
              recv(receiver, data.data(), data.size(), 0) >= 0);
    close(sender);
    close(receiver);
  }
}
