// The native half of scenarios.Blocks: memory from malloc(), with known owners.
#include <dlfcn.h>
#include <jni.h>
#include <malloc.h>

#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory,performance-no-int-to-ptr,readability-identifier-naming)
namespace {

void* volatile cache = nullptr;

/// Its first word is `next`.
void* filledBlock(jint size, void* next) {
  void* block = std::malloc(static_cast<std::size_t>(size));
  std::memset(block, 1, static_cast<std::size_t>(size));
  std::memcpy(block, &next, sizeof next);
  return block;
}

}  // namespace

extern "C" {

JNIEXPORT jlong Java_scenarios_Blocks_allocate(JNIEnv* /*env*/, jclass /*self*/, jint size,
                                               jlong next) {
  return reinterpret_cast<jlong>(filledBlock(size, reinterpret_cast<void*>(next)));
}

JNIEXPORT void Java_scenarios_Blocks_free(JNIEnv* /*env*/, jclass /*self*/, jlong block) {
  std::free(reinterpret_cast<void*>(block));
}

JNIEXPORT void Java_scenarios_Blocks_cache(JNIEnv* /*env*/, jclass /*self*/, jint size) {
  cache = filledBlock(size, cache);
}

/// By the count of whichever malloc() the process has.
JNIEXPORT jlong Java_scenarios_Blocks_bytesInUse(JNIEnv* /*env*/, jclass /*self*/) {
  std::size_t bytes = 0;
  std::size_t size = sizeof bytes;
  using Control = int (*)(const char*, void*, std::size_t*, void*, std::size_t);
  using Property = int (*)(const char*, std::size_t*);
  if (const auto control = reinterpret_cast<Control>(dlsym(RTLD_DEFAULT, "mallctl"))) {
    control("epoch", nullptr, nullptr, &bytes, size);
    control("stats.allocated", &bytes, &size, nullptr, 0);
  } else if (const auto property = reinterpret_cast<Property>(
                 dlsym(RTLD_DEFAULT, "MallocExtension_GetNumericProperty"))) {
    property("generic.current_allocated_bytes", &bytes);
  } else {
    bytes = mallinfo2().uordblks + mallinfo2().hblkhd;
  }
  return static_cast<jlong>(bytes);
}

}  // extern "C"
// NOLINTEND(cppcoreguidelines-no-malloc,cppcoreguidelines-owning-memory,performance-no-int-to-ptr,readability-identifier-naming)
