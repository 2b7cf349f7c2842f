#include "core/methods/grid/grid_design.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/arithmetic.hpp"
#include "core/methods/chebyshev.hpp"

namespace skymodel {
namespace {

/// Any less, and five corrections in a row would magnify a float's rounding too much.
constexpr double least_oversampling = 1.8;
constexpr double usual_oversampling = 2;
/// A Gaussian kernel's correction is steeper.
constexpr double gaussian_oversampling = 2.25;
/// A kernel of this width is read as fast as any.
constexpr int quickest_taps = 8;
constexpr int most_taps = 16;
constexpr double most_cells_an_axis = 1 << 19;

std::optional<SpreadingKernel> grid_kernel(double oversampling, double tolerance) {
  const int terms = tolerance > 1e-4 ? 6 : tolerance > 1e-7 ? 8 : tolerance > 1e-10 ? 11 : 14;
  auto kernel = SpreadingKernel::design(oversampling, tolerance, terms, false);
  return kernel && kernel->width() <= most_taps ? kernel : std::nullopt;
}

GaussianKernel gaussian_kernel(double tolerance) {
  // At f turns a cell, the nearest alias is at 1 - f. Cutting off errs as much again at the corner
  // of the grid, where both corrections magnify it. The CPU needs a variance over 1.3.
  constexpr double f = 0.5 / gaussian_oversampling;
  const double exponent = -std::log(std::min(tolerance, 5e-7));
  return {exponent / (2 * pi * pi * (1 - 2 * f)),
          std::sqrt(2 * exponent * (1 + 2 * f * f / (1 - 2 * f)))};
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

Ellipse GridDesign::kernel_ellipse() const {
  const double cells = pi * std::sqrt(2 * gaussian_kernel.value().variance / std::numbers::ln2);
  Ellipse ellipse = {reach.box.axes[0], reach.box.axes[1]};
  for (double& each : ellipse.major) each *= cells / cells_per_cosine(0);
  for (double& each : ellipse.minor) each *= cells / cells_per_cosine(1);
  return ellipse;
}

double GridDesign::sky_place(int axis, double offset) const {
  return offset * cells_per_cosine(axis) + static_cast<double>(sky_half[axis]) -
         0.5 * (sky_kernel->width() - 1);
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

std::optional<GridDesigner> GridDesigner::make(const SkyBox& box, SkyKind kind,
                                               const EarthRotation& earth,
                                               std::span<const Channel> channels,
                                               const ErrorBudget& budget) {
  // Interpolation errs by a share of the transform a few cells away, which away from the origin is
  // seldom ten times that at the point. Spreading aliases distant values, as large as the plain
  // sum.
  const double tolerance =
      std::max(budget.per_term() / 8, budget.error / std::max(30 * budget.spread, budget.nearby));
  double oversampling = least_oversampling;
  auto kernel = grid_kernel(oversampling, tolerance);
  if (!kernel || kernel->width() > quickest_taps)
    kernel = grid_kernel(oversampling = usual_oversampling, tolerance);
  if (!kernel) return {};
  GridDesigner designer(*kernel, oversampling);
  for (const double finer : {2.4, 3.0, 4.5}) {
    const auto& known = designer.finer_kernels_;
    const auto narrower = grid_kernel(finer, tolerance);
    if (!narrower || narrower->width() >= (known.empty() ? *kernel : known.back().first).width())
      continue;
    designer.finer_kernels_.emplace_back(*narrower, finer);
  }
  if (kind == SkyKind::gaussians)
    designer.gaussian_kernel_ = gaussian_kernel(budget.per_term() / 8);
  if (kind == SkyKind::points) {
    designer.sky_kernel_ = grid_kernel(usual_oversampling, budget.per_term() / 8);
    if (!designer.sky_kernel_) return {};
  }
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

/// For a sky that is sampled at the cells. Returns the grid's spacing.
double GridDesigner::size_for_cells(GridDesign& design, int axis) const {
  double& half_size = design.reach.box.half_size[axis];
  double cell = 1;
  double half_cells = std::floor(half_size);
  if (gaussian_kernel_) {
    cell = 1 / (2 * gaussian_oversampling * design.reach.wavelengths[axis] + 1);
    const double sigma = std::hypot(design.reach.box.largest_sigma[axis],
                                    cell * std::sqrt(gaussian_kernel_->variance));
    half_cells = (half_size + gaussian_kernel_->reach * sigma) / cell + 1;
    // Beyond the box, a Gaussian then falls faster than the interpolation's error grows.
    half_size = std::max(half_size + 2 * sigma, 10 * sigma);
  }
  if (!(half_size / cell < most_cells_an_axis * 4)) return 0;
  design.sky_half[axis] = static_cast<std::size_t>(half_cells);
  design.fft_sizes[axis] = smooth_size_from(2 * oversampling_ * half_size / cell);
  // A grid's memory is dearer than its FFTs, so the size that was rounded up makes the cells finer.
  const double spacing = 1 / (static_cast<double>(design.fft_sizes[axis]) * cell);
  if (!gaussian_kernel_) return spacing;
  const double widest = 0.5 / (oversampling_ * half_size);
  design.sky_half[axis] = static_cast<std::size_t>(half_cells * widest / spacing);
  return widest;
}

GridAxis GridDesigner::w_axis(GridDesign& design) const {
  const double wavelengths = design.reach.wavelengths[2];
  const double sigma = design.reach.box.largest_sigma[2];
  double& half_size = design.reach.box.half_size[2];
  half_size += 2 * sigma;
  if (auto axis =
          polynomial_axis(wavelengths, half_size, tolerance_, std::min(kernel_.width() + 1, 10))) {
    return *std::move(axis);
  }
  // Across a Gaussian's depth, the logarithm of the correction is taken as a parabola.
  half_size =
      std::max(half_size, sigma * std::max(10.0, std::cbrt(0.06 * kernel_.width() / tolerance_)));
  const auto axis_with = [&](const SpreadingKernel& kernel, double oversampling) {
    const double spacing = 0.5 / (oversampling * half_size);
    const std::size_t count =
        whole_cells(std::min(2 * wavelengths / spacing, 1e9)) + kernel.width();
    return even_axis(count, 0.5 * static_cast<double>(count - 1), spacing, kernel);
  };
  GridAxis axis = axis_with(kernel_, oversampling_);
  // Where the kernel's width is most of the axis, closer w-planes may need no more FFTs, and each
  // sample then reads fewer.
  for (const auto& [kernel, oversampling] : finer_kernels_) {
    GridAxis finer = axis_with(kernel, oversampling);
    if (finer.count <= round_up(axis.count, 2)) axis = std::move(finer);
  }
  return axis;
}

std::optional<GridDesign> GridDesigner::design(const Triple& wavelengths) const {
  const Triple& half_size = reach_.box.half_size;
  const double wing = 0.5 * kernel_.width();
  GridDesign design = {reach_, {}, {}, {}, sky_kernel_, gaussian_kernel_, thinning_tolerance_};
  design.reach.wavelengths = wavelengths;

  std::array<double, 2> spacings = {};
  for (int axis = 0; axis < 2; ++axis) {
    // The second bound is for a sky that has no extent.
    spacings[axis] =
        sky_kernel_ ? std::min(0.5 / (oversampling_ * half_size[axis]), 2 * wavelengths[axis] + 1)
                    : size_for_cells(design, axis);
    if (!(wavelengths[axis] < most_cells_an_axis * spacings[axis])) return {};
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
        2 * std::max(usual_oversampling * static_cast<double>(above), sky_kernel_->width() + 5.0));
    design.sky_half[axis] =
        sky_kernel_->width() / 2 + 2 +
        whole_cells(half_size[axis] * spacings[axis] * static_cast<double>(design.fft_sizes[axis]));
  }

  design.axes[2] = w_axis(design);
  if (static_cast<double>(design.w_planes()) > 2 * most_cells_an_axis) return {};
  return design;
}

}  // namespace skymodel
