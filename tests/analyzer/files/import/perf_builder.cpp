#include "perf_builder.h"

#include "format/base/strings.h"
#include "format/file/codec/compression.h"

namespace kreel::test {
namespace {

constexpr uint64_t kHeaderBytes = 104;

std::string half(uint64_t value) { return words({value}).substr(0, 4); }
std::string sized(const std::string& text) { return half(padded(text).size()) + padded(text); }

std::string make_record(uint32_t kind, uint16_t misc, const std::string& body) {
  return words({halves(kind, misc | (body.size() + 8) << 16)}) + body;
}

}  // namespace

std::string words(const std::vector<uint64_t>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(uint64_t)};
}

std::string padded(std::string text) {
  text.resize(text.size() / 8 * 8 + 8);
  return text;
}

perf_event_attr clock_attr(uint64_t fields) {
  perf_event_attr attr{.type = PERF_TYPE_SOFTWARE, .sample_period = 1000000, .sample_type = fields};
  attr.sample_id_all = 1;
  return attr;
}

perf_event_attr tracepoint_attr(uint64_t id) {
  perf_event_attr attr = clock_attr(kUsualFields | PERF_SAMPLE_RAW);
  attr.type = PERF_TYPE_TRACEPOINT;
  attr.config = id;
  attr.sample_period = 1;
  return attr;
}

PerfBuilder::PerfBuilder(const std::string& command_line) {
  features[6] = sized("x86_64");
  features[7] = words({halves(2, 2)});
  const auto arguments = split(command_line, ' ');
  if (!arguments.empty()) features[11] = half(arguments.size());
  for (const std::string_view argument : arguments) features[11] += sized(std::string(argument));
}

PerfBuilder& PerfBuilder::event(const perf_event_attr& attr, uint64_t target) {
  events_.emplace_back(attr, target);
  return *this;
}

PerfBuilder& PerfBuilder::formats(const std::map<uint64_t, std::string>& names) {
  const std::string zero(1, '\0');
  std::string data = "\x17\x08\x44tracing0.6" + zero + zero + "\x08" + half(4096) + "header_page" + zero +
                     words({0}) + "header_event" + zero + words({0}) + half(0) + half(names.size());
  for (const auto& [id, name] : names) {
    const std::string text = "name: " + name.substr(name.find(':') + 1) + "\nID: " + std::to_string(id) +
                             "\nformat:\n"
                             "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n"
                             "\tfield:u32 value;\toffset:8;\tsize:4;\tsigned:0;\n\n"
                             "print fmt: \"value=%u\", REC->value\n";
    data += name.substr(0, name.find(':')) + zero + half(1) + words({text.size()}) + text;
  }
  features[1] = data + half(0) + half(0);
  return *this;
}

PerfBuilder& PerfBuilder::build_id(const std::string& path, const std::string& id) {
  features[2] += make_record(0, 0, half(0) + id + std::string(24 - id.size(), '\0') + padded(path));
  return *this;
}

PerfBuilder& PerfBuilder::record(uint32_t kind, uint16_t misc, const std::string& body) {
  records += make_record(kind, misc, body);
  return *this;
}

PerfBuilder& PerfBuilder::sample(const Where& where, uint64_t ip, const std::string& rest) {
  return record(PERF_RECORD_SAMPLE, ip >> 63 != 0 ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER,
                words({id_of(where), ip, halves(where.tid, where.tid), where.time, where.cpu}) + rest);
}

PerfBuilder& PerfBuilder::side_band(uint32_t kind, const Where& where, const std::string& body,
                                    uint16_t misc) {
  return record(kind, misc,
                body + words({halves(where.tid, where.tid), where.time, where.cpu, id_of(where)}));
}

PerfBuilder& PerfBuilder::hit(const Where& where, uint64_t value) {
  return sample(where, 0x1000, half(12) + half(0) + half(where.tid) + half(value));
}

PerfBuilder& PerfBuilder::kernel_mapping(uint64_t start, uint64_t size, uint64_t offset,
                                         const std::string& name) {
  return side_band(PERF_RECORD_MMAP, {}, words({0xffffffff, start, size, offset}) + padded(name),
                   PERF_RECORD_MISC_KERNEL);
}

PerfBuilder& PerfBuilder::compress(uint32_t kind) {
  constexpr size_t kPiece = 37;
  Bytes packed;
  Compressor(1).compress(as_byte_span(records), packed);
  records.clear();
  for (size_t at = 0; at < packed.size(); at += kPiece) {
    const std::string piece(as_text(packed).substr(at, kPiece));
    record(kind, 0, kind == 81 ? piece : words({piece.size()}) + padded(piece));
  }
  return *this;
}

std::string PerfBuilder::attr_bytes(size_t event) const {
  perf_event_attr attr = events_[event].first;
  attr.size = static_cast<uint32_t>(attr_size);
  std::string bytes(as_text(bytes_of(attr)));
  bytes.resize(attr_size, 'x');
  return bytes;
}

std::string PerfBuilder::index() const {
  std::string body = words({2 * events_.size()});
  for (uint64_t event = 0; event < events_.size(); ++event) {
    for (uint64_t cpu = 0; cpu < 2; ++cpu)
      body += words({id_of({.cpu = cpu, .event = event}), cpu, cpu, events_[event].second});
  }
  return has_index ? make_record(69, 0, body) : "";
}

std::string PerfBuilder::file() const {
  std::string ids, attrs, table, sections;
  for (uint64_t event = 0; event < events_.size(); ++event) {
    attrs += attr_bytes(event) + words({kHeaderBytes + ids.size(), 16});
    ids += words({id_of({.event = event}), id_of({.cpu = 1, .event = event})});
  }
  const std::string data = index() + records;
  const uint64_t data_offset = kHeaderBytes + ids.size() + attrs.size();
  uint64_t bits = 0;
  for (const auto& [feature, bytes] : features) {
    bits |= uint64_t{1} << feature;
    table += words({data_offset + data.size() + 16 * features.size() + sections.size(), bytes.size()});
    sections += bytes;
  }
  return "PERFILE2" +
         words({kHeaderBytes, attr_size + 16, kHeaderBytes + ids.size(), attrs.size(), data_offset,
                data.size(), 0, 0, bits, 0, 0, 0}) +
         ids + attrs + data + table + sections;
}

std::string PerfBuilder::unfinished_file() const {
  std::string bytes = file();
  bytes.resize(load<uint64_t>(as_byte_span(bytes).data() + 40) + index().size() + records.size());
  return bytes.replace(48, 8, words({0}));
}

std::string PerfBuilder::pipe() const {
  std::string bytes = "PERFILE2" + words({16});
  for (uint64_t event = 0; event < events_.size(); ++event) {
    bytes += make_record(
        64, 0, attr_bytes(event) + words({id_of({.event = event}), id_of({.cpu = 1, .event = event})}));
  }
  for (const auto& [feature, section] : features) {
    bytes += feature == 1 ? make_record(66, 0, words({padded(section).size()})) + padded(section)
                          : make_record(80, 0, words({feature}) + section);
  }
  return bytes + index() + records;
}

}  // namespace kreel::test
