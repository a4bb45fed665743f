// BPF maps, as bpf.var.
#include "end_to_end/script/scripts.h"
#include "format/system/bpf/map_note.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

constexpr uint64_t operator""_u(unsigned long long number) { return number; }

class ScriptMaps : public Scripts {
 protected:
  void add(Duration time, MapNote note, const BpfLayout& layout, const std::vector<BpfEntry>& entries) {
    append_layout(note.data, layout);
    for (const BpfEntry& entry : entries) {
      for (const auto& cells : {entry.key, entry.value}) {
        for (const BpfCell& cell : cells) append_cell(note.data, cell);
      }
    }
    const Task nobody;
    trace.writer().add({TraceBuilder::kStart + time, Cpu::none, type, &nobody, {}, MapRecord(note).get()});
  }

  std::string with_bpf(const std::string& lua) const { return "local bpf = require 'bpf'; " + lua; }

  TraceBuilder trace;
  TypeId type = trace.declare(make_map_note_type()).id;
  const BpfLayout plain{.key = {{}}, .value = {{}}};
};

// The guest wrote 1 byte 10 times, 100 bytes 300 times and 4096 bytes 50 times.
TEST_F(ScriptMaps, TheExampleDrawsAGuestsWriteSizes) {
  const std::string recorded = source_path("testdata/6.1/bpf/trace.kreel");
  Rows rows = histogram_rows(run_file(example("bpf_histogram"), {recorded, "size_log2"}).out);
  std::erase_if(rows, [](const auto& row) { return row.second == 0; });

  EXPECT_EQ(rows, (Rows{{"1", 10}, {"64", 300}, {"4096", 50}}));
  EXPECT_EQ(output(with_bpf("shark.on_end(function() print(bpf.var.writes, bpf.var.bytes) end)"), {recorded}),
            "360\t234810\n");
}

TEST_F(ScriptMaps, FollowTheirReadings) {
  add(1s, {.name = "counts"}, plain, {{{1_u}, {10_u}}, {{2_u}, {20_u}}});
  add(2s, {.name = "counts"}, plain, {{{1_u}, {15_u}}});
  trace.finish(3s);
  const std::string lua = with_bpf(R"(
    local held, copy = bpf.var.counts
    set_interval(function() print(held[1], bpf.var.counts[2]); copy = copy or held[1] and bpf.copy_map(held) end, 800)
    shark.on_end(function() print(copy[1]) end))");

  EXPECT_EQ(output(lua, {trace.path()}), "nil\tnil\n10\t20\n15\tnil\n10\n");
  EXPECT_EQ(output(lua, {"--from", "1.1s", "--to", "1.95s", trace.path()}), "10\t20\n10\n");
}

TEST_F(ScriptMaps, HoldStructsTextAndWideNumbers) {
  const BpfField text{"comm", BpfFieldKind::text};
  add(1s, {.name = "flows"}, {.key = {{"pid"}, text}, .value = {{"peer.port"}, {"cpus[1].slots", {}, 2}}},
      {{{7_u, "a,\x1b"}, {80_u, 3_u, 4_u}}});
  add(1s, {.name = "owners"},
      {.key = {{"", BpfFieldKind::address}}, .value = {{"", BpfFieldKind::signed_number}}},
      {{{0xffff888000000001_u}, {INT64_MIN + 1}}});
  add(1s, {.name = "total", .is_cut_short = true}, {.value = {{}}}, {{{}, {42_u}}});

  const Outcome outcome = run_script(with_bpf(R"(
    shark.on_end(function()
      bpf.print_map(bpf.var.flows)
      bpf.print_map(bpf.var.owners)
      print(select(2, next(bpf.var.flows)).cpus[1].slots[0], bpf.var.total + 1)
    end))"),
                                     {trace.finish(2s)});
  EXPECT_EQ(outcome.out,
            "7,a\\,\\x1b\t{cpus={1={slots={0=3, 1=4}}}, peer={port=80}}\n"
            "0xffff888000000001\t-9223372036854775807\n3\t43\n");
  EXPECT_THAT(outcome.err, HasSubstr("'total' was too large to store whole"));
}

TEST_F(ScriptMaps, OneThatIsMissingIsAnError) {
  add(1s, {.name = "counts"}, plain, {});
  EXPECT_THAT(
      failure(with_bpf("shark.on_end(function() x = bpf.var.cuonts end)"), {trace.finish(2s)}),
      HasSubstr("test.lua:1: the trace has no reading of a BPF map 'cuonts'; did you mean 'counts'?"));

  TraceBuilder without;
  without.declare("a:one", "");
  without.add("a:one").finish(1s);
  for (const char* lua : {"x = bpf.var.counts", "shark.on_end(function() x = bpf.var.counts end)"}) {
    EXPECT_THAT(failure(with_bpf(lua), {without.path()}),
                AllOf(HasSubstr("test.lua:1: "), HasSubstr("kreel-record --bpf PROG.o")));
  }
}

}  // namespace
}  // namespace kreel::test
