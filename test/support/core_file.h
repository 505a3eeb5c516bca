#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// Synthetic and damaged cores. None of this shares a layout with the reader.
namespace jdump::test {

class CoreBuilder {
 public:
  CoreBuilder& machine(std::uint16_t elfMachine);
  CoreBuilder& thread(std::int32_t id, std::uint64_t pc, std::uint64_t sp);
  CoreBuilder& note(const std::string& owner, std::uint32_t type, std::string content);
  /// Makes the header of the last segment say that the core holds that much of it.
  CoreBuilder& claimFileSize(std::uint64_t size);
  /// `size` bytes of memory, of which the core holds `content`.
  CoreBuilder& segment(std::uint64_t address, std::uint64_t size, std::string content);
  std::string bytes() const;

 private:
  struct Segment {
    std::uint64_t address;
    std::uint64_t size;
    std::string content;
    std::uint64_t claimedSize = content.size();
  };

  std::uint16_t machine_ = 62;
  std::string notes_;
  std::vector<Segment> segments_;
};

std::filesystem::path writeFile(const std::filesystem::path& path, const std::string& content);
/// A sparse copy that may be written.
std::filesystem::path copyOf(const std::filesystem::path& file, const std::filesystem::path& copy);
std::uint64_t offsetOfNotes(const std::filesystem::path& core);
/// Where a library's file gives the size of the segment that holds its unwind tables.
std::uint64_t offsetOfUnwindSegmentSize(const std::filesystem::path& library);
/// Where in the process's writable memory the bytes first are.
std::uint64_t addressOfBytes(const std::filesystem::path& core, const std::string& bytes);
/// Changes a core's copy of the process's memory.
void overwriteMemory(const std::filesystem::path& core, std::uint64_t address,
                     const std::string& content);

}  // namespace jdump::test
