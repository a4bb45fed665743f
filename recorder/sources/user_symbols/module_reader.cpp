#include "recorder/sources/user_symbols/module_reader.h"

#include <cerrno>
#include <csignal>

namespace kreel::recorder {

bool is_alive(Pid pid) { return raw(pid) > 0 && (kill(raw(pid), 0) == 0 || errno == EPERM); }

}  // namespace kreel::recorder
