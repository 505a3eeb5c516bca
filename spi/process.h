#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/backend.h"
#include "spi/architecture.h"
#include "spi/memory.h"

namespace jdump::spi {

/// An executable or shared library in the dumped process.
class Module : public backend::Pinned {
 public:
  virtual const ImageModule& facts() const = 0;
  /// Looks in the process's own dynamic symbol table. Throws if that cannot be read.
  virtual std::optional<Address> exportedSymbol(std::string_view name) const = 0;
  /// The next two look at all symbols, and so throw unless the module's file is at hand.
  virtual std::optional<Address> internalSymbol(std::string_view name) const = 0;
  /// The demangled name of the symbol that covers the address.
  virtual std::optional<std::string> symbolAt(Address address) const = 0;
};

struct NativeFrame {
  Registers registers;
  /// The pc is the next instruction to run, and not the return address of a call.
  bool interrupted = false;
};

class NativeUnwinder : public backend::Pinned {
 public:
  /// None at the thread's first function. Throws if the caller cannot be found.
  virtual std::optional<NativeFrame> caller(const NativeFrame& frame) const = 0;
};

/// A file that is not a module, but whose pages the core may lack.
struct DataFile {
  Address mappedAt = 0;
  /// What the same file is certain to begin with.
  std::vector<std::byte> firstBytes;
};

/// All that a VM reader gets of a dump.
class Process : public backend::Image {
 public:
  virtual const Architecture& architecture() const = 0;
  virtual const Memory& memory() const = 0;
  virtual const NativeUnwinder& unwinder() const = 0;
  virtual std::span<const Module* const> modules() const = 0;
  virtual const ImageThread* findThread(std::int32_t id) const = 0;
  /// Lets the file's pages stand in for those that were not dumped, if the file matches.
  virtual void vouchFor(const DataFile& file) = 0;

  NativeFrame topFrame(const ImageThread& thread) const;
};

/// One for each kind of VM.
class RuntimeReader : public backend::Pinned {
 public:
  /// Null if the process did not run this kind of VM. Throws if it did, but cannot be read.
  virtual std::unique_ptr<backend::Runtime> read(Process& process) const = 0;
};

}  // namespace jdump::spi
