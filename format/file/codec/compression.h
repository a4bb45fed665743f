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

  // Appends one zstd frame of all the parts. Each starts a block, and so gets entropy tables of its own.
  // `noise` says that repeats are chance, and not worth coding as matches.
  void compress(std::span<const ByteSpan> parts, Bytes& out, bool noise = false);
  void compress(ByteSpan bytes, Bytes& out) { compress({&bytes, 1}, out); }

 private:
  int level_;
  std::unique_ptr<ZSTD_CCtx_s, size_t (*)(ZSTD_CCtx_s*)> context_;
};

class Decompressor {
 public:
  Decompressor();

  // Replaces `out` with the content of one zstd frame, which must state a size of at most `limit`. Throws
  // FormatError.
  void decompress(ByteSpan frame, size_t limit, Bytes& out);

 private:
  std::unique_ptr<ZSTD_DCtx_s, size_t (*)(ZSTD_DCtx_s*)> context_;
};

}  // namespace kreel
