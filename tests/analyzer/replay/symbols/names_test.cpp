#include <gmock/gmock.h>

#include "analyzer/replay/symbols/demangler.h"
#include "format/base/error.h"
#include "format/file/read/symbol_table.h"
#include "format/model/elf_names.h"
#include "format/system/process/stack_copy.h"

namespace kreel {

using namespace analyzer;

namespace {

std::string demangled(const std::string& name) { return Demangler().demangle(name); }

// Each argument is a pair of the one before it, so `levels` of them stand for 2^levels types.
std::string doubling_types(int levels) {
  const auto reference = [](int index) {
    const std::string digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return "S" + (index >= 36 ? digits.substr(index / 36, 1) : "") + digits[index % 36] + "_";
  };
  std::string text = "1AIiiE";
  for (int i = 1; i < levels; ++i) text += "S0_I" + reference(i) + reference(i) + "E";
  return text;
}

TEST(Demangler, GivesSourceNamesWithoutParametersOrHashes) {
  EXPECT_EQ(demangled("_ZN4shop4Cart3addEi"), "shop::Cart::add");
  EXPECT_EQ(demangled("_ZNSt6vectorIiSaIiEE9push_backEOi"),
            "std::vector<int, std::allocator<int> >::push_back");
  EXPECT_EQ(demangled("_ZN4core3ptr13drop_in_place17h0123456789abcdefE"), "core::ptr::drop_in_place");
  EXPECT_EQ(demangled("_RNvNtCs1234_4shop4cart3add"), "shop::cart::add");
  EXPECT_EQ(demangled("_ZN31a_namespace_with_a_tedious_name34dispatch_to_all_of_the_subscribersEv"),
            "a_namespace_with_a_tedious_name::dispatch_to_all_of_the_subscribers");
}

TEST(Demangler, LeavesOtherNamesAlone) {
  for (const char* name : {"main", "i", "_Z", "_R", "_Zzzz", ""}) EXPECT_EQ(demangled(name), name);
}

TEST(Demangler, LeavesANameThatWouldNeverEnd) {
  EXPECT_EQ(demangled("_Z1fI" + doubling_types(2) + "Evv"), "f<A<int, int>, A<A<int, int>, A<int, int> > >");
  for (const std::string& name :
       {"_Z1fI" + doubling_types(60) + "Evv", "_Z1fIDpFv" + doubling_types(60) + "EEvv",
        "_Z1fI" + std::string(100000, 'P') + "iEvv"}) {
    EXPECT_EQ(demangled(name), name);
  }
}

TEST(AliasChoice, PrefersTheNameThatCallersWrite) {
  AliasChoice choice;
  choice.offer("w", true);
  choice.offer("__write", false);
  choice.offer("write@@GLIBC_2.2.5", false);
  choice.offer("write64", false);
  EXPECT_EQ(choice.name(), "write");
}

constexpr ModuleKey kModule{1};

std::string name_at(const SymbolTable& table, uint64_t offset) {
  const Symbol* symbol = table.find(kModule, offset);
  return symbol != nullptr ? symbol->name : "none";
}

TEST(SymbolTable, FindsAFunctionAroundAnotherButNeverTheNearest) {
  SymbolTable table;
  table.add(kModule, {100, 100, "outer"});
  table.add(kModule, {120, 10, "inner"});
  table.add(ModuleKey{0}, {0, 1000, "of another module"});
  EXPECT_EQ(name_at(table, 99), "none");
  EXPECT_EQ(name_at(table, 125), "inner");
  EXPECT_EQ(name_at(table, 199), "outer");
  EXPECT_EQ(name_at(table, 200), "none");
}

TEST(SymbolTable, GivesASourceOnlyForItsOwnPlace) {
  SymbolTable table;
  table.add(kModule, {100, 100, "f", {{"", "f.c", 7}}, 5});
  EXPECT_THAT(table.find(kModule, 105)->source, testing::ElementsAre(SourceFrame{"", "f.c", 7}));
  EXPECT_THAT(table.find(kModule, 106)->source, testing::IsEmpty());
}

TEST(SymbolTable, NamesNothingInAWithdrawnRangeInWhateverOrderTheyCome) {
  SymbolTable table;
  table.add(kModule, {0, 1000, "early"});
  for (uint64_t start = 110; start < 400; start += 10) table.add(kModule, {start, 1, ""});
  table.add(kModule, {100, 400, ""});
  table.add(kModule, {450, 10, "late"});
  EXPECT_EQ(name_at(table, 99), "early");
  EXPECT_EQ(name_at(table, 455), "none");
  EXPECT_EQ(name_at(table, 500), "early");
}

TEST(StackCopy, MappingsComeBackAndJunkIsRefused) {
  const Mapping mapping{0x1000, 0x3000, 0x400,
                        std::make_shared<const Module>(Module{kModule, ModuleKind::file, "/a", "id"})};
  const std::string bytes = encode_mappings(std::array{&mapping});
  const AddressSpace space = decode_mappings(bytes);
  EXPECT_EQ(space.find(0x2000)->offset_of(0x2000), 0x1400);
  EXPECT_EQ(*space.find(0x2000)->module, *mapping.module);
  EXPECT_THROW(decode_mappings(bytes.substr(0, bytes.size() / 2)), FormatError);
  EXPECT_THROW(decode_mappings(""), FormatError);
}

}  // namespace
}  // namespace kreel
