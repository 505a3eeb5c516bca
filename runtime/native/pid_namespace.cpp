#include "runtime/native/pid_namespace.h"

#include <algorithm>
#include <map>

#include "runtime/native/glibc.h"

namespace jdump::runtime {
namespace {

using IdsByHandle = std::map<Address, std::int32_t>;

std::int32_t threadIdAt(const spi::Process& process, Address address) {
  return static_cast<std::int32_t>(process.memory().tryUnsigned(address, 4).value_or(0));
}

/// How far the thread pointer lies above a pthread_t, which depends on the C library's release.
Address distanceToHandle(const spi::Process& process, const IdsByHandle& inside) {
  for (const ImageThread& thread : process.facts().threads) {
    const spi::AddressRange record = pthreadRecordOf(process, thread);
    const auto found = inside.lower_bound(record.begin);
    if (found != inside.end() && record.contains(found->first))
      return process.architecture().threadPointer(thread) - found->first;
  }
  return 0;
}

// A majority decides, since a thread that ended without detaching leaves its handle to another.
bool hasIdsFromOutside(const spi::Process& process, const IdsByHandle& inside, Address distance) {
  int votes = 0;
  for (const ImageThread& thread : process.facts().threads) {
    const auto found = inside.find(process.architecture().threadPointer(thread) - distance);
    if (found != inside.end()) votes += found->second != thread.id ? 1 : -1;
  }
  return votes > 0;
}

/// Where the C library's record of a thread has its id, going by the threads that the VM knows.
std::optional<Address> findIdOffset(const spi::Process& process,
                                    std::span<const ThreadIdentity> known) {
  constexpr std::size_t kSampleSize = 16;
  const auto sample = known.first(std::min(known.size(), kSampleSize));
  const Address size = pthreadRecordOf(process, process.facts().threads.front()).size();
  for (Address offset = 0; offset < size; offset += 4) {
    const auto agreeing = std::ranges::count_if(sample, [&](const ThreadIdentity& thread) {
      return thread.id != 0 && threadIdAt(process, thread.handle + offset) == thread.id;
    });
    if (2 * agreeing > std::ssize(sample)) return offset;
  }
  return std::nullopt;
}

}  // namespace

void useIdsFromInsideNamespace(spi::Process& process, std::span<const ThreadIdentity> known) {
  IdsByHandle inside;
  for (const ThreadIdentity& thread : known) {
    if (thread.handle != 0 && thread.id != 0) inside[thread.handle] = thread.id;
  }
  const Address distance = distanceToHandle(process, inside);
  // The only thread of a forked child has the handle of one of its parent's.
  if (process.facts().threads.size() < 2 || !hasIdsFromOutside(process, inside, distance)) return;

  const auto offset = findIdOffset(process, known);
  const auto idOf = [&](const ImageThread& thread) {
    const Address handle = process.architecture().threadPointer(thread) - distance;
    if (const std::int32_t id = offset ? threadIdAt(process, handle + *offset) : 0; id > 0)
      return id;
    if (inside.contains(handle)) return inside.at(handle);
    spi::unavailable(
        "the core was taken from outside the process's pid namespace, and does not show which id "
        "thread {} has inside it",
        thread.id);
  };
  std::vector<std::int32_t> ids;
  for (const ImageThread& thread : process.facts().threads) {
    ids.push_back(process.gapLog()
                      .readEvidence("the id of a native thread", [&] { return idOf(thread); })
                      .value_or(0));
  }
  process.renumberThreads(ids);
}

}  // namespace jdump::runtime
