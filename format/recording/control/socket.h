// Finds a recorder's control socket and talks to it.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <string>
#include <vector>

#include "format/base/file.h"
#include "format/base/time.h"
#include "format/recording/control/protocol.h"

namespace kreel {

// Where a recorder of this user puts its socket unless told otherwise: $KREEL_CONTROL_DIR if set, /run/kreel
// for root, and else a folder under $XDG_RUNTIME_DIR or /tmp.
std::string control_folder();
// Whether this user owns the folder and nobody else can write to it. No other folder is trusted.
bool is_private_folder(const std::string& path);
// The paths of the sockets in a private folder, whether or not anything listens.
std::vector<std::string> list_sockets(const std::string& folder);

sockaddr_un socket_address(const std::string& path);
// Returns an invalid descriptor on failure, with errno set.
UniqueFd try_connect(const std::string& path);
ucred peer_of(int socket);

// Sends the request and waits for the answer. Without `timeout`, it waits indefinitely.
ControlAnswer ask_recorder(int socket, const ControlRequest& request, std::optional<Duration> timeout);

}  // namespace kreel
