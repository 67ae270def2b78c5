#pragma once

namespace probe {

/// Gives CUPTI its buffer callbacks. They recycle memory that is already faulted in, so that what
/// the probe adds to a launch is CUPTI's own cost.
bool register_buffers();

}  // namespace probe
