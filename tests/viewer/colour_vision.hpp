#pragma once

#include <QColor>
#include <array>
#include <cmath>

namespace kernscope::testing {

using Triple = std::array<double, 3>;
using Matrix = std::array<Triple, 3>;

inline Triple times(const Matrix& matrix, const Triple& by) {
  Triple product{};
  for (int row = 0; row < 3; ++row) {
    product[row] = matrix[row][0] * by[0] + matrix[row][1] * by[1] + matrix[row][2] * by[2];
  }
  return product;
}

/// CIELAB, as seen through this matrix on linear RGB.
inline Triple perceived(const QColor& colour, const Matrix& eye) {
  constexpr Matrix to_relative_xyz{
      {{0.4339, 0.3762, 0.1899}, {0.2126, 0.7152, 0.0722}, {0.0178, 0.1095, 0.8727}}};
  Triple light{colour.redF(), colour.greenF(), colour.blueF()};
  for (double& part : light)
    part = part < 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
  Triple xyz = times(to_relative_xyz, times(eye, light));
  for (double& part : xyz) part = part > 0.008856 ? std::cbrt(part) : 7.787 * part + 16.0 / 116;
  return {116 * xyz[1] - 16, 500 * (xyz[0] - xyz[1]), 200 * (xyz[1] - xyz[2])};
}

/// Over normal sight, protanopia, deuteranopia and tritanopia, by the model of Machado, Oliveira
/// and Fernandes. A difference of about 2 can just be seen.
inline double least_difference(const QColor& first, const QColor& second) {
  constexpr Matrix eyes[] = {
      {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}},
      {{{0.152, 1.053, -0.205}, {0.115, 0.786, 0.099}, {-0.004, -0.048, 1.052}}},
      {{{0.367, 0.861, -0.228}, {0.280, 0.673, 0.047}, {-0.012, 0.043, 0.969}}},
      {{{1.256, -0.077, -0.179}, {-0.078, 0.931, 0.148}, {0.005, 0.691, 0.304}}}};
  double least = INFINITY;
  for (const Matrix& eye : eyes) {
    const Triple one = perceived(first, eye), other = perceived(second, eye);
    least = std::min(least, std::hypot(one[0] - other[0], one[1] - other[1], one[2] - other[2]));
  }
  return least;
}

}  // namespace kernscope::testing
