#include "util/unnamed_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace jdump::util {

SignalBlock::SignalBlock(std::initializer_list<int> signals) {
  sigset_t blocked{};
  signals.size() == 0 ? sigfillset(&blocked) : sigemptyset(&blocked);
  for (const int signal : signals) {
    sigaddset(&blocked, signal);
  }
  pthread_sigmask(SIG_BLOCK, &blocked, &before_);
}

SignalBlock::~SignalBlock() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

int openUnnamedFile(const std::filesystem::path& folder) {
  if (const int file = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600); file >= 0)
    return file;
  // Some file systems, such as NFS, lack O_TMPFILE.
  std::string name = folder / ".jdump-XXXXXX";
  const SignalBlock block;
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file >= 0) unlink(name.c_str());
  return file;
}

std::filesystem::path temporaryFolder() {
  const char* named = std::getenv("TMPDIR");
  return named != nullptr && *named != '\0' ? named : "/tmp";
}

int openTemporaryFile() {
  const std::filesystem::path folder = temporaryFolder();
  const int file = openUnnamedFile(folder);
  const bool lacksFolder = file < 0 && folder == "/tmp" && (errno == ENOENT || errno == EROFS);
  return lacksFolder ? memfd_create("jdump", MFD_CLOEXEC) : file;
}

}  // namespace jdump::util
