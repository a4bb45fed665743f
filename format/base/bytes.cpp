#include "format/base/bytes.h"

namespace kreel {

void append(Bytes& to, ByteSpan bytes) { to.insert(to.end(), bytes.begin(), bytes.end()); }

}  // namespace kreel
