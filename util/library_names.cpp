#include "util/library_names.h"

#include <algorithm>
#include <string>

namespace jdump::util {
namespace {

/// "zip" of "/jdk/lib/libzip.so" and of "C:\\jdk\\bin\\ZIP.dll".
std::string stemOf(std::string_view path) {
  std::string name(path.substr(path.find_last_of("/\\") + 1));
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (name.starts_with("lib")) name.erase(0, 3);
  return name.substr(0, name.find('.'));
}

/// The words are parted by spaces. One that ends with a star is only a beginning.
bool isAmong(std::string_view stem, std::string_view words) {
  while (!words.empty()) {
    const std::string_view word = words.substr(0, words.find(' '));
    if (word.ends_with('*') ? stem.starts_with(word.substr(0, word.size() - 1)) : stem == word)
      return true;
    words.remove_prefix(std::min(words.size(), word.size() + 1));
  }
  return false;
}

}  // namespace

LibraryOwner ownerOfLibrary(std::string_view path) {
  const std::string stem = stemOf(path);
  if (isAmong(stem, "jvm j9* omr* jclse* cuda4j*")) return LibraryOwner::Vm;
  if (isAmong(stem,
              "java javaw jli jimage zip nio net extnet verify management* instrument jdwp dt_* "
              "attach awt* fontmanager lcms javajpeg mlib_image jawt jsound splashscreen sunec j2* "
              "jaas prefs rmi sctp jsvml simdsort sleef syslookup le jsig t2k dcpr osx* sunmscapi"))
    return LibraryOwner::Jdk;
  if (isAmong(stem,
              "c c-2* m m-2* dl dl-2* rt rt-2* pthread* ld-* stdc++ c++* gcc_s* z nss_* resolv* "
              "jemalloc tcmalloc* [vdso] linux-vdso ntdll kernel32 kernelbase ucrtbase msvcr* "
              "msvcp* vcruntime* user32 system_* objc dyld corefoundation foundation"))
    return LibraryOwner::System;
  if (isAmong(stem,
              "nvogl* nvidia-* nvd3d* nvwgf* nvcuda cuda atio* atig* atiu* amdvlk* amdxc* ig7icd* "
              "ig75icd* ig8icd* ig9icd* ig11icd* ig12icd* igxelpicd* igd* gallium* vulkan_* "
              "agxmetal*") ||
      stem.ends_with("_dri"))
    return LibraryOwner::Driver;
  return LibraryOwner::Program;
}

}  // namespace jdump::util
