// Where control sockets are, and reaching one.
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
// Whether it is this user's, and closed to all others. Nothing in any other folder is trusted.
bool is_private_folder(const std::string& path);
// The paths of the sockets in a private folder, whether or not anything listens.
std::vector<std::string> list_sockets(const std::string& folder);

sockaddr_un socket_address(const std::string& path);
// No descriptor if it cannot; errno says why.
UniqueFd try_connect(const std::string& path);
ucred peer_of(int socket);

// Sends the request and waits for its answer, for ever without `patience`.
ControlAnswer ask_recorder(int socket, const ControlRequest& request, std::optional<Duration> patience);

}  // namespace kreel
