#include "recorder/control/control_server.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/base/error.h"
#include "format/recording/control/socket.h"
#include "recorder/log/messages.h"
#include "recorder/machine/host.h"

namespace kreel::recorder {
namespace {

constexpr size_t kMostClients = 32;

// A killed recorder leaves its socket behind, with nobody listening.
void remove_if_dead(const std::string& path) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0 || !S_ISSOCK(status.st_mode)) return;
  if (!try_connect(path) && errno == ECONNREFUSED) unlink(path.c_str());
}

}  // namespace

ControlServer::ControlServer(const std::string& path) {
  if (path == "none") return;
  if (!path.empty()) {
    listen_at(path);
    return;
  }
  try {
    listen_in_folder();
  } catch (const Error& error) {
    warn(fmt::format("{}; to use 'kreel ctl', give another path with --control", error.what()));
  }
}

void ControlServer::listen_in_folder() {
  const std::string folder = control_folder();
  if (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST) throw SystemError("cannot create " + folder);
  if (!is_private_folder(folder)) throw Error(folder + " is not a folder that only this user can write to");
  // Between bind and listen, a new socket looks dead. The lock keeps other recorders from removing it.
  const UniqueFd lock = open_file(folder, O_RDONLY | O_DIRECTORY);
  if (flock(lock.get(), LOCK_EX | LOCK_NB) == 0) {
    for (const std::string& path : list_sockets(folder)) remove_if_dead(path);
  }
  flock(lock.get(), LOCK_SH);
  const uint64_t space = pid_namespace();
  listen_at(
      fmt::format("{}/{}{}.kreel-socket", folder, getpid(), space != 0 ? fmt::format("-{}", space) : ""));
}

void ControlServer::listen_at(const std::string& path) {
  const sockaddr_un address = socket_address(path);
  remove_if_dead(path);
  UniqueFd fd(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  // bind gives the file the socket's mode, so the file is never open to other users.
  if (!fd || fchmod(fd.get(), 0600) != 0 ||
      bind(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw SystemError("cannot make the control socket " + path);
  }
  path_ = path;
  listen(fd.get(), kMostClients);
  listener_ = std::move(fd);
}

void ControlServer::close() {
  if (listener_) unlink(path_.c_str());
  listener_.reset();
  clients_.clear();
}

void ControlServer::add_descriptors(std::vector<pollfd>& watched) const {
  if (listener_) watched.push_back({listener_.get(), POLLIN});
  for (const auto& client : clients_) watched.push_back({client->get(), POLLIN});
}

void ControlServer::accept_clients() {
  for (size_t i = 0; listener_ && i < kMostClients; ++i) {
    UniqueFd client(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!client && errno == EMFILE) {
      warn("out of descriptors, so the control socket is closed");
      close();
    }
    if (!client) return;
    if (const uid_t user = peer_of(client.get()).uid; user != geteuid() && user != 0) continue;
    if (clients_.size() == kMostClients) clients_.pop_front();
    clients_.push_back(std::make_shared<UniqueFd>(std::move(client)));
  }
}

void ControlServer::serve(const std::function<void(const ControlRequest&, const Respond&)>& handle) {
  accept_clients();
  std::string packet(kMostPacketBytes, '\0');
  std::erase_if(clients_, [&](const std::shared_ptr<UniqueFd>& client) {
    const ssize_t size = recv(client->get(), packet.data(), packet.size(), 0);
    if (size <= 0) return size == 0 || errno != EAGAIN;
    const Respond respond = [client](const ControlAnswer& answer) {
      const std::string reply = answer.encode();
      send(client->get(), reply.data(), reply.size(), MSG_NOSIGNAL);
    };
    try {
      handle(ControlRequest::decode(std::string_view(packet).substr(0, static_cast<size_t>(size))), respond);
    } catch (const Error& error) {
      respond({error.what()});
    }
    return true;
  });
}

}  // namespace kreel::recorder
