#pragma once

#include <memory>
#include <ostream>

#include "readers/files/file_search.h"
#include "readers/files/mapped_file.h"
#include "readers/slim/contents.h"
#include "spi/process.h"

namespace jdump::readers {

/// The bytes of a core.
struct CoreSource {
  /// Keeps the other two alive.
  std::shared_ptr<const void> owner;
  elf::Bytes file;
  /// For a live process, whose `file` is only the headers and the notes.
  const spi::Memory* liveMemory = nullptr;
  /// Why the heap of that process is not to be read.
  Problem whyNoHeap = {};
  /// Null unless `file` is all of a file on a disk.
  const MappedFile* onDisk = nullptr;
};

/// A core from the kernel or from gcore, a slim one, or a snapshot of a live process.
class Core : public spi::Process {
 public:
  /// Throws Failure, whose message is the bare cause. Given the look-ups of an earlier reading of
  /// the same file, the core records what is read, for writeSlim().
  static std::unique_ptr<Core> open(std::shared_ptr<const MappedFile> file, FileSearch search,
                                    const Lookups* earlierLookups = nullptr);
  static std::unique_ptr<Core> open(CoreSource source, FileSearch search,
                                    const Lookups* earlierLookups);

  virtual const Lookups& lookups() const = 0;
  /// Null unless it is a slim core.
  virtual const SlimContents* slimContents() const = 0;
  /// Writes a slim core of all that has been recorded.
  virtual void writeSlim(SlimDetail detail, const std::optional<std::string>& time,
                         std::ostream& out) const = 0;
};

}  // namespace jdump::readers
