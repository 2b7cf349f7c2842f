#include "core/methods/grid_design.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"
#include "core/methods/chebyshev.hpp"

namespace skymodel {
namespace {

/// Any less, and five corrections in a row would magnify a float's rounding too much.
constexpr double grid_oversampling = 2;
constexpr int most_taps = 16;
constexpr double most_cells_an_axis = 1 << 19;

std::optional<SpreadingKernel> grid_kernel(double tolerance) {
  const int terms = tolerance > 1e-4 ? 6 : tolerance > 1e-7 ? 8 : tolerance > 1e-10 ? 11 : 14;
  auto kernel = SpreadingKernel::design(grid_oversampling, tolerance, terms, false);
  return kernel && kernel->width() <= most_taps ? kernel : std::nullopt;
}

/// `zero` is the place of the coordinate 0 among the points.
GridAxis even_axis(std::size_t count, double zero, double spacing, const SpreadingKernel& kernel) {
  return {.count = count,
          .below_zero = static_cast<std::size_t>(std::ceil(zero)),
          .origin = (0.5 * (kernel.width() - 1) - zero) * spacing,
          .spacing = spacing,
          .width = kernel.width(),
          .terms = kernel.terms(),
          .coefficients = kernel.coefficients(),
          .kernel = kernel};
}

/// A narrow field has so little phase along w that a few Chebyshev points do better than a kernel.
std::optional<GridAxis> polynomial_axis(double half, double half_size, double tolerance, int most) {
  int count = 1;
  double error = 2 * pi * half * half_size;
  while (error > tolerance) {
    if (++count > most) return {};
    error *= pi * half * half_size / count;
  }
  // A little wide, so that every coordinate rounds to the one cell.
  GridAxis axis = {.count = static_cast<std::size_t>(count),
                   .below_zero = static_cast<std::size_t>(count / 2),
                   .spacing = 2.001 * half + 1e-30,
                   .width = count,
                   .terms = count};
  const Chebyshev chebyshev(count);
  for (int point = count; point-- > 0;) {
    std::vector<double> values(count);
    values[point] = 1;
    int power = 0;
    for (const double each : chebyshev.powers(values))
      axis.coefficients.push_back(std::ldexp(each, power++));
  }
  return axis;
}

/// The next size with several factors of 2, and no prime factor over 5.
std::size_t smooth_size_from(double least) {
  const auto wanted = static_cast<std::size_t>(std::ceil(std::max(least, 1.0)));
  const std::size_t step = wanted > 2048 ? 64 : 16;
  for (std::size_t size = round_up(wanted, step);; size += step) {
    std::size_t rest = size;
    for (const std::size_t prime : {2, 3, 5}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return size;
  }
}

/// Rounded down, with room for the rounding of a coordinate.
std::size_t whole_cells(double cells) {
  return static_cast<std::size_t>(cells + 1e-6);
}

}  // namespace

double GridAxis::point(std::size_t index) const {
  const auto place = static_cast<double>(index);
  if (kernel) return origin + spacing * (place - 0.5 * (width - 1));
  return -spacing / 2 * std::cos(pi * (place + 0.5) / width);
}

std::size_t padded_row(std::size_t cells) {
  // Rows start on cache lines, and an odd number of them apart, so that they share few cache sets.
  // There is room at the end for the surplus lanes of a vector.
  return (divide_up(cells + 8, 8) | 1) * 8;
}

double GridDesign::sky_place(int axis, double offset) const {
  return offset * axes[axis].spacing * static_cast<double>(fft_sizes[axis]) +
         static_cast<double>(sky_half[axis]) - 0.5 * (sky_kernel->width() - 1);
}

std::vector<double> GridDesign::fft_corrections(int axis) const {
  std::vector<double> corrections(axes[axis].count - axes[axis].below_zero, 1);
  for (std::size_t wave = 0; sky_kernel && wave < corrections.size(); ++wave) {
    corrections[wave] =
        sky_kernel->correction(static_cast<double>(wave) / static_cast<double>(fft_sizes[axis]));
  }
  return corrections;
}

double SkyCorrection::operator()(double offset) const {
  return polynomial_value(powers, 2 * (scale * offset) * (scale * offset) - 1);
}

SkyCorrection GridDesign::sky_correction(int axis) const {
  const GridAxis& along = axes[axis];
  const double half = reach.box.half_size[axis];
  if (!along.kernel) return {0, {1}};
  const Chebyshev chebyshev(along.terms);
  std::vector<double> values;
  for (const double x : chebyshev.points()) {
    values.push_back(along.kernel->correction(along.spacing * half * std::sqrt((x + 1) / 2)));
  }
  return {half > 1e-300 ? 1 / half : 0, chebyshev.powers(values)};
}

std::vector<double> GridDesign::pixel_corrections(int axis) const {
  const SkyCorrection correction = sky_correction(axis);
  std::vector<double> corrections(sky_side(axis));
  for (std::size_t cell = 0; cell < corrections.size(); ++cell) {
    corrections[cell] = correction(static_cast<double>(cell) - static_cast<double>(sky_half[axis]));
  }
  return corrections;
}

std::optional<GridDesigner> GridDesigner::make(const SkyBox& box, bool pixels,
                                               const EarthRotation& earth,
                                               std::span<const Channel> channels,
                                               const ErrorBudget& budget) {
  // Interpolation errs by a share of the transform a few cells away, which away from the origin is
  // seldom ten times that at the point. Spreading aliases distant values, as large as the plain
  // sum.
  const double tolerance =
      std::max(budget.per_term() / 8, budget.error / std::max(30 * budget.spread, budget.nearby));
  const auto kernel = grid_kernel(tolerance);
  if (!kernel) return {};
  GridDesigner designer(*kernel);
  if (!pixels) designer.sky_kernel_ = grid_kernel(budget.per_term() / 8);
  if (!pixels && !designer.sky_kernel_) return {};
  designer.tolerance_ = tolerance;
  designer.thinning_tolerance_ = budget.per_term() / 16;

  GridReach& reach = designer.reach_;
  reach = {.box = box, .earth = earth, .averaging = Averaging(tolerance / 4)};
  for (const Channel& channel : channels) {
    if (channel.width / 2 > channel.per_metre) return {};
    reach.highest = std::max(reach.highest, channel.per_metre);
    reach.widest = std::max(reach.widest, channel.width);
  }
  return designer;
}

std::optional<GridDesign> GridDesigner::design(const Triple& wavelengths) const {
  const Triple& half_size = reach_.box.half_size;
  const double wing = 0.5 * kernel_.width();
  GridDesign design = {reach_, {}, {}, {}, sky_kernel_, thinning_tolerance_};
  design.reach.wavelengths = wavelengths;

  Triple spacings;
  for (int axis = 0; axis < 3; ++axis) {
    // The second bound is for a sky that has no extent.
    spacings[axis] =
        std::min(0.5 / (grid_oversampling * half_size[axis]), 2 * wavelengths[axis] + 1);
    if (axis < 2 && !sky_kernel_) {
      design.sky_half[axis] = static_cast<std::size_t>(half_size[axis]);
      design.fft_sizes[axis] = smooth_size_from(2 * grid_oversampling * half_size[axis]);
      spacings[axis] = 1 / static_cast<double>(design.fft_sizes[axis]);
    }
    if (!(wavelengths[axis] / spacings[axis] < most_cells_an_axis)) return {};
  }

  if (reach_.earth.turning() && reach_.widest > 0) design.reach.below_zero = spacings[1];
  for (int axis = 0; axis < 2; ++axis) {
    const std::size_t below_v = whole_cells(design.reach.below_zero / spacings[1] + wing);
    const std::size_t above =
        std::max(whole_cells(wavelengths[axis] / spacings[axis] + wing), below_v);
    const std::size_t below = axis == 0 ? above : below_v;
    design.axes[axis] =
        even_axis(below + 1 + above, static_cast<double>(below), spacings[axis], kernel_);
    if (!sky_kernel_) continue;
    // A small grid must still hold the spread sky.
    design.fft_sizes[axis] = smooth_size_from(
        2 * std::max(grid_oversampling * static_cast<double>(above), sky_kernel_->width() + 5.0));
    design.sky_half[axis] =
        sky_kernel_->width() / 2 + 2 +
        whole_cells(half_size[axis] * spacings[axis] * static_cast<double>(design.fft_sizes[axis]));
  }

  const std::size_t w_planes = whole_cells(2 * wavelengths[2] / spacings[2]) + kernel_.width();
  design.axes[2] =
      polynomial_axis(wavelengths[2], half_size[2], tolerance_, std::min(kernel_.width() + 1, 10))
          .value_or(
              even_axis(w_planes, 0.5 * static_cast<double>(w_planes - 1), spacings[2], kernel_));
  return design;
}

}  // namespace skymodel
