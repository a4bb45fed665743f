#include "support/decompressed.h"

#include <zstd.h>

#include <memory>

#include "support/paths.h"

namespace kreel::test {

std::string decompressed_bytes(const std::string& path) {
  constexpr std::string_view kZstdMagic = "\x28\xb5\x2f\xfd";
  const std::string file = read_file(path);
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string all = file, block(ZSTD_DStreamOutSize(), '\0');
  for (size_t at = file.find(kZstdMagic); at != std::string::npos; at = file.find(kZstdMagic, at + 1)) {
    ZSTD_DCtx_reset(context.get(), ZSTD_reset_session_only);
    ZSTD_inBuffer in{file.data(), file.size(), at};
    for (bool goes_on = true; goes_on;) {
      ZSTD_outBuffer out{block.data(), block.size(), 0};
      const size_t left = ZSTD_decompressStream(context.get(), &out, &in);
      all.append(block, 0, out.pos);
      goes_on = left != 0 && ZSTD_isError(left) == 0 && (in.pos < in.size || out.pos > 0);
    }
  }
  return all;
}

}  // namespace kreel::test
