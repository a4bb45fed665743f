#include "format/recording/control/socket.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "format/base/error.h"

namespace kreel {

std::string control_folder() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return std::string(value != nullptr ? value : "");
  };
  if (std::string folder = variable("KREEL_CONTROL_DIR"); !folder.empty()) return folder;
  if (geteuid() == 0) return "/run/kreel";
  const std::string runtime = variable("XDG_RUNTIME_DIR");
  return is_private_folder(runtime) ? runtime + "/kreel" : fmt::format("/tmp/kreel-{}", geteuid());
}

bool is_private_folder(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::vector<std::string> list_sockets(const std::string& folder) {
  std::vector<std::string> paths;
  if (!is_private_folder(folder)) return paths;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    if (entry.path().extension() == ".kreel-socket" && entry.is_socket(error)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths);
  return paths;
}

sockaddr_un socket_address(const std::string& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() >= sizeof address.sun_path) {
    throw UsageError(fmt::format("a socket's path takes 1 to {} bytes, and '{}' has {}",
                                 sizeof address.sun_path - 1, path, path.size()));
  }
  path.copy(address.sun_path, path.size());
  return address;
}

UniqueFd try_connect(const std::string& path) {
  const sockaddr_un address = socket_address(path);
  UniqueFd fd(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (fd && connect(fd.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) fd.reset();
  return fd;
}

ucred peer_of(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
    throw SystemError("cannot identify a socket's peer");
  return peer;
}

ControlAnswer ask_recorder(int socket, const ControlRequest& request, std::optional<Duration> timeout) {
  std::string packet = request.encode();
  if (send(socket, packet.data(), packet.size(), MSG_NOSIGNAL) < 0)
    throw SystemError("cannot reach the recorder");
  pollfd answer{socket, POLLIN};
  if (poll(&answer, 1, timeout ? static_cast<int>(*timeout / std::chrono::milliseconds(1)) : -1) == 0) {
    throw Error("the recorder does not answer; it may be stopped, or stuck on its output");
  }
  packet.resize(kMostPacketBytes);
  const ssize_t size = recv(socket, packet.data(), packet.size(), 0);
  if (size <= 0) throw Error("the recorder ended without an answer; see its own messages");
  return ControlAnswer::decode(std::string_view(packet).substr(0, static_cast<size_t>(size)));
}

}  // namespace kreel
