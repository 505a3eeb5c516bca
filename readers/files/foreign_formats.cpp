#include "readers/files/foreign_formats.h"

#include <fmt/core.h>
#include <llvm/BinaryFormat/ELF.h>

#include <array>
#include <map>

namespace jdump::readers {

std::optional<Problem> describeForeignFile(elf::Bytes beginning) {
  struct Format {
    std::string_view magic;
    const char* name;
    const char* hint;
  };
  using namespace std::string_view_literals;
  constexpr const char* kUseLog = "the hs_err log or javacore of the same crash can be read";
  constexpr const char* kUseHeapTool = "open it in a heap analyser, such as Eclipse MAT";
  constexpr std::array kFormats{
      Format{"MDMP", "a Windows minidump", kUseLog},
      Format{"\xcf\xfa\xed\xfe", "a Mach-O file, as the cores of macOS are", kUseLog},
      Format{"JAVA PROFILE 1.", "an HPROF heap dump", kUseHeapTool},
      Format{"\0\x12portable heap dump"sv, "an OpenJ9 heap dump", kUseHeapTool},
      Format{"FLR\0"sv, "a Flight Recorder file", "open it with the JDK's jfr command"},
      Format{"7z\xbc\xaf", "a 7-Zip archive", "unpack it first"}};
  for (const Format& format : kFormats) {
    if (elf::asText(beginning).starts_with(format.magic)) {
      return Problem{ProblemKind::Unavailable,
                     fmt::format("it is {}, not a Linux core dump", format.name), format.hint};
    }
  }
  const std::string_view text = elf::asText(beginning);
  if (text.find("JRockit(R)") != std::string_view::npos)
    return Problem{ProblemKind::Unavailable, "it is of JRockit, and not of HotSpot or OpenJ9", ""};
  if (text.find("Full thread dump") != std::string_view::npos)
    return Problem{ProblemKind::Unavailable,
                   "it has the title of a thread dump, and no thread in a layout that is known",
                   "if each line is wrapped in JSON, unwrap it first, as with jq -j .log"};
  if (!elf::hasMagic(beginning) || elf::isCore(beginning)) return std::nullopt;
  return Problem{ProblemKind::Unavailable, "it is an ELF program or library, not a core dump", ""};
}

std::string nameOfMachine(std::uint16_t elfMachine) {
  using namespace llvm::ELF;
  static const std::map<std::uint16_t, std::string> kNames{
      {EM_386, "x86"},         {EM_X86_64, "x86-64"}, {EM_ARM, "Arm"},
      {EM_AARCH64, "AArch64"}, {EM_PPC, "PowerPC"},   {EM_PPC64, "PowerPC"},
      {EM_S390, "IBM Z"},      {EM_RISCV, "RISC-V"},  {EM_SPARCV9, "SPARC"}};
  const auto found = kNames.find(elfMachine);
  return found != kNames.end() ? found->second : fmt::format("ELF machine {}", elfMachine);
}

}  // namespace jdump::readers
