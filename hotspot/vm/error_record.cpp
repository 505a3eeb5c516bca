#include "hotspot/vm/error_record.h"

#include <filesystem>

#include "hotspot/vm/libjvm_symbols.h"

namespace jdump::hotspot {

struct ErrorRecord::Field {
  std::string_view name;
  Address offsetInJdk8;
};

ErrorRecord::ErrorRecord(const Vm& vm) : vm_(vm) {
  if (const auto first = vm.libjvm.internalSymbol(staticMemberName("VMError", "first_error")))
    object_ = vm.memory.word(*first);
}

std::uint32_t ErrorRecord::id() const {
  return object_ == 0 ? 0 : vm_.memory.u32(addressOf({"_id", 0}));
}

Address ErrorRecord::thread() const {
  if (const auto listed = vm_.tables.findMember("VMError::_thread")) return listed->read();
  return object_ == 0 ? 0 : vm_.memory.word(addressOf({"_thread", 24}));
}

std::string ErrorRecord::message() const {
  const std::string kind = textAt({"_message", 8});
  const std::string rest = detail();
  return kind + (kind.empty() || rest.empty() ? "" : ": ") + rest;
}

std::string ErrorRecord::source() const {
  const std::filesystem::path file = textAt({"_filename", 56});
  return fmt::format("{}:{}", file.filename().string(), vm_.memory.u32(addressOf({"_lineno", 64})));
}

std::uint64_t ErrorRecord::wantedBytes() const { return vm_.memory.word(addressOf({"_size", 88})); }

std::string ErrorRecord::purpose() const { return object_ ? message() : detail(); }

Address ErrorRecord::addressOf(const Field& field) const {
  if (object_) return *object_ + field.offsetInJdk8;
  return requireStaticMember(vm_.libjvm, "VMError", field.name);
}

std::string ErrorRecord::textAt(const Field& field) const {
  const Address text = vm_.memory.word(addressOf(field));
  return text != 0 ? vm_.memory.cString(text) : "";
}

// A pointer in JDK 8, and an array since.
std::string ErrorRecord::detail() const {
  const Field field{"_detail_msg", 16};
  return object_ ? textAt(field) : vm_.memory.cString(addressOf(field));
}

}  // namespace jdump::hotspot
