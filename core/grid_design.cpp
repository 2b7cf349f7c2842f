#include "core/grid_design.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/chebyshev.hpp"

namespace skymodel {
namespace {

/// Any less, and five corrections in a row would magnify a float's rounding too much.
constexpr double grid_oversampling = 2;
constexpr int most_taps = 16;

std::optional<SpreadingKernel> grid_kernel(double tolerance) {
  const int terms = tolerance > 1e-4 ? 6 : tolerance > 1e-7 ? 8 : tolerance > 1e-10 ? 11 : 14;
  auto kernel = SpreadingKernel::design(grid_oversampling, tolerance, terms, false);
  return kernel && kernel->width() <= most_taps ? kernel : std::nullopt;
}

LatticeAxis even_axis(double low, double high, double half_size, const SpreadingKernel& kernel) {
  // The second bound is for a sky that has no extent.
  const double spacing = std::min(0.5 / (grid_oversampling * half_size), high - low + 1);
  LatticeAxis axis = {.origin = low,
                      .spacing = spacing,
                      .width = kernel.width(),
                      .terms = kernel.terms(),
                      .kernel = kernel};
  const int count = static_cast<int>((high - low) / spacing + 1) + kernel.width();
  for (int point = 0; point < count; ++point) {
    axis.points.push_back(low + spacing * (point - 0.5 * (kernel.width() - 1)));
  }
  for (int index = 0; index < axis.width * axis.terms; ++index) {
    axis.coefficients.push_back(kernel.coefficient(index / axis.terms, index % axis.terms));
  }
  return axis;
}

/// A narrow field has so little phase along w that a few Chebyshev points do better than a kernel.
std::optional<LatticeAxis> polynomial_axis(double half, double half_size, double tolerance,
                                           int most) {
  int count = 1;
  double error = 2 * pi * half * half_size;
  while (error > tolerance) {
    if (++count > most) return {};
    error *= pi * half * half_size / count;
  }
  // A little wide, so that every coordinate rounds to the one cell.
  LatticeAxis axis = {.spacing = 2.001 * half + 1e-30, .width = count, .terms = count};
  const Chebyshev chebyshev(count);
  for (int point = 0; point < count; ++point) {
    axis.points.push_back(chebyshev.points()[point] * axis.spacing / 2);
    std::vector<double> values(count);
    values[point] = 1;
    int power = 0;
    for (const double each : chebyshev.powers(values))
      axis.coefficients.push_back(std::ldexp(each, power++));
  }
  return axis;
}

/// The next multiple of 16 with no prime factor over 5.
std::size_t smooth_size_from(double least) {
  for (std::size_t size = round_up(static_cast<std::size_t>(std::ceil(least)), 16);; size += 16) {
    std::size_t rest = size;
    for (const std::size_t prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return size;
  }
}

}  // namespace

SkyBox::SkyBox(const Sources& sources, const Members& members) {
  const auto fit = [&](int axis) {
    double least = INFINITY;
    double most = -least;
    for (const std::uint32_t member : members) {
      const double offset = offset_of(sources.sources[member].direction)[axis];
      least = std::min(least, offset);
      most = std::max(most, offset);
    }
    centre_[axis] = (least + most) / 2;
    half_size_[axis] = (most - least) / 2;
  };
  fit(0);
  fit(1);
  // Near the horizon the sphere is too steep for its tangent to help.
  if (const double n_squared = 1 - centre_[0] * centre_[0] - centre_[1] * centre_[1];
      n_squared > 0.25) {
    slope_l_ = -centre_[0] / std::sqrt(n_squared);
    slope_m_ = -centre_[1] / std::sqrt(n_squared);
  }
  fit(2);
}

Triple SkyBox::offset_of(const Cosines& direction) const {
  const double x = direction.l - centre_[0];
  const double y = direction.m - centre_[1];
  return {x, y, direction.n_minus_1 - slope_l_ * x - slope_m_ * y - centre_[2]};
}

GridSize GridDesign::rough_size(const SkyBox& box, const Triple& reach, double highest_per_metre) {
  constexpr double taps = 8;
  const auto turns = [&](int axis) {
    return reach[axis] * highest_per_metre * box.half_size()[axis];
  };
  const auto points = [&](int axis, double sides) {
    return 2 * sides * grid_oversampling * turns(axis) + taps + 1;
  };
  return {(points(0, 2) + 8) * (points(1, 1) + 8),
          std::min(points(2, 2), 1 + 12 * std::cbrt(turns(2)) + 4 * turns(2))};
}

std::optional<GridDesign> GridDesign::make(const SkyBox& box, const Triple& reach,
                                           double highest_per_metre, const Allowance& allowance) {
  // Interpolation errs by a share of the visibilities a few cells away, which are seldom ten times
  // those at the point. Spreading aliases distant ones, which can be as large as the plain sum.
  const double tolerance =
      std::max(allowance.per_term() / 2, allowance.error / allowance.spread / 10) / 3;
  const auto kernel = grid_kernel(tolerance);
  const auto sky_kernel = grid_kernel(allowance.per_term() / 8);
  if (!kernel || !sky_kernel) return {};

  const Triple& size = box.half_size();
  const auto [u, v, w] = Triple{reach[0] * highest_per_metre, reach[1] * highest_per_metre,
                                reach[2] * highest_per_metre};
  auto along_w = polynomial_axis(w, size[2], tolerance, std::min(kernel->width() + 1, 10));
  GridDesign design = {box,
                       reach,
                       {even_axis(-u, u, size[0], *kernel), even_axis(0, v, size[1], *kernel),
                        along_w ? *std::move(along_w) : even_axis(-w, w, size[2], *kernel)},
                       {},
                       *sky_kernel};
  for (int axis = 0; axis < 2; ++axis) {
    design.fft_sizes[axis] =
        smooth_size_from(grid_oversampling * static_cast<double>(design.axes[axis].points.size()));
  }
  return design;
}

bool GridDesign::accepts(const Baseline& row) const {
  const Triple at = box.sheared(row);
  return std::abs(at[0]) <= reach[0] && std::abs(at[1]) <= reach[1] && std::abs(at[2]) <= reach[2];
}

std::size_t GridDesign::sky_half(int axis) const {
  const double cells =
      box.half_size()[axis] * axes[axis].spacing * static_cast<double>(fft_sizes[axis]);
  return static_cast<std::size_t>(cells) + sky_kernel.width() / 2 + 2;
}

std::size_t GridDesign::side(int axis) const {
  // Rows start on cache lines, and an odd number of them apart, so that they share few cache sets.
  if (axis == 0) return (divide_up(axes[0].points.size(), 8) | 1) * 8;
  return std::max(axes[1].points.size(), 2 * sky_half(1) + 1);
}

}  // namespace skymodel
