// zstd, with contexts that are reused.
#pragma once

#include <memory>

#include "format/base/bytes.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace kreel {

class Compressor {
 public:
  explicit Compressor(int level);

  // Appends one zstd frame that holds all the parts. Each large part gets its own block and entropy tables.
  // Set `noise` if repeats in the data are accidental, so that searching for matches is not worthwhile.
  void compress(std::span<const ByteSpan> parts, Bytes& out, bool noise = false);
  void compress(ByteSpan bytes, Bytes& out) { compress({&bytes, 1}, out); }

 private:
  int level_;
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
};

class Decompressor {
 public:
  Decompressor();

  // Replaces `out` with one zstd frame's content, of a stated size up to `limit`. Throws FormatError.
  void decompress(ByteSpan frame, size_t limit, Bytes& out);

 private:
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
};

}  // namespace kreel
