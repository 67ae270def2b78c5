// The files in the spool's folder by which the collector and the Python package talk.
#pragma once

namespace kernscope::spool {

/// A link to the script that libtrace runs in each process as that imports PyTorch.
inline constexpr char python_hook_file[] = "python-hook";

/// There with --annotate. It holds `phases` or `operators`.
inline constexpr char annotate_file[] = "annotate";

/// The rest of such a file's name is a notice's id, and the file holds its text.
inline constexpr char notice_prefix[] = "notice-";

}  // namespace kernscope::spool
