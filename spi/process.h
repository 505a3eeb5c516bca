#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/backend.h"
#include "spi/architecture.h"
#include "spi/gaps.h"
#include "spi/memory.h"
#include "spi/record.h"
#include "spi/signals.h"

namespace jdump::spi {

/// An executable or shared library in the dumped process.
class Module : public backend::NonCopyable {
 public:
  virtual const ImageModule& facts() const = 0;
  /// Looks in the process's own dynamic symbol table. Throws if that cannot be read.
  virtual std::optional<Address> exportedSymbol(std::string_view name) const = 0;
  /// The next two look at all symbols, and so throw unless the module's file is at hand.
  virtual std::optional<Address> internalSymbol(std::string_view name) const = 0;
  /// The demangled name of the symbol that covers the address.
  virtual std::optional<std::string> symbolAt(Address address) const = 0;
  /// The content of a file in the same folder as this very module's, if that is at hand.
  virtual std::optional<std::string> fileBeside(const std::string& name) const = 0;
  /// The functions at a pc, innermost first. There is always at least one. Does not throw.
  virtual std::span<const NativeLocation> locate(Address pc) const = 0;
};

struct MachineState {
  Registers registers;
  /// The pc is the next instruction to run, and not the return address of a call.
  bool interrupted = false;
  FrameTrust trust = FrameTrust::Exact;
};

class NativeUnwinder : public backend::NonCopyable {
 public:
  /// None at the thread's first function. Throws if the caller cannot be found.
  virtual std::optional<MachineState> caller(const MachineState& frame) const = 0;
};

/// A file that is not a module, but whose pages the core may lack.
struct DataFile {
  Address mappedAt = 0;
  /// The bytes with which a file must begin to count as the same file.
  std::vector<std::byte> firstBytes;
};

/// A range of addresses that the process had mapped.
struct Mapping {
  AddressRange range;
  bool isReadable = false;
  bool isWritable = false;
  /// Empty if it is of no file.
  std::string path = {};
  std::uint64_t fileOffset = 0;
};

/// The searches whose results hold for a while, so that a capture makes them before its pause.
inline constexpr const char* kVmSearch = "the VM";
inline constexpr const char* kDirectMemorySearch = "the use of direct memory";
inline constexpr const char* kCoroutineSearch = "the classes of coroutines";
inline constexpr const char* kProcessSizeSearch = "the size of the process";

/// All that a VM reader gets of a dump.
class Process : public backend::Image {
 public:
  virtual const Architecture& architecture() const = 0;
  virtual const Memory& memory() const = 0;
  virtual const NativeUnwinder& unwinder() const = 0;
  virtual std::span<const Module* const> modules() const = 0;
  /// The address ranges that the core holds, in ascending order.
  virtual std::vector<AddressRange> dumpedRanges() const = 0;
  /// Those of them that the process could write to, and that are of no file.
  virtual std::vector<AddressRange> anonymousRanges() const = 0;
  /// In ascending order. A slim core does not know them.
  virtual std::vector<Mapping> mappings() const = 0;
  /// The dumped ranges that are no holes in the core's file, in ascending order. Linux leaves a
  /// hole for each private page that was not resident. None if the file has no holes.
  virtual std::optional<std::vector<AddressRange>> rangesWithData() const = 0;
  /// The answers that have been worked out, or that a slim core came with.
  virtual Sections& sections() const = 0;
  virtual bool isSlim() const = 0;
  /// Throws if this is a slim core or a capture, with a message that says that it lacks `wanted`.
  virtual void requireWhole(std::string_view wanted) const = 0;
  /// Null if no module is loaded there.
  virtual const Module* moduleAt(Address address) const = 0;
  /// The signal with which the core was written. The thread that took it is the first.
  virtual std::optional<SignalInfo> lastSignal() const = 0;
  virtual const ImageThread* findThread(std::int32_t id) const = 0;
  /// Lets the file's pages stand in for those that were not dumped, if the file matches.
  virtual void allowFileFallback(const DataFile& file) = 0;
  /// Says that the VM mapped this address privately, without a file, and did not ask for it to be
  /// left out of cores. If the kernel dumped none of that mapping, it was never written, and from
  /// now on reads as zeros. The core alone cannot tell that from MADV_DONTDUMP.
  virtual void declarePrivateMapping(Address inside) = 0;

  /// Says that the core is of a child process, which that thread forked only to have it dumped.
  virtual void wasForkedBy(std::optional<std::int32_t> processId, std::int32_t threadId) = 0;
  virtual bool wasForked() const = 0;
  /// Gives the threads, and with its first thread the process, other ids than the core's. There is
  /// one id for each of facts().threads, and 0 stands for unknown.
  virtual void renumberThreads(std::span<const std::int32_t> ids) = 0;

  /// The bits of a return address that may hold its signature.
  virtual Address signatureBits() const = 0;

  /// Makes a section only once. A slim core keeps that, and not the memory that was read for it, so
  /// there this throws if `key` is new. `what` names it for that message.
  const Section& section(const std::string& key, std::string_view what,
                         const std::function<Section()>& make) const;
  /// The same for a search through much memory, whose result is a list of numbers.
  std::vector<Address> search(const std::string& name,
                              const std::function<std::vector<Address>()>& run) const;

  MachineState topFrame(const ImageThread& thread) const;
  Address withoutSignature(Address returnAddress) const { return returnAddress & ~signatureBits(); }
  std::optional<SystemCall> systemCallOf(const ImageThread& thread) const {
    return architecture().systemCall(memory(), thread);
  }
  /// The futex, operation, expected value and timeout, if the thread is in a call of futex().
  std::optional<std::array<std::uint64_t, 4>> futexCallOf(const ImageThread& thread) const;
  /// See CodeWalk.
  bool followCode(const Registers& start, AddressRange code,
                  std::function<bool(const CodeExit&)> visit) const {
    return architecture().followCode({memory(), start, code, signatureBits(), std::move(visit)});
  }

  /// Where the readers of this process record the reads that failed and were skipped.
  Gaps& gapLog() const { return gaps_; }
  std::vector<Gap> gaps() const final { return gaps_.all(); }

 private:
  mutable Gaps gaps_;
};

}  // namespace jdump::spi
