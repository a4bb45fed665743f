#include "harness/unpacked.h"

#include <algorithm>
#include <utility>

#include "format/base/limits.h"
#include "format/file/codec/compression.h"
#include "format/file/frames/chunk_table.h"
#include "format/file/frames/index_table.h"
#include "harness/target.h"

namespace kreel::fuzz {
namespace {

constexpr size_t kKeptHeaderBytes = offsetof(FrameHeader, payload_size);
constexpr TraceId kId{1};

Bytes with_columns_inside(ByteSpan table, ByteSpan large) {
  ChunkTable chunk = decode_chunk_table(table, limits::kEventTypes);
  const Bytes small_columns = std::exchange(chunk.small_columns, {});
  ByteSpan small = small_columns;
  Decompressor decompressor;
  for (ChunkTable::Column& column : chunk.columns) {
    ByteSpan& from = column.stored_size == 0 ? small : large;
    const size_t size = column.stored_size == 0 ? column.size : column.stored_size;
    Bytes bytes(from.begin(), from.begin() + size);
    if (std::exchange(column.stored_size, 0) != 0)
      decompressor.decompress(from.first(size), column.size, bytes);
    append(chunk.small_columns, bytes);
    from = from.subspan(size);
  }
  return encode_chunk_table(chunk);
}

// One raw block, which is much quicker than compressing.
Bytes as_zstd_frame(ByteSpan content) {
  constexpr size_t kLargestBlock = 128 << 10;
  Bytes frame{0x28, 0xb5, 0x2f, 0xfd, 0xa0};
  append(frame, bytes_of(static_cast<uint32_t>(content.size())));
  do {
    const size_t size = std::min(content.size(), kLargestBlock);
    const auto block_header = static_cast<uint32_t>(size << 3 | (size == content.size()));
    append(frame, bytes_of(block_header).first(3));
    append(frame, content.first(size));
    content = content.subspan(size);
  } while (!content.empty());
  return frame;
}

class Packer {
 public:
  Packer() {
    FileHeader header{.trace_id = kId};
    header.seal();
    append(file, bytes_of(header));
  }

  void add(FrameHeader header, Bytes table) {
    attempt([&] { put_sizes_right(header.kind, table); });
    const Bytes payload = table.empty() ? Bytes{} : as_zstd_frame(table);
    header.table_size = static_cast<uint32_t>(payload.size());
    header.seal(kId, payload);
    append(file, bytes_of(header));
    append(file, payload);
    sizes_.push_back(static_cast<uint32_t>(header.frame_size()));
    if (header.kind == FrameKind::index) index_size_ = std::exchange(sizes_, {}).back();
  }

  Bytes file;

 private:
  void put_sizes_right(FrameKind kind, Bytes& table) const {
    if (kind == FrameKind::end) table = encode_end({decode_end(table).time, index_size_});
    if (kind != FrameKind::index) return;
    IndexPiece piece = decode_index(table, limits::kEventTypes);
    for (size_t i = 0; i < std::min(piece.frames.size(), sizes_.size()); ++i)
      piece.frames[i].size = sizes_[i];
    piece.previous_size = index_size_;
    table = encode_index(piece);
  }

  std::vector<uint32_t> sizes_;  // of the open segment's frames
  uint32_t index_size_ = 0;
};

}  // namespace

void append_unpacked(Bytes& unpacked, const FrameHeader& header, ByteSpan table) {
  append(unpacked, bytes_of(header).first(kKeptHeaderBytes));
  append(unpacked, table);
}

Bytes unpack(ByteSpan trace) {
  Bytes unpacked;
  Decompressor decompressor;
  for (trace = trace.subspan(sizeof(FileHeader)); !trace.empty();) {
    const auto header = load<FrameHeader>(trace.data());
    const ByteSpan payload = trace.subspan(sizeof header, header.payload_size);
    Bytes table;
    if (!payload.empty())
      decompressor.decompress(payload.first(header.table_size), limits::kFrameBytes, table);
    if (payload.size() > header.table_size)
      table = with_columns_inside(table, payload.subspan(header.table_size));
    append_unpacked(unpacked, header, table);
    trace = trace.subspan(header.frame_size());
  }
  return unpacked;
}

Bytes pack(ByteSpan unpacked) {
  const std::string_view text = as_text(unpacked), sync = as_text(bytes_of(kSyncWord));
  Packer packer;
  for (size_t at = text.find(sync); at < text.size() && text.size() - at >= kKeptHeaderBytes;) {
    const size_t table = at + kKeptHeaderBytes, next = std::min(text.find(sync, table), text.size());
    std::array<uint8_t, sizeof(FrameHeader)> header{};
    std::copy_n(unpacked.begin() + at, kKeptHeaderBytes, header.begin());
    packer.add(load<FrameHeader>(header.data()), Bytes(unpacked.begin() + table, unpacked.begin() + next));
    at = next;
  }
  return std::move(packer.file);
}

}  // namespace kreel::fuzz
