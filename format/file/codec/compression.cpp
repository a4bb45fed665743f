#include "format/file/codec/compression.h"

#include <zstd.h>

#include <new>
#include <string>

#include "format/base/error.h"
#include "format/base/limits.h"
#include "format/base/past_limit.h"

namespace kreel {
namespace {

size_t checked(size_t result) {
  if (ZSTD_isError(result) != 0) throw Error(std::string("cannot compress: ") + ZSTD_getErrorName(result));
  return result;
}

}  // namespace

Compressor::Compressor(int level) : level_(level), context_(ZSTD_createCCtx(), ZSTD_freeCCtx) {
  if (!context_) throw std::bad_alloc();
}

void Compressor::compress(std::span<const ByteSpan> parts, Bytes& out, bool noise) {
  constexpr size_t kSmallestBlock = 256;  // below this, a block's tables cost more than they save
  constexpr size_t kBlockOverhead = 32;
  size_t total = 0;
  for (const ByteSpan part : parts) total += part.size();

  ZSTD_CCtx* context = context_.get();
  checked(ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters));
  checked(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, noise ? 1 : level_));
  if (noise) {
    checked(ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, 7));
    checked(ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, 6));
  }
  checked(ZSTD_CCtx_setPledgedSrcSize(context, total));

  const size_t start = out.size();
  out.resize(start + ZSTD_compressBound(total) + parts.size() * kBlockOverhead);
  ZSTD_outBuffer output{out.data(), out.size(), start};
  for (const ByteSpan& part : parts) {
    const bool last = &part == &parts.back();
    const auto mode = last ? ZSTD_e_end : part.size() >= kSmallestBlock ? ZSTD_e_flush : ZSTD_e_continue;
    ZSTD_inBuffer input{part.data(), part.size(), 0};
    size_t pending = 0;
    do {
      pending = checked(ZSTD_compressStream2(context, &output, &input, mode));
    } while (input.pos < input.size || (pending > 0 && mode != ZSTD_e_continue));
  }
  out.resize(output.pos);
}

Decompressor::Decompressor() : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
  if (!context_) throw std::bad_alloc();
}

void Decompressor::decompress(ByteSpan frame, size_t limit, Bytes& out) {
  const unsigned long long size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  // "Error" and "unknown" are the two largest values.
  if (size >= ZSTD_CONTENTSIZE_ERROR) throw FormatError("compressed data states no size");
  if (size > limits::kFrameBytes) throw past_limit(limits::kFrameBytes >> 20, "MiB in a table or a column");
  if (size > limit) throw FormatError("compressed data expands to more than the expected size");
  out.resize(size);
  const size_t result =
      ZSTD_decompressDCtx(context_.get(), out.data(), out.size(), frame.data(), frame.size());
  if (ZSTD_isError(result) != 0 || result != size) throw FormatError("compressed data is corrupt");
}

}  // namespace kreel
