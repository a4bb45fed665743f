// The copy of tracefs that a perf.data with tracepoints carries.
#pragma once

#include <map>
#include <string>

#include "format/base/bytes.h"

namespace kreel::analyzer::perf_data {

class TracingData {
 public:
  struct Format {
    std::string system;
    std::string text;  // not checked
  };
  std::map<uint64_t, Format> formats;       // by the kernel's id
  std::map<uint64_t, std::string> strings;  // by address, from printk_formats

  // Throws FormatError for damage, and keeps what was read before it.
  void read(ByteSpan bytes);

 private:
  size_t bytes_read_ = 0;
};

}  // namespace kreel::analyzer::perf_data
