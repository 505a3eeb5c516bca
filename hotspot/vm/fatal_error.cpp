#include "hotspot/vm/fatal_error.h"

#include <algorithm>
#include <filesystem>

#include "hotspot/threads/thread_structs.h"
#include "hotspot/vm/error_reports.h"
#include "hotspot/vm/libjvm_symbols.h"

namespace jdump::hotspot {
namespace {

// VMError's numbers for the errors that are no signal.
constexpr std::uint32_t kInternalError = 0xe0000000;
constexpr std::uint32_t kFailedMalloc = 0xe0000001;
constexpr std::uint32_t kLastNativeShortage = 0xe0000003;

/// What the VM notes of the first fatal error, in its class VMError. The tables list at most one of
/// the fields, so the rest take libjvm's symbols.
class ErrorRecord {
 public:
  explicit ErrorRecord(const Vm& vm) : vm_(vm) {
    if (const auto first = vm.libjvm.internalSymbol(staticMemberName("VMError", "first_error")))
      object_ = vm.memory.word(*first);
  }

  /// A signal's number, one of the VM's own above 0xe0000000, or 0 if there has been no error.
  std::uint32_t id() const { return object_ == 0 ? 0 : vm_.memory.u32(addressOf({"_id", 0})); }

  /// The VM's thread that reports the error, or 0.
  Address thread() const {
    if (const auto listed = vm_.tables.findMember("VMError::_thread")) return listed->read();
    return object_ == 0 ? 0 : vm_.memory.word(addressOf({"_thread", 24}));
  }

  /// Such as "fatal error: OutOfMemory encountered: Java heap space".
  std::string message() const {
    const std::string kind = textAt({"_message", 8});
    const std::string rest = detail();
    return kind + (kind.empty() || rest.empty() ? "" : ": ") + rest;
  }

  /// Such as "debug.cpp:308".
  std::string source() const {
    const std::filesystem::path file = textAt({"_filename", 56});
    return fmt::format("{}:{}", file.filename().string(),
                       vm_.memory.u32(addressOf({"_lineno", 64})));
  }

  /// For a shortage of native memory: how much was wanted, and for what.
  std::uint64_t wantedBytes() const { return vm_.memory.word(addressOf({"_size", 88})); }
  std::string purpose() const { return object_ ? message() : detail(); }

 private:
  struct Field {
    std::string_view name;
    Address offsetInJdk8;
  };

  Address addressOf(const Field& field) const {
    if (object_) return *object_ + field.offsetInJdk8;
    return requireStaticMember(vm_.libjvm, "VMError", field.name);
  }

  std::string textAt(const Field& field) const {
    const Address text = vm_.memory.word(addressOf(field));
    return text != 0 ? vm_.memory.cString(text) : "";
  }

  // A pointer in JDK 8, and an array since.
  std::string detail() const {
    const Field field{"_detail_msg", 16};
    return object_ ? textAt(field) : vm_.memory.cString(addressOf(field));
  }

  const Vm& vm_;
  /// JDK 8 keeps the record in an object on the failing thread's stack, where later releases have
  /// static fields. It is 0 until there is an error.
  std::optional<Address> object_;
};

void readNativeShortage(const Vm& vm, const ErrorRecord& record, Crash& crash) {
  noteNativeShortage(crash);
  vm.gaps.readDetail("what the VM wanted native memory for", [&] {
    crash.wantedBytes = record.wantedBytes();
    crash.detail = record.purpose();
    const Address initialized = requireStaticMember(vm.libjvm, "Universe", "_fully_initialized");
    notePurposeOfNativeMemory(record.id() == kFailedMalloc, vm.memory.u8(initialized) == 0, crash);
  });
}

void readRecord(const Vm& vm, Crash& crash) {
  const ErrorRecord record(vm);
  const std::uint32_t id = record.id();
  if (id < kInternalError) return;
  crash.source = record.source();
  if (id > kInternalError && id <= kLastNativeShortage)
    return readNativeShortage(vm, record, crash);
  if (const std::string message = record.message(); !message.empty())
    setErrorMessage(message, crash);
}

// Without symbols the message can still be found by its beginning. JDK 8 keeps it on the stack.
std::vector<Address> searchForShortage(const Vm& vm, spi::AddressRange range) {
  std::string text;
  for (Address page = range.begin; page < range.end; page += spi::kPageSize) {
    text += spi::probe([&] {
              return vm.memory.text(page, spi::kPageSize);
            }).value_or(std::string(spi::kPageSize, '\0'));
  }
  for (std::size_t at = 0; (at = text.find(kHeapShortage, at)) != std::string::npos; ++at) {
    if (std::string_view(&text[at]).find("%s") == std::string::npos) return {range.begin + at};
  }
  return {};
}

void noteShortageIn(const Vm& vm, Address base, std::uint64_t size, Crash& crash) {
  constexpr Address kLargestSearch = 64 << 20;
  const auto message = vm.gaps.readDetail("the VM's message about running out of memory", [&] {
    const auto found = vm.process.search(fmt::format("the VM's message from {:#x}", base), [&] {
      return searchForShortage(vm, {base, base + std::min(size, kLargestSearch)});
    });
    if (found.empty()) spi::unavailable("the message was not found");
    return vm.memory.cString(found.front());
  });
  if (message) setErrorMessage(message->substr(0, message->find('\n')), crash);
}

std::int32_t osThreadIdOf(const Vm& vm, Address thread) {
  const Address osThread = vm.tables.member("JavaThread::_osthread").read(thread);
  return static_cast<std::int32_t>(vm.tables.member("OSThread::_thread_id").read(osThread));
}

std::string methodBeingCompiled(const Vm& vm, const Methods& methods, Address thread) {
  const VmTables& tables = vm.tables;
  const Address environment = tables.member("CompilerThread::_env").read(thread);
  const Address task = tables.member("ciEnv::_task").read(environment);
  const Method& method = methods.at(tables.member("CompileTask::_method").read(task));
  return method.holder->name() + "." + method.record.name;
}

// System.exit() ends the process on the VM's own thread, and this option on the Java thread that
// wanted the memory.
bool exitsForLackOfMemory(const Vm& vm) {
  constexpr std::int32_t kStatus = 3;
  const auto check = [&] {
    if (!vm.flags.isOn("ExitOnOutOfMemoryError")) return false;
    const ThreadStructs threads(vm);
    return std::ranges::any_of(threads.all(), [&](Address thread) {
      return osThreadIdOf(vm, thread) == vm.process.facts().threads.front().id;
    });
  };
  return vm.process.facts().exitStatus == kStatus && !vm.process.facts().threads.empty() &&
         vm.gaps.readDetail("why the VM was exiting", check) == true;
}

// The VM prints what ran out, and keeps no record of it.
std::string shortageOnStackOf(JavaThread thread) {
  const JavaStack stack = thread.stack({.nativeFrames = true});
  const auto isIn = [&](std::string_view name) {
    return std::ranges::any_of(stack.nativeFrames, [&](const NativeFrame& frame) {
      return frame.location.function.value_or("").find(name) != std::string::npos;
    });
  };
  if (isIn("Metaspace::")) return "Metaspace";
  return isIn("check_array_allocation_length") ? "Requested array size exceeds VM limit"
                                               : "Java heap space";
}

}  // namespace

std::optional<std::int32_t> findFailingThread(const Vm& vm) {
  if (exitsForLackOfMemory(vm)) return vm.process.facts().threads.front().id;
  return vm.gaps.readDetail("which thread was reporting a fatal error", [&] {
    const Address thread = ErrorRecord(vm).thread();
    return thread != 0 ? std::optional(osThreadIdOf(vm, thread)) : std::nullopt;
  });
}

bool recordsErrorWithoutSignal(const Vm& vm) {
  const auto id = vm.gaps.readDetail("the VM's record of its fatal error",
                                     [&] { return ErrorRecord(vm).id(); });
  return id >= kInternalError;
}

void noteCompilation(const Vm& vm, const Methods& methods, Crash& crash) {
  const auto thread = crash.thread;
  if (crash.cause != Crash::Cause::External && thread && thread->vmAddress() &&
      thread->name().find("CompilerThread") != std::string::npos)
    crash.compiling = vm.gaps.readDetail("the method that was being compiled", [&] {
      return methodBeingCompiled(vm, methods, *thread->vmAddress());
    });
}

void notePendingException(const Vm& vm, const spi::Heap& heap, Crash& crash) {
  if (crash.cause != Crash::Cause::Fault || !crash.thread || !crash.thread->vmAddress()) return;
  spi::probe([&] {
    const Address exception =
        vm.tables.member("ThreadShadow::_pending_exception").read(*crash.thread->vmAddress());
    if (exception != 0) crash.evidence.exception = heap.classOf(exception).name();
  });
}

void explainCrash(const Vm& vm, Crash& crash) {
  if (crash.cause != Crash::Cause::VmError) return;
  const auto thread =
      crash.thread && crash.thread->isVirtual() ? crash.thread->carrier() : crash.thread;
  if (thread && exitsForLackOfMemory(vm)) {
    crash.cause = Crash::Cause::OutOfMemory;
    crash.message = shortageOnStackOf(*thread);
    return;
  }
  const bool hasRecord =
      vm.gaps.readDetail("the VM's record of its fatal error", [&] { readRecord(vm, crash); });
  if (hasRecord || vm.gaps.readDetail("one of the VM's flags", [&] {
        return vm.flags.isOn("CrashOnOutOfMemoryError");
      }) != true)
    return;
  const ImageModule& library = vm.libjvm.facts();
  noteShortageIn(vm, library.base, library.end - library.base, crash);
  if (crash.message || !thread) return;
  for (const StackSection& stack : thread->stackSections()) {
    noteShortageIn(vm, stack.base, stack.size, crash);
  }
}

}  // namespace jdump::hotspot
