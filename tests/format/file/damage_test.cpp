#include <gmock/gmock.h>

#include <random>

#include "format/base/error.h"
#include "format/file/codec/compression.h"
#include "random_trace.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::array kBothWays{Via::file, Via::pipe};

// The promise under any damage: nothing is made up, and whatever is missing lies in a gap or past the end.
// Returns how many events are missing.
size_t expect_honest(const RandomTrace& trace, const Readback& back) {
  size_t found = 0;
  for (const PlainEvent& event : trace.events) {
    if (found < back.events.size() && back.events[found] == event) {
      ++found;
      continue;
    }
    const bool in_gap = std::ranges::any_of(back.gaps, [&](const Gap& gap) {
      return gap.reason != GapReason::lost && gap.begin <= event.time && event.time <= gap.end;
    });
    const bool outside =
        event.time < back.status.begin || (!back.status.complete && event.time >= back.status.end);
    if (!in_gap && !outside) {
      ADD_FAILURE() << "silently missing: " << testing::PrintToString(event);
      break;
    }
  }
  EXPECT_EQ(found, back.events.size()) << "an event was read that was never written";
  return trace.events.size() - found;
}

size_t samples_in_segment(const MemorySink& sink, uint32_t segment) {
  size_t count = 0;
  for (const StoredFrame& frame : sink.frames)
    count += frame.header.segment == segment ? frame.header.sample_count : 0;
  return count;
}

StoredFrame resealed(FrameHeader header, ByteSpan payload, TraceId id) {
  header.seal(id, payload);
  StoredFrame frame{header};
  append(frame.bytes, bytes_of(header));
  append(frame.bytes, payload);
  return frame;
}

TEST(Damage, AFlippedBitCostsItsEventsFrameOrAtMostItsSegment) {
  const RandomTrace trace(11, {.events = 1500, .chunk_bytes = 16 << 10, .segment_bytes = 7 << 10});
  ASSERT_GT(trace.sink.frames.back().header.segment, 2u);
  std::mt19937_64 random(1);
  for (size_t i = 0; i < trace.sink.frames.size(); ++i) {
    const FrameHeader& header = trace.sink.frames[i].header;
    for (const size_t within : {random() % sizeof header, header.frame_size() - 1}) {
      Bytes file = trace.sink.file();
      file[trace.sink.offset_of(i) + within] ^= 1 << random() % 8;
      for (const Via via : kBothWays) {
        SCOPED_TRACE(testing::Message() << "frame " << i << " of kind " << raw(header.kind) << ", byte "
                                        << within << (via == Via::pipe ? ", pipe" : ""));
        const Readback back = read_back(file, via);
        const size_t missing = expect_honest(trace, back);
        EXPECT_TRUE(back.status.damage_count > 0 || !back.status.complete);
        if (header.kind == FrameKind::definitions || header.kind == FrameKind::segment) {
          EXPECT_LE(missing, samples_in_segment(trace.sink, header.segment));
        } else {
          EXPECT_EQ(missing, header.sample_count);
        }
      }
    }
  }
}

TEST(Damage, ADamagedFileHeaderCostsNoEvent) {
  const RandomTrace trace(12);
  for (size_t at = 0; at < sizeof(FileHeader); at += 5) {
    Bytes file = trace.sink.file();
    file[at] ^= 0x10;
    for (const Via via : kBothWays) {
      const Readback back = read_back(file, via);
      EXPECT_EQ(expect_honest(trace, back), 0u);
      EXPECT_EQ(back.status.damage_count, 1u);
    }
  }
}

TEST(Damage, AFileWhoseFirstBlockIsGoneLosesOnlyItsFirstSegment) {
  const RandomTrace trace(12);
  Bytes file = trace.sink.file();
  std::fill_n(file.begin(), 4096, 0);
  const Readback back = read_back(file, Via::file);
  EXPECT_EQ(expect_honest(trace, back), samples_in_segment(trace.sink, 0));
  EXPECT_EQ(back.status.damage_count, 1u);
}

TEST(Damage, ACutOffFileGivesEveryWholeFrame) {
  const RandomTrace trace(13);
  const Bytes file = trace.sink.file();
  std::mt19937_64 random(2);
  for (int round = 0; round < 30; ++round) {
    const size_t size = trace.sink.offset_of(1) + random() % (file.size() - trace.sink.offset_of(1));
    size_t whole = 0;
    for (size_t i = 0; trace.sink.offset_of(i + 1) <= size; ++i)
      whole += trace.sink.frames[i].header.sample_count;
    for (const Via via : kBothWays) {
      const Readback back = read_back(ByteSpan(file).first(size), via);
      expect_honest(trace, back);
      EXPECT_EQ(back.events.size(), whole);
      EXPECT_FALSE(back.status.complete);
      EXPECT_EQ(back.status.damage_count, 0u);
    }
  }
}

TEST(Damage, BytesZeroedRemovedOrInsertedAreNeverSilent) {
  const RandomTrace trace(14), other(15);
  std::mt19937_64 random(3);
  for (int round = 0; round < 45; ++round) {
    Bytes file = trace.sink.file();
    const size_t length = 1 + random() % 9000;
    const auto at =
        file.begin() + trace.sink.offset_of(1) + random() % (file.size() - trace.sink.offset_of(1) - length);
    if (round % 3 == 0) std::fill_n(at, length, 0xff);
    if (round % 3 == 1) file.erase(at, at + length);
    if (round % 3 == 2) file.insert(at, other.sink.frames[2].bytes.begin(), other.sink.frames[2].bytes.end());
    for (const Via via : kBothWays) {
      SCOPED_TRACE(testing::Message() << "round " << round << (via == Via::pipe ? ", pipe" : ""));
      const Readback back = read_back(file, via);
      expect_honest(trace, back);
      EXPECT_TRUE(back.status.damage_count > 0 || !back.status.complete);
    }
  }
}

// Behind the checksums: a stranger can seal whatever they like.
TEST(Damage, ResealedNonsenseIsReadOrRefusedButNeverTrusted) {
  const RandomTrace trace(16, {.events = 400, .chunk_bytes = 8 << 10, .segment_bytes = 4 << 10});
  const TraceId id = trace.sink.file_header.trace_id;
  std::mt19937_64 random(4);
  Compressor compressor(1);
  Decompressor decompressor;
  size_t refused = 0;
  for (int round = 0; round < 800; ++round) {
    MemorySink sink = trace.sink;
    StoredFrame& frame = sink.frames[random() % sink.frames.size()];
    if (frame.header.table_size == 0) continue;
    const ByteSpan old_payload = ByteSpan(frame.bytes).subspan(sizeof(FrameHeader));
    Bytes table, payload;
    decompressor.decompress(old_payload.first(frame.header.table_size), 1 << 20, table);
    for (int change = 0; change < 3; ++change)
      table[random() % table.size()] = random() % 2 == 0 ? random() : random() % 4;
    compressor.compress(table, payload);
    FrameHeader header = frame.header;
    header.table_size = payload.size();
    append(payload, old_payload.subspan(frame.header.table_size));
    frame = resealed(header, payload, id);
    const Readback back = read_back(sink.file(), round % 4 == 0 ? Via::pipe : Via::file);
    EXPECT_LE(back.events.size(), trace.events.size());
    refused += back.status.damage_count > 0 ? 1 : 0;
  }
  EXPECT_GT(refused, 50u);
}

TEST(Damage, ATableThatWouldExpandPastTheLimitIsRefused) {
  RandomTrace trace(17);
  StoredFrame& frame =
      *std::ranges::find(trace.sink.frames, FrameKind::events, [](auto& f) { return f.header.kind; });
  Bytes payload;
  Compressor(1).compress(Bytes((size_t{64} << 20) + 1), payload);
  frame.header.table_size = payload.size();
  frame = resealed(frame.header, payload, trace.sink.file_header.trace_id);
  EXPECT_THAT(read_back(trace.sink.file(), Via::file).status.damage.at(0).what, HasSubstr("limit"));
}

TEST(Segments, AnyRunOfThemIsAWholeTrace) {
  const RandomTrace trace(18);
  for (uint32_t first = 1; first < trace.sink.frames.back().header.segment; ++first) {
    MemorySink sink = trace.sink;
    size_t dropped = 0;
    for (uint32_t segment = 0; segment < first; ++segment) dropped += samples_in_segment(sink, segment);
    std::erase_if(sink.frames, [&](const StoredFrame& frame) { return frame.header.segment < first; });
    for (const Via via : kBothWays) {
      const Readback back = read_back(sink.file(), via);
      EXPECT_EQ(expect_honest(trace, back), dropped);
      EXPECT_TRUE(back.status.complete);
      EXPECT_EQ(back.status.damage_count, 0u);
    }
  }
}

TEST(Segments, AWrappedRingGivesItsNewestSegmentsAtEveryMoment) {
  const RandomTrace trace(19, {.events = 6000, .chunk_bytes = 8 << 10, .segment_bytes = 6 << 10});
  constexpr size_t kRingSize = 50'000;
  ASSERT_GT(trace.sink.file().size(), 2 * kRingSize);
  FileHeader header = trace.sink.file_header;
  header.features = kFeatureRing;
  header.seal();
  Bytes ring(bytes_of(header).begin(), bytes_of(header).end());
  size_t at = ring.size(), written = 0;
  for (const StoredFrame& frame : trace.sink.frames) {
    if (at + frame.bytes.size() > kRingSize) ring.resize(std::exchange(at, sizeof header));
    ring.resize(std::max(ring.size(), at + frame.bytes.size()));
    std::ranges::copy(frame.bytes, ring.begin() + at);
    at += frame.bytes.size();
    written += frame.header.sample_count;
    if (frame.header.sequence % 7 != 6 && frame.header.kind != FrameKind::end) continue;
    const Readback back = read_back(ring, frame.header.kind == FrameKind::end ? Via::pipe : Via::file);
    expect_honest(trace, back);
    EXPECT_GE(back.events.size(),
              std::min(written, trace.events.size() * kRingSize / trace.sink.file().size() / 2));
    EXPECT_EQ(back.status.damage_count, 0u);
    EXPECT_EQ(back.status.complete, frame.header.kind == FrameKind::end);
  }
}

// Puts a frame of an unknown kind before the end frame's place, as a later kreel might.
Bytes with_unknown_frame(const RandomTrace& trace, uint16_t flags) {
  MemorySink sink = trace.sink;
  FrameHeader end = sink.frames.back().header, unknown = end;
  const Bytes end_payload(sink.frames.back().bytes.begin() + sizeof end, sink.frames.back().bytes.end());
  unknown.kind = FrameKind{900};
  unknown.flags = flags;
  unknown.table_size = 0;
  ++end.sequence;
  sink.frames.back() = resealed(unknown, Bytes(33, 1), sink.file_header.trace_id);
  sink.frames.push_back(resealed(end, end_payload, sink.file_header.trace_id));
  return sink.file();
}

TEST(Evolution, AnUnknownOptionalFrameIsSkipped) {
  const RandomTrace trace(20);
  for (const Via via : kBothWays) {
    const Readback back = read_back(with_unknown_frame(trace, 0), via);
    EXPECT_EQ(back.events, trace.events);
    EXPECT_TRUE(back.status.complete);
    EXPECT_EQ(back.status.damage_count, 0u);
  }
}

TEST(Evolution, WhatMustBeUnderstoodAndIsNotAsksForANewerKreel) {
  const RandomTrace trace(21);
  MemorySink newer = trace.sink, featured = trace.sink;
  ++newer.file_header.version;
  newer.file_header.seal();
  featured.file_header.features = 1 << 9;
  featured.file_header.seal();
  for (const Bytes& file : {with_unknown_frame(trace, kFrameRequired), newer.file(), featured.file()}) {
    for (const Via via : kBothWays) {
      EXPECT_THAT([&] { read_back(file, via); }, ThrowsMessage<Error>(HasSubstr("written by a newer kreel")));
    }
  }
}

TEST(WrongFiles, EachGetsItsOwnMessage) {
  const Bytes trace = RandomTrace(22).sink.file();
  const std::string as_if_text = "\xef\xbf\xbdKREEL\n" + std::string(200, 'x');
  const std::vector<std::pair<ByteSpan, std::string>> cases{{{}, "is empty"},
                                                            {as_byte_span("hello\n"), "not a kreel trace"},
                                                            {ByteSpan(trace).first(20), "cut off"},
                                                            {ByteSpan(trace).first(150), "cut off"},
                                                            {as_byte_span(as_if_text), "as if it were text"}};
  for (const auto& wrong : cases) {
    for (const Via via : kBothWays) {
      EXPECT_THAT([&] { read_back(wrong.first, via); }, ThrowsMessage<Error>(HasSubstr(wrong.second)));
    }
  }
  EXPECT_THAT([] { TraceReader::open("/"); }, ThrowsMessage<Error>(HasSubstr("is a directory")));
}

}  // namespace
}  // namespace kreel::test
