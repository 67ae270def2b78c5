// The only file that includes Boost.Math, which is slow to compile.
#include "compare/student.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace kernscope::compare {

double critical_t(double degrees_of_freedom, double risk) {
  namespace math = boost::math;
  using Policy = math::policies::policy<math::policies::promote_double<false>>;
  const math::students_t_distribution<double, Policy> student(degrees_of_freedom);
  return math::quantile(math::complement(student, risk / 2));
}

}  // namespace kernscope::compare
