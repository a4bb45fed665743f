#include "analyzer/replay/open_trace.h"

namespace kreel {

TraceReader open_trace(const std::string& path) { return TraceReader::open(path); }

}  // namespace kreel
