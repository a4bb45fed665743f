#pragma once

#include <poll.h>

#include <deque>
#include <functional>
#include <memory>

#include "format/base/file.h"
#include "format/recording/control/protocol.h"

namespace kreel::recorder {

// Sends the answer to a request. A handler may keep it and answer later.
using Respond = std::function<void(const ControlAnswer&)>;

// The recorder's end of the control socket, which only its owner and root can use. Never waits for a client.
class ControlServer {
 public:
  // An empty path means the control folder, and a failure there only warns. "none" means no socket.
  explicit ControlServer(const std::string& path);
  ControlServer(const ControlServer&) = delete;
  ControlServer& operator=(const ControlServer&) = delete;
  ~ControlServer() { close(); }

  void add_descriptors(std::vector<pollfd>& watched) const;
  // Calls `handle` for each request that has arrived. An Error that it throws is sent as the answer.
  void serve(const std::function<void(const ControlRequest&, const Respond&)>& handle);
  void close();

 private:
  void listen_at(const std::string& path);
  void listen_in_folder();
  void accept_clients();

  std::string path_;
  UniqueFd listener_;
  std::deque<std::shared_ptr<UniqueFd>> clients_;  // connected, but no request has come yet
};

}  // namespace kreel::recorder
