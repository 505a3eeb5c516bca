#pragma once

#include <optional>
#include <string>
#include <vector>

#include "readers/backing_file.h"
#include "readers/elf.h"
#include "readers/symbolizer.h"
#include "spi/process.h"

namespace jdump::readers {

/// An executable or library as it lies in the process's memory.
class ElfModule final : public spi::Module {
 public:
  /// Null if no ELF header lies at the base. `core` is memory without stand-ins, and `file` is
  /// null for the vDSO.
  static std::unique_ptr<ElfModule> load(ImageModule facts, const spi::Memory& core,
                                         const spi::Memory& memory, BackingFile* file,
                                         const FileSearch& search);

  const ImageModule& facts() const override { return facts_; }
  std::optional<Address> exportedSymbol(std::string_view name) const override;
  std::optional<Address> internalSymbol(std::string_view name) const override;
  std::optional<std::string> symbolAt(Address address) const override;
  std::optional<std::filesystem::path> localPath() const override {
    return file_ != nullptr ? file_->localPath() : std::nullopt;
  }
  std::span<const NativeLocation> locate(Address pc) const override;

  const elf::Headers& headers() const { return headers_; }
  /// From the addresses in the file to those in the process.
  Address bias() const { return bias_; }
  const elf::Segment* findSegment(std::uint32_t type) const;
  const elf::Segment* loadSegmentAt(Address address) const;

 private:
  ElfModule(ImageModule facts, std::vector<std::byte> firstPage, const spi::Memory& core,
            const spi::Memory& memory, BackingFile* file, const FileSearch& search);

  std::optional<std::string> buildId() const;
  BackingFile::Identity identity() const;
  bool isSameBuild(elf::Bytes file) const;
  std::optional<DynamicSymbols> exports() const;
  elf::Bytes fileContent() const;

  ImageModule facts_;
  std::vector<std::byte> firstPage_;
  elf::Headers headers_;
  Address bias_ = 0;
  const spi::Memory& core_;
  const spi::Memory& memory_;
  BackingFile* file_;
  const FileSearch& search_;
  mutable std::optional<Symbolizer> symbolizer_;
};

/// Null if none is loaded there.
const ElfModule* moduleHolding(const std::vector<std::unique_ptr<ElfModule>>& modules,
                               Address address);

}  // namespace jdump::readers
