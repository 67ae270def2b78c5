#include "tracks/ruler.hpp"

#include "support/units.hpp"

namespace kernscope::viewer {
namespace {

constexpr Ns second = 1'000'000'000;

Ns round_step(double at_least) {
  for (Ns power = 1;; power *= 10) {
    for (const Ns factor : {1, 2, 5}) {
      const Ns step = factor * power;
      if (static_cast<double>(step) >= at_least || step == second * second) return step;
    }
  }
}

QString seconds_text(Ns time) {
  QString text = QString::fromStdString(fixed_point(time, 9));
  while (text.endsWith("000")) text.chop(3);
  if (text.endsWith('.')) text.chop(1);
  return text + " s";
}

}  // namespace

Ruler ruler_for(const Scale& scale, Ns run_start, int min_spacing) {
  constexpr const char* unit_names[] = {" ns", " us", " ms", " s"};
  const Ns step = round_step(scale.ns_per_pixel() * min_spacing);
  Ns unit = 1;
  int unit_index = 0;
  for (; unit < second && unit * 1000 <= step; unit *= 1000) ++unit_index;

  const Ns first = std::max<Ns>(0, scale.window.start - run_start);
  const Ns base = unit == second ? 0 : first / (unit * 1000) * (unit * 1000);
  Ruler ruler{base > 0 ? seconds_text(base) : QString()};
  for (Ns time = (first + step - 1) / step * step; time <= scale.window.end - run_start;
       time += step) {
    const QString number = QString::fromStdString(count_text((time - base) / unit));
    ruler.ticks.push_back(
        {run_start + time, (base > 0 ? "+" : "") + number + unit_names[unit_index]});
  }
  return ruler;
}

}  // namespace kernscope::viewer
