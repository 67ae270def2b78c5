// What the program's own code did while the GPU waited, as text and as a listing.
#pragma once

#include "report/listings.hpp"
#include "report/table.hpp"

namespace kernscope::report {

// By function, for the overview. They have no rows unless that time matters, and much was seen.
Section main_host_gap_section(const analysis::Summary& summary);
Section main_early_code_section(const analysis::Summary& summary);

// By line.
Section host_gap_section(const analysis::Summary& summary);  // Each phase by itself.
Section early_code_section(const analysis::Summary& summary);

Section host_activity_section(const analysis::Summary& summary);

namespace listing {
extern const Listing host_code;
}

}  // namespace kernscope::report
