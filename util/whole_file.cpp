#include "util/whole_file.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <ext/stdio_filebuf.h>
#include <fstream>

#include "util/unnamed_file.h"

namespace jdump::util {
namespace {

namespace fs = std::filesystem;
using FileStatus = struct stat;

[[noreturn]] void throwErrno() { throw std::system_error(errno, std::generic_category()); }

template <typename Number>
Number orThrowErrno(Number result) {
  if (result < 0) throwErrno();
  return result;
}

void writeInPlace(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  std::ofstream out(path, std::ios::binary);
  if (out) write(out);
  out.close();
  if (!out) throwErrno();
}

/// The mode of the file that is replaced, or else that of any new file.
mode_t usualMode(const fs::path& target) {
  if (FileStatus status{}; stat(target.c_str(), &status) == 0) return status.st_mode & ALLPERMS;
  const mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

/// The permissions that would let a file of that group be read by someone who cannot read `source`.
/// A pipe is its owner's alone.
mode_t permissionsBeyond(const fs::path& source, gid_t group) {
  const fs::path file = source == "-" ? "/dev/stdin" : source;
  FileStatus status{};
  // Under an access control list, the mode does not say who may read.
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
      (status.st_mode & S_IRGRP) == 0 ||
      getxattr(file.c_str(), "system.posix_acl_access", nullptr, 0) > 0)
    return S_IRWXG | S_IRWXO;
  if ((status.st_mode & S_IROTH) != 0) return 0;
  return status.st_gid == group ? S_IRWXO : S_IRWXG | S_IRWXO;
}

void copyToNewFile(const fs::path& name, int file, mode_t mode) {
  constexpr std::size_t kStep = 1 << 30;
  __gnu_cxx::stdio_filebuf<char> copy(
      orThrowErrno(::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)),
      std::ios::out);
  for (off_t done = 0; orThrowErrno(sendfile(copy.fd(), file, &done, kStep)) != 0;) {
  }
  if (copy.close() == nullptr) throwErrno();
}

// A link cannot replace a file, so there is a draft for a moment, in which no signal ends the run.
void linkIntoPlace(int file, mode_t mode, const fs::path& target) {
  const fs::path draft = target.parent_path() / (".jdump-" + std::to_string(getpid()));
  const std::string handle = "/proc/self/fd/" + std::to_string(file);
  const SignalBlock block;
  unlink(draft.c_str());
  try {
    if (fchmod(file, mode) != 0 ||
        linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, draft.c_str(), AT_SYMLINK_FOLLOW) != 0)
      copyToNewFile(draft, file, mode);
    fs::rename(draft, target);
  } catch (...) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void writeWholeFile(const fs::path& path, std::span<const fs::path> sources,
                    const std::function<void(std::ostream&)>& write) {
  // A pipe or a device cannot be replaced.
  if (fs::exists(path) && !fs::is_regular_file(path)) return writeInPlace(path, write);
  const fs::path target = fs::weakly_canonical(fs::absolute(path));
  __gnu_cxx::stdio_filebuf<char> file(orThrowErrno(openUnnamedFile(target.parent_path())),
                                      std::ios::out | std::ios::binary);
  FileStatus status{};
  orThrowErrno(fstat(file.fd(), &status));
  mode_t mode = usualMode(target);
  for (const fs::path& source : sources) {
    mode &= ~permissionsBeyond(source, status.st_gid);
  }
  std::ostream out(&file);
  write(out);
  if (!out.flush()) throwErrno();
  linkIntoPlace(file.fd(), mode, target);
}

}  // namespace jdump::util
