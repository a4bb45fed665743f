#include "recorder/user_symbols/module_reader.h"

#include <cerrno>
#include <csignal>

namespace kreel {

bool is_alive(Pid pid) { return raw(pid) > 0 && (kill(raw(pid), 0) == 0 || errno == EPERM); }

}  // namespace kreel
