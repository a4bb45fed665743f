#include "analyzer/files/import/tracing_data.h"

#include <algorithm>

#include "analyzer/files/import/byte_reader.h"
#include "format/base/limits.h"
#include "format/base/strings.h"
#include "format/system/kernel/kernel_text.h"

namespace kreel::analyzer::perf_data {
namespace {

constexpr std::string_view kTracingMagic = "\x17\x08\x44tracing";
constexpr size_t kMostBytes = size_t{64} << 20;
constexpr size_t kLongestSystem = 256;
constexpr size_t kMostStrings = size_t{1} << 18;

std::optional<uint64_t> id_in(std::string_view format) {
  constexpr std::string_view kLabel = "\nID:";
  const size_t at = format.find(kLabel);
  if (at == std::string_view::npos) return std::nullopt;
  format.remove_prefix(at + kLabel.size());
  return to_integer<uint64_t>(take_word(format));
}

}  // namespace

// The layout is that of trace-cmd's trace.dat, version 6, up to the end of printk_formats.
void TracingData::read(ByteSpan bytes) {
  bytes_read_ += bytes.size();
  if (bytes_read_ > kMostBytes) throw FormatError("there is too much tracing data");
  ByteReader reader(bytes);
  if (reader.take_text(kTracingMagic.size()) != kTracingMagic)
    throw FormatError("the tracing data has no magic");
  reader.take_terminated();  // the version
  reader.take_bytes(6);      // the byte order, and the sizes of a long and of a page
  for (int header = 0; header < 2; ++header) {
    reader.take_terminated();  // "header_page", then "header_event"
    reader.take_bytes(reader.word());
  }
  const auto read_system = [&](std::string_view system) {
    for (auto left = reader.take<uint32_t>(); left > 0; --left) {
      const std::string_view text = reader.take_text(reader.word());
      const auto id = id_in(text);
      if (id && formats.size() < limits::kEventTypes)
        formats[*id] = {std::string(system.substr(0, kLongestSystem)), std::string(text)};
    }
  };
  read_system("ftrace");
  for (auto left = reader.take<uint32_t>(); left > 0; --left) read_system(reader.take_terminated());

  reader.take_bytes(reader.take<uint32_t>());  // kallsyms, which perf leaves empty
  for (std::string_view rest = reader.take_string(); !rest.empty() && strings.size() < kMostStrings;) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    auto [address, text] = parse_printk_formats_line(line.substr(0, limits::kSymbolNameBytes));
    if (address != 0) strings[address] = std::move(text);
  }
}

}  // namespace kreel::analyzer::perf_data
