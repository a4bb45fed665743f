// Files that any user can have a root recorder, or the reader of its trace, look at.
#include <elf.h>

#include <span>

#include "workshop.h"

namespace kreel::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class StrangersFiles : public Workshop {
 protected:
  // Runs a command, and gives its peak memory.
  uint64_t mebibytes_of(const std::string& command) const {
    last_ = sh("/usr/bin/time -o peak -f %M " + command);
    return std::stoull(read_file(folder_ / "peak")) / 1024;
  }

  // Changes the headers of bin/planted, which still runs, and makes the file sparse and 2 GiB long.
  template <typename Change>
  void distort(Change change) const {
    std::string file = read_file(folder_ / "bin/planted");
    auto* header = reinterpret_cast<Elf64_Ehdr*>(file.data());
    change(*header, std::span(reinterpret_cast<Elf64_Shdr*>(&file[header->e_shoff]), header->e_shnum));
    write_file(folder_ / "bin/planted", file);
    sh("truncate -s 2G bin/planted");
  }

  static void lengthen_symbols(Elf64_Ehdr& /*header*/, std::span<Elf64_Shdr> sections) {
    std::ranges::find(sections, uint32_t{SHT_SYMTAB}, &Elf64_Shdr::sh_type)->sh_size = sizeof(Elf64_Sym)
                                                                                       << 26;
  }

  static constexpr const char* kSmallRecorder = "kreel-record -q --max-memory 32M ";
  mutable Outcome last_;
};

TEST_F(StrangersFiles, MillionsOfSectionsCostTheRecorderNothing) {
  build();
  distort([](Elf64_Ehdr& header, std::span<Elf64_Shdr> sections) {
    header.e_shnum = 0;
    sections[0].sh_size = 8'000'000;
  });
  Process program({folder_ / "bin/planted", "create", folder_ / "started", "await", folder_ / "end"});
  await("started");
  EXPECT_LE(mebibytes_of(kSmallRecorder + std::string("--preset profile -d 300ms -p ") +
                         std::to_string(program.pid())),
            40U);
  EXPECT_LE(
      mebibytes_of(kSmallRecorder + std::string("-e '") + kMarks + "' -- bin/planted mark sleep-ms 200"),
      40U);
}

TEST_F(StrangersFiles, AHugeSymbolTableCostsNeitherAProbeNorTheReader) {
  build();
  distort(lengthen_symbols);
  EXPECT_LE(mebibytes_of(kSmallRecorder + std::string("-e 'uprobe:planted_outer@\"bin/planted\"//stack/' "
                                                      "--no-user-symbols -- bin/planted mark sleep-ms 100")),
            40U);
  EXPECT_LE(mebibytes_of("kreel trace trace.kreel"), 200U);
  EXPECT_THAT(last_.err, HasSubstr("bin/planted was not read: its sections would take"));
}

TEST_F(StrangersFiles, CompressedSectionsAreNotInflatedPastALimit) {
  sh("truncate -s 400M zeros; xz -0 -T1 <zeros >zeros.xz");
  for (const std::string change :
       {"strip bin/planted; objcopy --add-section .gnu_debugdata=zeros.xz bin/planted",
        "objcopy --update-section .debug_str=zeros bin/planted; objcopy --compress-debug-sections=zlib "
        "bin/planted",
        "objcopy --update-section .debug_str=zeros bin/planted; objcopy --compress-debug-sections=zlib-gnu "
        "bin/planted"}) {
    build("-g");
    sh(change + "; head -c 30M /dev/zero >>bin/planted");
    record("-- bin/planted mark sleep-ms 100");
    EXPECT_LE(mebibytes_of("kreel trace trace.kreel"), 200U) << change;
    EXPECT_THAT(last_.err, HasSubstr("bin/planted was not read")) << change;
  }
}

TEST_F(StrangersFiles, AProgramWithVeryManySectionsIsNamedAtReplay) {
  sh(R"(for i in $(seq 4200); do echo ".section part$i,\"\"; .byte 0"; done >parts.s)");
  build("parts.s -z noexecstack");
  record("-- bin/planted mark sleep-ms 100");
  EXPECT_THAT(stacks(), ElementsAre(HasFrames(kMarkFrames)));
}

TEST_F(StrangersFiles, SmallCompressedSymbolsAreStillRead) {
  build();
  sh("objcopy --only-keep-debug bin/planted names; xz names; strip bin/planted; "
     "objcopy --add-section .gnu_debugdata=names.xz bin/planted");
  record("-- bin/planted mark sleep-ms 100");
  EXPECT_THAT(stacks(), ElementsAre(HasFrames(kMarkFrames)));
}

TEST_F(StrangersFiles, AFileOfRootsThatIsMountedAsAPerfMapIsNotRead) {
  build();
  sh("chmod 755 . bin; mkdir -m 755 roots");
  for (const std::string mount : {"mount -t tmpfs none /tmp; touch /tmp/perf-$$.map; mount --no-canonicalize "
                                  "--bind roots/perf-$$.map /tmp/perf-$$.map",
                                  "mount --no-canonicalize --bind roots /tmp"}) {
    write_file(folder_ / "runtime.sh",
               "umask 077; echo '0 7fffffffffff top_secret' >roots/perf-$$.map\n" + mount +
                   "\nexec setpriv --reuid 65534 bin/planted sleep-ms 100 run-slot 0 sleep-ms 1200");
    record("-- unshare -m sh -e runtime.sh");
    EXPECT_THAT(replay("trace trace.kreel").out,
                testing::AllOf(HasSubstr("perf-"), Not(HasSubstr("top_secret"))))
        << mount;
  }
}

}  // namespace
}  // namespace kreel::test
