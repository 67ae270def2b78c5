// What the file system under a path can be trusted with.
#pragma once

#include <string>

namespace kernscope {

/// Whether other machines may use it too: NFS, Lustre, GPFS and the like, and anything by FUSE.
bool is_on_network(const std::string& path);

/// Lustre without `flock` and NFS without its lock daemon fail every request for a lock.
bool refuses_locks(const std::string& file);

}  // namespace kernscope
