#include "support/file_system.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>

#include "support/file.hpp"

namespace kernscope {
namespace {

constexpr std::uint32_t lustre = 0x0bd00bd0, gpfs = 0x47504653, beegfs = 0x19830326,
                        panfs = 0xaad7aaea, weka = 0x18031977, ceph = 0x00c36400, cifs = 0xff534d42,
                        smb2 = 0xfe534d42, fuse = 0x65735546;

constexpr std::uint32_t network_types[] = {NFS_SUPER_MAGIC,
                                           AFS_SUPER_MAGIC,
                                           V9FS_MAGIC,
                                           lustre,
                                           gpfs,
                                           beegfs,
                                           panfs,
                                           weka,
                                           ceph,
                                           cifs,
                                           smb2,
                                           fuse};

}  // namespace

bool is_on_network(const std::string& path) {
  struct statfs system {};
  return statfs(path.c_str(), &system) == 0 &&
         std::ranges::count(network_types, static_cast<std::uint32_t>(system.f_type)) > 0;
}

bool refuses_locks(const std::string& file) {
  const Descriptor opened(open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock question {};
  question.l_type = F_RDLCK;
  return opened && fcntl(opened.get(), F_GETLK, &question) != 0;
}

}  // namespace kernscope
