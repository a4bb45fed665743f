#include <gmock/gmock.h>

#include "format/file/read/trace_reader.h"
#include "support/decompressed.h"
#include "support/event_formats.h"
#include "support/json.h"
#include "support/trace_builder.h"

namespace kreel::test {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr uint64_t kHeap = 0xffff888012345000;

class Redact : public testing::Test {
 protected:
  struct Seen {
    std::string comm;
    std::map<std::string, uint64_t> numbers;
    std::map<std::string, std::string> texts;
  };

  std::vector<Seen> redact(const std::string& source, Arguments options = {}) {
    options.insert(options.begin(), {"redact", "-o", path, source});
    const Outcome outcome = kreel(options);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    std::vector<Seen> events;
    const TraceReader reader = TraceReader::open(path);
    for (Cursor cursor = reader.read(); const auto step = cursor.next();) {
      for (const Event& event : step->events) {
        Seen& seen = events.emplace_back(Seen{std::string(event.task->comm.view())});
        for (const Field& field : event.type->fields) {
          seen.numbers[field.name] = event.record.integer(field);
          if (field.holds_text()) seen.texts[field.name] = event.record.text(field);
        }
      }
    }
    return events;
  }

  // A sample in `function` of a program.
  void add_user_frame(const Module& module, uint64_t start, uint64_t offset, const std::string& function) {
    const Mapping mapping{start, start + 0x100000, offset, std::make_shared<const Module>(module)};
    const std::array frames{Location{start + 0x3000, &mapping, LocationKind::user_return}};
    const Task task;
    const std::array<uint64_t, 8> values{};
    const std::array<std::string_view, 1> texts{};
    trace.writer().add({TraceBuilder::kStart,
                        Cpu{0},
                        TypeId{0},
                        &task,
                        trace.writer().intern(frames),
                        {values.data(), texts.data()}});
    trace.writer().add_symbol(module, {offset + 0x2f00, 0x100, function});
  }

  TraceBuilder trace;
  TempDir folder;
  const std::string path = folder / "redacted";
};

TEST_F(Redact, LeavesNoMarkerAnywhere) {
  trace.info.host = "MARKhost";
  trace.info.command_line = {"kreel-record", "--", "MARKargument"};
  trace.info.scope.cgroup = "/MARKcgroup";
  trace.info.settings.set("some.setting", "MARKsetting");
  EventType& probe = trace.declare(
      "uprobe:MARKfunction", "path:string blob:bytes comm:bytes sample_stack:bytes", EventSource::probe);
  probe.filter = R"(path ~ "*MARKfilter*" || comm == 'MARKcomm')";
  probe.attributes.set("alias", "MARKalias");
  probe.selector =
      R"(uprobe:MARKfunction@"/MARKbinary"(path=\"MARKconstant")/path == "MARKfilter"/alias=MARKalias/)";
  trace.declare("kmem:kmem_cache_alloc", "name:string");
  trace.declare("printk:console", "msg:string");
  trace.task(5, "MARKtask")
      .add("uprobe:MARKfunction", {{"path", "/MARKfield"},
                                   {"blob", "\0\1MARKblob"s},
                                   {"comm", "a\0MARKstale"s},
                                   {"sample_stack", "MARKstack"}});
  trace.add("kmem:kmem_cache_alloc", {{"name", "dentry(12:MARKservice)"}});
  for (const char* message : {"MARKmessage", "BUG: soft lockup - CPU#1 stuck for 22s! [MARKspin:7] MARKtail",
                              "Kernel panic - MARKpanic"})
    trace.add("printk:console", {{"msg", message}});
  trace.add("kreel:mark", {{"text", "MARKmark"}});
  trace.add("kreel:counter", {{"group", "network"}, {"name", "MARKdevice.rx_bytes_total"}});
  add_user_frame({ModuleKey{1}, ModuleKind::file, "/MARKfolder/MARKprogram", "MARKbuild"}, 0x7f0000000000, 0,
                 "MARKsymbol");
  const std::string source = trace.finish(1s);
  ASSERT_THAT(decompressed_bytes(source), HasSubstr("MARKstack"));

  const auto events = redact(source, {"--strip-symbols"});
  const std::string bytes = decompressed_bytes(path);
  EXPECT_EQ(bytes.find("MARK"), std::string::npos)
      << bytes.substr(std::min(bytes.find("MARK"), bytes.size()), 20);
  EXPECT_EQ(events.at(0).texts.at("sample_stack"), "");
}

TEST_F(Redact, OfAJitNameKeepsOnlyTheFunction) {
  trace.declare("test:sample", "");
  const std::vector<std::pair<std::string, std::string>> names{
      {"JS:*work /srv/MARK/app.js:1:5", "JS:*work code"},
      {"RegExp:^MARK$", "code"},
      {"RegExp.< src: 'MARK' flags: ''", "code"},
      {"JS:~ /MARK.js:1:1", "JS:~ code"},
      {"JS:*/MARK/key a.js:1", "JS:* code"},
      {"Eval:~ MARK", "code"},
      {"py::work:/MARK/app.py", "py::work code"},
      {"int a.B.run(int, a.C[])", "int a.B.run(int, a.C[])"},
      {"void a.B$$Lambda/0xMARK.run()", "void a.B$$Lambda code"},
      {"plain_name", "plain_name"},
      {"TRACE_1::/MARK/a.lua:3", "code"}};
  uint64_t key = 0;
  for (const auto& [name, kept] : names)
    add_user_frame({ModuleKey{++key}, ModuleKind::jit, "/tmp/perf-1.map"}, 0x7f0000000000, 0x7f0000000000,
                   name);
  const std::string source = trace.finish(1s);
  redact(source);
  EXPECT_THAT(decompressed_bytes(path), Not(HasSubstr("MARK")));
  const std::vector<Json> events = kreel_json_lines({"trace", path});
  for (size_t i = 0; i < names.size(); ++i)
    EXPECT_THAT(events.at(i).at("stack").at(0), StartsWith(names[i].second));
  EXPECT_THAT(kreel({"info", "--privacy", source}).out,
              testing::ContainsRegex("text in JIT names.*replaces"));
}

TEST_F(Redact, HidesAUserAddressInAnyWideFieldThatIsNotNamedAsAnAmount) {
  constexpr uint64_t kUser = 0x7f12'3456'7000;
  trace.declare("test:wide", "buffer arg1 expires sector runtime_ns");
  trace.add("test:wide",
            {{"buffer", kUser}, {"arg1", 42}, {"expires", kUser}, {"sector", kUser}, {"runtime_ns", kUser}});
  const Seen seen = redact(trace.finish(1s)).at(0);
  EXPECT_NE(seen.numbers.at("buffer"), kUser);
  EXPECT_EQ(seen.numbers.at("arg1"), 42U);
  for (const char* name : {"expires", "sector", "runtime_ns"})
    EXPECT_EQ(seen.numbers.at(name), kUser) << name;
}

TEST_F(Redact, HidesAnIpAddressThatAProbeFetchesUnderAnyName) {
  constexpr uint64_t kHost = 0x0501a8c0;
  trace.declare("kprobe:connect", "arg1 peer:u32 fd:s32 ret:s32 size", EventSource::probe);
  trace.add("kprobe:connect", {{"arg1", kHost}, {"peer", kHost}, {"fd", 7}, {"ret", -2}, {"size", kHost}});
  const auto numbers = redact(trace.finish(1s)).at(0).numbers;
  EXPECT_NE(numbers.at("arg1"), kHost);
  EXPECT_EQ(numbers.at("peer"), numbers.at("arg1"));
  EXPECT_EQ(numbers.at("fd"), 7U);
  EXPECT_EQ(numbers.at("ret"), static_cast<uint64_t>(-2));
  EXPECT_EQ(numbers.at("size"), kHost);
}

TEST_F(Redact, HidesTheLowHeapOfAFixedAddressProgramAlikeInEveryField) {
  constexpr uint64_t kLow = 0x2a4022a0;
  trace.declare("uprobe:work", "ptr obj narrow:u32 gfp_flags", EventSource::probe);
  trace.add("uprobe:work", {{"ptr", kLow}, {"obj", kLow}, {"narrow", kLow}, {"gfp_flags", kLow}});
  const auto numbers = redact(trace.finish(1s)).at(0).numbers;
  EXPECT_NE(numbers.at("ptr"), kLow);
  EXPECT_EQ(numbers.at("obj"), numbers.at("ptr"));
  EXPECT_EQ(numbers.at("narrow"), numbers.at("ptr"));
  EXPECT_EQ(numbers.at("gfp_flags"), kLow);
}

TEST_F(Redact, ClearsWhatAnOlderRecorderStoredBehindABulkFree) {
  trace.declare("kprobe:kmem_cache_free_bulk", "count objects:3", EventSource::probe);
  const Task task;
  const std::array<uint64_t, 4> values{1, kHeap, 0x4b52414d, 0x4b52414d};
  trace.writer().add({TraceBuilder::kStart, Cpu{0}, TypeId{0}, &task, StackRef::none, {values.data()}});
  redact(trace.finish(1s));
  const Json objects = kreel_json_lines({"trace", path}).at(0).at("fields").at("objects");
  EXPECT_NE(objects.at(0), 0);
  EXPECT_EQ(objects.at(1), 0);
  EXPECT_EQ(objects.at(2), 0);
}

TEST_F(Redact, GivesATaskOneNameAndKeepsTheKernelsNames) {
  trace.declare("sched:sched_switch", "prev_comm:string next_comm:string");
  trace.declare("kmem:kmem_cache_free", "name:string");
  trace.task(5, "postgres").add("sched:sched_switch", {{"prev_comm", "postgres"}, {"next_comm", "nginx"}});
  for (const char* name : {"kworker/u8:2", "migration/12", "jbd2/nvme0n1p2-8", "", "migration/db"})
    trace.task(6, name).add("kmem:kmem_cache_free", {{"name", "kmalloc-192"}});
  const std::string source = trace.finish(1s);

  const auto events = redact(source);
  EXPECT_THAT(events[0].comm, StartsWith("task-"));
  EXPECT_EQ(events[0].texts.at("prev_comm"), events[0].comm);
  EXPECT_NE(events[0].texts.at("next_comm"), events[0].comm);
  EXPECT_EQ(events[1].texts.at("name"), "kmalloc-192");
  EXPECT_EQ(events[1].comm, "kworker/u8:2");
  EXPECT_EQ(events[2].comm, "migration/12");
  EXPECT_EQ(events[3].comm, "jbd2/nvme0n1p2-");
  EXPECT_EQ(events[4].comm, "");
  EXPECT_THAT(events[5].comm, StartsWith("task-"));
  EXPECT_NE(redact(source)[0].comm, events[0].comm) << "each run has a secret of its own";
}

TEST_F(Redact, HidesAddressesAndTheirDistancesButNoOtherNumber) {
  trace.declare(
      make_format({{"void * ptr", 8}, {"unsigned long arg", 8}, {"s64 now", 8, true}, {"long ret", 8, true}})
          .type);
  constexpr uint64_t kUser = 0x7f1234567abc, kUptime = 0x7f0000000000;
  for (const uint64_t address :
       {kHeap + 0x40, kHeap + 0x1040, kHeap + 0x40, kUser, uint64_t{0}, uint64_t{0x10}})
    trace.add("test:sample", {{"ptr", address}, {"arg", address}, {"now", kUptime}, {"ret", -4095}});

  const auto events = redact(trace.finish(1s));
  const auto ptr = [&](size_t index) { return events[index].numbers.at("ptr"); };
  EXPECT_NE(ptr(0), kHeap + 0x40);
  EXPECT_GE(ptr(0), 0xffff800000000000);
  EXPECT_EQ(ptr(0) & 0xfff, 0x40U);
  EXPECT_NE(ptr(1) - ptr(0), 0x1000U);
  EXPECT_EQ(ptr(2), ptr(0));
  EXPECT_NE(ptr(3), kUser);
  EXPECT_LT(ptr(3), uint64_t{1} << 47);
  EXPECT_EQ(ptr(4), 0U);
  EXPECT_EQ(ptr(5), 0x10U);
  for (const Seen& event : events) {
    EXPECT_EQ(event.numbers.at("arg"), event.numbers.at("ptr"));
    EXPECT_EQ(event.numbers.at("now"), kUptime);
    EXPECT_EQ(event.numbers.at("ret"), static_cast<uint64_t>(-4095));
  }
}

TEST_F(Redact, HidesAddressesInFieldsWhoseNamesDoNotSuggestOne) {
  trace.declare(
      make_format({{"u64 buf", 8}, {"u64 token", 8}, {"u64 when", 8}, {"u64 unprinted", 8}, {"u64 sport", 8}},
                  R"("%#llx %p %llu", REC->buf, (void *)REC->token, REC->when)")
          .type);
  constexpr uint64_t kUser = 0x7f1234567abc;
  for (const uint64_t value : {kHeap, kUser, uint64_t{0x8000}})
    trace.add("test:sample",
              {{"buf", value}, {"token", value}, {"when", value}, {"unprinted", value}, {"sport", value}});

  const auto events = redact(trace.finish(1s));
  for (const char* name : {"buf", "token", "when", "unprinted", "sport"})
    EXPECT_NE(events.at(0).numbers.at(name), kHeap) << name;
  for (const char* name : {"buf", "token", "when", "unprinted", "sport"})
    EXPECT_NE(events.at(1).numbers.at(name), kUser) << name;
  EXPECT_EQ(events.at(2).numbers.at("buf"), 0x8000U) << "flags stay";
}

TEST_F(Redact, KeepsDistinctPagesDistinctOnA32BitMachine) {
  trace.info.architecture = "armv7l";
  trace.declare("kmem:kfree", "ptr:u32");
  constexpr uint64_t kPages = 20000;
  for (uint64_t page = 0; page < kPages; ++page) trace.add("kmem:kfree", {{"ptr", 0xc0000000 + page * 4096}});
  std::set<uint64_t> hidden;
  for (const Seen& event : redact(trace.finish(1s))) hidden.insert(event.numbers.at("ptr"));
  EXPECT_EQ(hidden.size(), kPages);
  EXPECT_GT(*hidden.rbegin(), 0xc0000000 + kPages * 4096);
  EXPECT_LT(*hidden.rbegin(), 0xfffff000);
}

TEST_F(Redact, KeepsAFreeByAnRcuHeadInTheNextPage) {
  trace.declare("kmem:kmalloc", "ptr bytes_alloc");
  trace.declare("kmem:kfree", "ptr");
  trace.declare("kprobe:kvfree_call_rcu", "head object", EventSource::probe);
  trace.add("kmem:kmalloc", {{"ptr", kHeap + 0xfc0}, {"bytes_alloc", 192}});
  trace.add("kprobe:kvfree_call_rcu", {{"head", kHeap + 0x1040}, {"object", 0x80}});
  trace.add("kmem:kmalloc", {{"ptr", kHeap}, {"bytes_alloc", 64}});
  redact(trace.finish(1s));
  const Json leaks = kreel_json({"kmemleak", path}).at("leaks");
  ASSERT_EQ(leaks.size(), 1U);
  EXPECT_EQ(leaks[0].at("bytes"), 64);
}

TEST_F(Redact, GivesAHostOneAddressInEveryForm) {
  trace.declare(
      make_format({{"__u8 v4[4]", 4}, {"__u8 v6[16]", 16}, {"__u8 peer[28]", 28}, {"__be32 nexthop", 4}},
                  R"("%pI4 %pI6c %pISpc", REC->v4, REC->v6, REC->peer)")
          .type);
  const std::string host = "\x0a\x01\x02\x03", mapped = std::string(10, '\0') + "\xff\xff",
                    port = "\x02\0\x01\xbb"s;
  trace.add("test:sample", {{"v4", host},
                            {"v6", mapped + host},
                            {"peer", port + host + std::string(20, 'x')},
                            {"nexthop", 0x0302010a}});
  const Seen event = redact(trace.finish(1s)).at(0);
  const std::string hidden = event.texts.at("v4");
  EXPECT_NE(hidden, host);
  EXPECT_EQ(event.texts.at("v6"), mapped + hidden);
  EXPECT_EQ(std::string(event.texts.at("peer")).erase(2, 2), "\x02\0"s + hidden + std::string(20, '\0'));
  EXPECT_EQ(event.numbers.at("nexthop"), load<uint32_t>(as_byte_span(hidden).data()));
}

TEST_F(Redact, KeepsFunctionNamesWithoutTheirAddresses) {
  trace.declare("test:call", "site:symbol").filter = "site == " + std::to_string(trace.address_of("caller"));
  constexpr uint64_t kJit = 0x7f55aa000000;
  add_user_frame({ModuleKey{1}, ModuleKind::file, "/opt/app", "id"}, 0x55aa00000000, 0x1000, "serve");
  add_user_frame({ModuleKey{2}, ModuleKind::jit, "/tmp/perf-1.map"}, kJit, kJit, "jitted");
  trace.stack({"leaf", "root"}).add("test:call", {{"site", trace.address_of("caller")}});
  const std::string source = trace.finish(1s);

  const auto events = redact(source);
  const auto lines = kreel_json_lines({"trace", path});
  EXPECT_EQ(lines.at(0).at("stack"), Json({"serve"}));
  EXPECT_EQ(lines.at(1).at("stack"), Json({"jitted"}));
  EXPECT_EQ(lines.at(2).at("stack"), Json({"leaf", "root"}));
  EXPECT_THAT(kreel({"trace", path}).out, HasSubstr("caller+0x10"));
  const std::string filter = kreel_json({"info", path}).at("types").at(0).at("filter");
  EXPECT_EQ(std::stoull(filter.substr(filter.find("0x")), nullptr, 16), events.at(2).numbers.at("site"));
  for (const uint64_t address : {kJit, kJit + 0x2f00, uint64_t{0xffffffff81000000}}) {
    EXPECT_THAT(decompressed_bytes(source), HasSubstr(as_text(bytes_of(address))));
    EXPECT_EQ(decompressed_bytes(path).find(as_text(bytes_of(address))), std::string::npos);
  }

  redact(source, {"--strip-symbols"});
  EXPECT_THAT(kreel({"trace", path}).out, Not(HasSubstr("serve")));
  EXPECT_EQ(kreel_json_lines({"trace", path}).at(2).at("stack"), Json({"leaf", "root"}));
}

TEST_F(Redact, WorksFromAPipeToAPipe) {
  trace.declare("test:tick", "value");
  trace.task(5, "private").add("test:tick", {{"value", 42}});
  const std::string out = shell("cat " + trace.finish(1s) + " | kreel redact -o - - | kreel trace -").out;
  EXPECT_THAT(out, HasSubstr("value=42"));
  EXPECT_THAT(out, Not(HasSubstr("private")));
}

TEST_F(Redact, PrivacyListsWhatIsThereAndItsFate) {
  trace.declare("test:open", "path:string");
  trace.task(5, "postgres").add("test:open", {{"path", "/etc/secret"}});
  add_user_frame({ModuleKey{1}, ModuleKind::file, "/opt/app", "id"}, 0x55aa00000000, 0, "serve");
  std::map<std::string, std::string> rows;
  const Json report = kreel_json({"info", "--privacy", trace.finish(1s)});
  for (const Json& row : report.at("reveals"))
    rows[row.at("kind")] = row.at("redact").get<std::string>() + " " + row.at("values").dump();
  EXPECT_EQ(rows["host name"], R"(replaces ["built"])");
  EXPECT_EQ(rows["task names"], R"(replaces ["postgres"])");
  EXPECT_EQ(rows["text"], R"(replaces ["/etc/secret"])");
  EXPECT_EQ(rows["paths"], R"(replaces ["/opt/app"])");
  EXPECT_EQ(rows["user functions"], R"(keeps, or strips ["serve"])");
  EXPECT_EQ(rows["kernel"], R"(keeps ["6.1.0"])");
}

}  // namespace
}  // namespace kreel::test
