// TraceInfo to and from the FlatBuffer of a segment frame.
#pragma once

#include "format/base/bytes.h"
#include "format/model/trace_info.h"

namespace kreel {

Bytes encode_segment(const TraceInfo& info);
// Throws FormatError.
TraceInfo decode_segment(ByteSpan table);

}  // namespace kreel
