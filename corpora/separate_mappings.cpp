// Preloaded into a JVM, it keeps private mappings from merging with their neighbours, which
// otherwise depends on where they happen to lie. The kernel then dumps nothing of an unwritten one.
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstddef>

namespace {

void* map(void* address, std::size_t size, int protection, int flags, int file, off_t offset) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel returns the address as a number.
  return reinterpret_cast<void*>(syscall(SYS_mmap, address, size, protection, flags, file, offset));
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's names are reserved.
extern "C" void* mmap(void* address, std::size_t size, int protection, int flags, int file,
                      off_t offset) {
  constexpr std::size_t kPage = 4096;

  // The VM reserves a range first, and later makes it writable where it lies.
  if (address != nullptr || file != -1) return map(address, size, protection, flags, file, offset);
  void* guarded = map(nullptr, size + 2 * kPage, PROT_NONE, flags, file, offset);
  if (guarded == MAP_FAILED) return guarded;
  return map(static_cast<char*>(guarded) + kPage, size, protection, flags | MAP_FIXED, file,
             offset);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): as above.
extern "C" void* mmap64(void* address, std::size_t size, int protection, int flags, int file,
                        off64_t offset) {
  return mmap(address, size, protection, flags, file, offset);
}
