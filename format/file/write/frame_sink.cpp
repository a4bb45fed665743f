#include "format/file/write/frame_sink.h"

#include "format/base/file.h"

namespace kreel {

void DescriptorSink::begin(const FileHeader& header) { write_all(fd_, bytes_of(header), name_); }

void DescriptorSink::write(const FrameHeader& /*header*/, ByteSpan frame) { write_all(fd_, frame, name_); }

}  // namespace kreel
