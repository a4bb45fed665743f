#include "recorder/machine/kernel_symbols.h"

#include <gtest/gtest.h>

#include "support/paths.h"

namespace kreel {

using namespace recorder;

namespace {

const std::string kCore = R"(ffffffff81000000 T first
ffffffff81000000 T _stext
ffffffff81000100 t twin
ffffffff81000170 T __pfx_schedule
ffffffff81000180 T schedule
ffffffff81000200 t twin
ffffffff81000220 T _etext
ffffffff82000000 D some_data
ffffffff83000000 t init_only
)";

class KernelSymbolsTest : public testing::Test {
 protected:
  void show(const std::string& kallsyms, const std::string& modules) {
    test::write_file(folder / "kallsyms", kallsyms);
    test::write_file(folder / "modules", modules);
    symbols.load();
  }

  std::string name(uint64_t address) {
    const Mapping* mapping = symbols.kernel_mapping(address);
    const Symbol* symbol =
        mapping != nullptr ? symbols.symbol(*mapping->module, mapping->offset_of(address)) : nullptr;
    return symbol != nullptr ? mapping->module->name + ":" + symbol->name : "";
  }

  test::TempDir folder;
  KernelSymbols symbols{{folder / "kallsyms", folder / "modules", folder / "notes"}};
};

TEST_F(KernelSymbolsTest, OnlyAnAddressInsideAFunctionHasItsName) {
  show(kCore, "");
  EXPECT_EQ(name(0xffffffff81000001), "kernel:first");
  EXPECT_EQ(name(0xffffffff810001ff), "kernel:schedule");
  EXPECT_EQ(name(0xffffffff81000220), "");
  EXPECT_EQ(name(0xffffffff83000001), "");
  EXPECT_EQ(name(0x1000), "");
}

TEST_F(KernelSymbolsTest, AFrameFromProcPicksAmongNamesakesByItsSize) {
  show(kCore, "");
  EXPECT_EQ(symbols.address_of_frame("twin+0x5/0x70"), 0xffffffff81000105);
  EXPECT_EQ(symbols.address_of_frame("twin+0x5/0x20"), 0xffffffff81000205);
  EXPECT_EQ(symbols.address_of_frame("gone+0x5/0x20 [module]"), std::nullopt);
  EXPECT_EQ(symbols.address_of_frame("0x0"), std::nullopt);
}

TEST_F(KernelSymbolsTest, AModuleDoesNotReachOverItsNeighbour) {
  show(kCore + "ffffffffc0001000 t one\t[a]\nffffffffc0002010 t two\t[b]\nffffffffc0002100 r table\t[b]\n",
       "a 65536 0 - Live 0xffffffffc0001000\nb 4096 0 - Live 0xffffffffc0002000 (O)\n");
  EXPECT_EQ(name(0xffffffffc0001fff), "a:one");
  EXPECT_EQ(name(0xffffffffc0002001), "");
  EXPECT_EQ(name(0xffffffffc0002011), "b:two");
  EXPECT_EQ(name(0xffffffffc0002100), "");
}

TEST_F(KernelSymbolsTest, GeneratedCodeHasItsAnnouncedNameAndSize) {
  show(kCore, "");
  symbols.note_program({}, {0xffffffffc0001000, 0x10, "bpf_prog_x"});
  symbols.begin_round(kEndOfTime);
  EXPECT_EQ(name(0xffffffffc0001008), "bpf:bpf_prog_x");
  EXPECT_EQ(name(0xffffffffc0001010), "");
}

TEST_F(KernelSymbolsTest, HiddenAddressesNameNothing) {
  show("0000000000000000 T _stext\n0000000000000000 T schedule\n0000000000000000 T _etext\n", "");
  EXPECT_TRUE(symbols.is_hidden());
  EXPECT_EQ(name(0xffffffff81000001), "");
  EXPECT_EQ(symbols.address_of("schedule"), std::nullopt);
}

}  // namespace
}  // namespace kreel
