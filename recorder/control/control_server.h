#pragma once

#include <poll.h>

#include <deque>
#include <functional>
#include <memory>

#include "format/base/file.h"
#include "format/recording/control/protocol.h"

namespace kreel::recorder {

// Sends the answer to a request. May be kept until there is one.
using Respond = std::function<void(const ControlAnswer&)>;

// The recorder's end of the control socket, which only its owner and root can use. Never waits for a client.
class ControlServer {
 public:
  // With an empty path it listens in the control folder, or warns that it cannot; with "none", nowhere.
  explicit ControlServer(const std::string& path);
  ControlServer(const ControlServer&) = delete;
  ControlServer& operator=(const ControlServer&) = delete;
  ~ControlServer() { close(); }

  void add_descriptors(std::vector<pollfd>& watched) const;
  // Hands over the requests that have arrived. An Error from `handle` becomes the answer.
  void serve(const std::function<void(const ControlRequest&, const Respond&)>& handle);
  void close();

 private:
  void listen_at(const std::string& path);
  void listen_in_folder();
  void accept_clients();

  std::string path_;
  UniqueFd listener_;
  std::deque<std::shared_ptr<UniqueFd>> clients_;  // that have not asked yet
};

}  // namespace kreel::recorder
