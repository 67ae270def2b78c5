#pragma once

namespace kernscope::compare {

/// The size that Student's t exceeds, in either direction, with this chance.
double critical_t(double degrees_of_freedom, double risk);

}  // namespace kernscope::compare
