// Preloaded, it makes the folder $NETWORK_FOLDER act as the least helpful network file system does.
// A request for a lock fails with the errno $NETWORK_LOCKS; if that is 0 it succeeds and locks
// nothing, as between two machines whose locks are local.

#undef _FORTIFY_SOURCE  // Its inline functions would clash with these.

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

bool is_remote(const char* path) {
  const char* folder = getenv("NETWORK_FOLDER");
  char full[4096];
  return folder != nullptr && realpath(path, full) != nullptr &&
         strncmp(full, folder, strlen(folder)) == 0;
}

bool is_remote_file(int file) {
  char link[64];
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  return file >= 0 && is_remote(link);
}

int fail(int cause) {
  if (cause != 0) errno = cause;
  return cause != 0 ? -1 : 0;
}

int fail_to_lock() {
  return fail(static_cast<int>(strtol(getenv("NETWORK_LOCKS"), nullptr, 10)));
}

}  // namespace

extern "C" {

// A struct has the same name.
int lock_file(int file, int operation) __asm__("flock");
int lock_file(int file, int operation) {
  return is_remote_file(file) ? fail_to_lock()
                              : static_cast<int>(syscall(SYS_flock, file, operation));
}

int fcntl(int file, int command, ...) {
  va_list rest;
  va_start(rest, command);
  auto* argument = va_arg(rest, struct flock*);
  va_end(rest);
  const bool locks = command == F_GETLK || command == F_SETLK || command == F_SETLKW;
  if (!locks || !is_remote_file(file))
    return static_cast<int>(syscall(SYS_fcntl, file, command, argument));
  if (command == F_GETLK) argument->l_type = F_UNLCK;
  return fail_to_lock();
}
int fcntl64(int file, int command, ...) __attribute__((alias("fcntl")));

int statfs(const char* path, struct statfs* system) noexcept {
  const int result = static_cast<int>(syscall(SYS_statfs, path, system));
  if (result == 0 && is_remote(path)) system->f_type = NFS_SUPER_MAGIC;
  return result;
}

int link(const char* old_path, const char* new_path) noexcept {
  return is_remote(old_path) ? fail(EPERM) : linkat(AT_FDCWD, old_path, AT_FDCWD, new_path, 0);
}

int renameat2(int from, const char* old_path, int to, const char* new_path,
              unsigned flags) noexcept {
  if (flags != 0 && is_remote(old_path)) return fail(EINVAL);
  return static_cast<int>(syscall(SYS_renameat2, from, old_path, to, new_path, flags));
}

int fallocate(int file, int mode, off_t offset, off_t size) {
  if (is_remote_file(file)) return fail(EOPNOTSUPP);
  return static_cast<int>(syscall(SYS_fallocate, file, mode, offset, size));
}

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  if ((flags & O_TMPFILE) == O_TMPFILE && is_remote(path)) return fail(EOPNOTSUPP);
  return openat(AT_FDCWD, path, flags, mode);
}

void* mmap(void* address, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  if ((flags & MAP_SHARED) != 0 && is_remote_file(file)) return fail(ENODEV), MAP_FAILED;
  return reinterpret_cast<void*>(syscall(SYS_mmap, address, size, protection, flags, file, offset));
}
}
