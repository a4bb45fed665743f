#pragma once

#include <string>

namespace kreel::test {

// A file's own bytes, followed by what every zstd frame anywhere in it holds. It uses no code of kreel's, so
// it also finds what a reader would skip.
std::string decompressed_bytes(const std::string& path);

}  // namespace kreel::test
