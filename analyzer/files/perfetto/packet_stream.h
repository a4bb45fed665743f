// A Perfetto trace as one sequence of packets, with the texts and stacks that they refer to by number.
#pragma once

#include <protozero/pbf_writer.hpp>

#include "analyzer/files/export/string_numbers.h"
#include "analyzer/files/perfetto/fields.h"
#include "analyzer/render/output_file.h"
#include "analyzer/replay/replay.h"

namespace kreel::analyzer::perfetto {

using Message = protozero::pbf_writer;

// Adds a string field, escaped so that it is valid UTF-8, as protobuf requires.
void add_text(Message& message, uint32_t tag, std::string_view bytes);

class PacketStream {
 public:
  // Writes the clocks and the machine.
  PacketStream(Replay& replay, const OutputFile& file);

  // Writes a packet whose field `tag` is the message that `fill` writes. The packet also carries everything
  // that was interned since the previous one.
  template <typename Fill>
  void add(std::optional<Time> time, uint32_t tag, Fill fill) {
    content_.clear();
    Message content(content_);
    fill(content);
    add_encoded(time, tag, content_);
  }
  void add_encoded(std::optional<Time> time, uint32_t tag, const std::string& content);
  void flush();

  // `table` is a field number in the namespace `interned`.
  uint64_t intern(uint32_t table, std::string_view text);
  // 0 for no stack.
  uint64_t intern(const Stack* stack);

 private:
  void write_clocks();
  uint64_t intern(const NamedFrame& frame);

  Replay& replay_;
  const OutputFile& file_;
  std::string out_, content_;
  bool is_first_ = true;

  std::string interned_;  // waits for the next packet
  std::map<uint32_t, StringNumbers> texts_;
  StringNumbers mappings_;
  std::map<std::array<uint64_t, 3>, uint64_t> frames_;  // by function, mapping and address
  std::vector<bool> has_stack_;                         // by StackId, which is also the interned id
};

}  // namespace kreel::analyzer::perfetto
