// A trace without the checksums, sizes and compression that would turn nearly every mutation away at the
// door. Each frame is the sync word, its header up to the sizes, and its table with all columns inside.
#pragma once

#include "format/file/frames/frame.h"

namespace kreel::fuzz {

// `trace` is undamaged.
Bytes unpack(ByteSpan trace);
void append_unpacked(Bytes& unpacked, const FrameHeader& header, ByteSpan table);

// Of any bytes. The sizes in index and end frames are put right, and all else is left as it is.
Bytes pack(ByteSpan unpacked);

}  // namespace kreel::fuzz
