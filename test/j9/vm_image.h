#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "j9/objects/object_heap.h"
#include "test/support/bytes_memory.h"

// Synthetic OpenJ9 structures. None of this shares a layout with the reader.
namespace jdump::test {

std::string littleEndian(std::uint64_t value, std::size_t size);

class BlobBuilder {
 public:
  struct Field {
    std::string name;
    std::string type;
    std::uint32_t offset = 0;
  };

  BlobBuilder& structure(const std::string& name, std::uint32_t size,
                         const std::vector<Field>& fields,
                         const std::map<std::string, std::uint64_t>& constants = {},
                         const std::string& superclass = "");
  std::string bytes() const;

 private:
  std::string intern(const std::string& text);

  std::string structures_;
  std::string strings_;
  std::uint32_t count_ = 0;
};

/// The memory of a VM with compressed references, and a blob whose offsets are no real VM's.
class VmImage {
 public:
  using Values = std::map<std::string, std::uint64_t>;

  struct MethodShape {
    std::uint64_t arguments = 0;
    std::uint64_t temporaries = 0;
    std::uint64_t modifiers = 0;
    /// As the copy is that the VM makes for a breakpoint. The class may have no other method.
    bool isOutsideItsClass = false;
  };

  /// Each method has 40 bytecodes, and a new line at every tenth, from this one.
  static constexpr int kFirstLine = 100;

  VmImage();

  Address put(const std::string& bytes);
  Address words(const std::vector<std::uint64_t>& values);
  void write(Address at, const std::vector<std::uint64_t>& values);
  Address make(const std::string& type, const Values& values = {});
  void set(Address at, const std::string& type, const Values& values);
  void setInVm(const Values& values) { set(vmAddress_, "J9JavaVM", values); }

  /// `lockOffset` is -1 for a class whose objects have no lock word.
  Address javaClass(const std::string& name, std::int64_t lockOffset = 4);
  Address object(Address type, std::uint32_t lockWord = 0);
  Address method(Address type, const std::string& name, MethodShape shape);
  Address bytecode(Address method, Address index) const { return bytecodes_.at(method) + index; }

  /// As a slim core leaves out a word.
  void leaveOut(Address word) { leftOut_ = word; }

  /// These two end the building.
  const j9::Vm& vm();
  const j9::ObjectHeap& heap();

 private:
  Address text(const std::string& content);
  void writeBytes(Address at, const std::string& bytes);

  BlobBuilder blob_;
  std::map<std::string, std::vector<BlobBuilder::Field>> types_;
  std::string bytes_;
  Address vmAddress_ = 0;
  std::map<Address, Address> bytecodes_;
  std::map<Address, Address> romClasses_;
  std::unique_ptr<BytesMemory> memory_;
  std::optional<Address> leftOut_;
  spi::Gaps gaps_;
  std::unique_ptr<j9::Vm> vm_;
  std::unique_ptr<j9::ObjectHeap> heap_;
};

}  // namespace jdump::test
