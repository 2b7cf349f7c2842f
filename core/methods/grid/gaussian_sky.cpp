#include "core/methods/grid/gaussian_sky.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "core/base/arithmetic.hpp"

namespace skymodel {
namespace {

using Covariance = std::array<Triple, 3>;

/// An Ellipse's axes are standard deviations on the sky times the square root of this.
constexpr double ellipse_scale = 2 * pi * pi / std::numbers::ln2;

/// Of the source's brightness, along the axes of a box.
Covariance covariance_of(const Ellipse& ellipse, const Tangent& tangent) {
  Covariance covariance = {};
  for (Triple axis : {ellipse.major, ellipse.minor}) {
    axis[2] -= tangent.slope_l * axis[0] + tangent.slope_m * axis[1];
    for (int row = 0; row < 3; ++row) {
      for (int column = 0; column < 3; ++column)
        covariance[row][column] += axis[row] * axis[column] / ellipse_scale;
    }
  }
  return covariance;
}

/// Multiplies a Gaussian by the correction for its depth, which is itself nearly a Gaussian across
/// it. That moves it and widens it a little. Returns the factor on its flux.
double correct_for_depth(const GridAxis& axis, Triple& centre, Covariance& covariance) {
  if (!axis.kernel) return 1;
  const double step = 1e-3 / axis.spacing;
  const auto logarithm_at = [&](double steps) {
    return std::log(axis.kernel->correction((centre[2] + steps * step) * axis.spacing));
  };
  const double here = logarithm_at(0);
  if (covariance[2][2] == 0) return std::exp(here);
  const std::array beside = {logarithm_at(-2), logarithm_at(-1), logarithm_at(1), logarithm_at(2)};
  const double slope = (8 * (beside[2] - beside[1]) - beside[3] + beside[0]) / (12 * step);
  const double curvature =
      (16 * (beside[2] + beside[1]) - beside[3] - beside[0] - 30 * here) / (12 * step * step);
  const Triple with_depth = covariance[2];
  const double growth = 1 / (1 - curvature * with_depth[2]);
  for (int row = 0; row < 3; ++row) {
    centre[row] += growth * slope * with_depth[row];
    for (int column = 0; column < 3; ++column)
      covariance[row][column] += growth * curvature * with_depth[row] * with_depth[column];
  }
  return std::sqrt(growth) * std::exp(here + growth * slope * slope * with_depth[2] / 2);
}

/// Also gives the peak that one jansky has.
std::pair<WidenedGaussian, double> widened(const Source& source, const GridDesign& design) {
  const SkyBox& box = design.reach.box;
  Triple centre = box.offset_of(source.direction);
  Covariance covariance = covariance_of(source.ellipse, box.tangent);
  const double correction = correct_for_depth(design.axes[2], centre, covariance);

  const auto [variance, reach] = design.gaussian_kernel.value();
  const double along_x = design.cells_per_cosine(0);
  const double along_y = design.cells_per_cosine(1);
  const double xx = covariance[0][0] * along_x * along_x + variance;
  const double yy = covariance[1][1] * along_y * along_y + variance;
  const double xy = covariance[0][1] * along_x * along_y;
  const double xz = covariance[0][2] * along_x;
  const double yz = covariance[1][2] * along_y;
  const double determinant = xx * yy - xy * xy;
  constexpr double to_base_2 = 0.5 / std::numbers::ln2;
  // At each cell the depth has a mean, which is a tilted plane, and a variance about that.
  const double tilt_x = (yy * xz - xy * yz) / determinant;
  const double tilt_y = (xx * yz - xy * xz) / determinant;
  const double row_variance = determinant / xx;
  const double highest =
      design.reach.wavelengths[1] / along_y + design.reach.wavelengths[2] * std::abs(tilt_y);
  int step = 1;
  // The nearest alias, at 1 / step turns a cell, must have faded before the highest that is read.
  while (step < 3 && 2 * pi * std::sqrt(row_variance) * (1.0 / (step + 1) - highest) > reach)
    ++step;
  return {{.x = centre[0] * along_x + static_cast<double>(design.sky_half[0]),
           .y = centre[1] * along_y + static_cast<double>(design.sky_half[1]),
           .half_width = reach * std::sqrt(xx),
           .half_height = reach * std::sqrt(yy),
           .slant = xy / yy,
           .across_ridge = to_base_2 * yy / determinant,
           .along_ridge = to_base_2 / yy,
           .along_w = ellipse_scale * (covariance[2][2] - tilt_x * xz - tilt_y * yz),
           .depth = centre[2],
           .tilt_x = tilt_x,
           .tilt_y = tilt_y,
           .row_step = step},
          step * correction / (2 * pi * std::sqrt(determinant))};
}

}  // namespace

SkyBox box_with_shapes(const Sources& sources, const SourceIndices& members) {
  SkyBox box = SkyBox::around(sources, members);
  Triple largest = {};
  for (const std::uint32_t member : members) {
    const Covariance covariance = covariance_of(sources.sources[member].ellipse, box.tangent);
    extend(largest, {covariance[0][0], covariance[1][1], covariance[2][2]});
  }
  std::ranges::transform(largest, box.largest_sigma.begin(),
                         [](double it) { return std::sqrt(it); });
  return box;
}

double summed_variance(const Sources& sources, const SourceIndices& members) {
  double sum = 0;
  for (const std::uint32_t member : members) {
    const Covariance covariance = covariance_of(sources.sources[member].ellipse, {});
    sum += (covariance[0][0] + covariance[1][1]) / 2;
  }
  return sum;
}

GaussianSky::GaussianSky(const Sources& model, const Part& part, int threads) {
  const GridDesign& design = part.grid.value().design;
  cutoff = std::pow(design.gaussian_kernel.value().reach, 2) / (2 * std::numbers::ln2);
  for (int axis = 0; axis < 2; ++axis) {
    for (std::size_t cell = 0; cell < design.sky_side(axis); ++cell) {
      const double offset = static_cast<double>(cell) - static_cast<double>(design.sky_half[axis]);
      corrections[axis].push_back(design.axes[axis].kernel.value().correction(
          offset / static_cast<double>(design.fft_sizes[axis])));
    }
  }

  // Sources that follow one another along x then add to the same cells.
  Expansion untapered = part.expansion.untapered(model);
  std::ranges::stable_sort(untapered.members, {},
                           [&](std::uint32_t member) { return model.sources[member].direction.l; });
  const LayerFluxes fluxes(model, untapered);
  layering = untapered.layering(model, fluxes);
  sources.resize(fluxes.members);
  amplitudes.resize(fluxes.totals.size(), std::vector<double>(fluxes.members));
#pragma omp parallel for num_threads(threads)
  for (std::size_t member = 0; member < fluxes.members; ++member) {
    const auto [source, peak] = widened(model.sources[untapered.members[member]], design);
    sources[member] = source;
    for (std::size_t layer = 0; layer < amplitudes.size(); ++layer)
      amplitudes[layer][member] = peak * fluxes.at(layer, member);
  }
}

GaussianSky::Tiles GaussianSky::tiles(std::size_t width, std::size_t height) const {
  const auto visit_tiles = [&](std::size_t across, const auto& visit) {
    const auto tiles_near = [&](int axis, double centre, double half, std::size_t size) {
      const auto last = static_cast<double>(corrections[axis].size() - 1);
      return std::pair(static_cast<std::size_t>(std::clamp(centre - half + 1, 0.0, last)) / size,
                       static_cast<std::size_t>(std::clamp(centre + half, 0.0, last)) / size);
    };
    for (std::uint32_t index = 0; index < sources.size(); ++index) {
      const auto [left, right] = tiles_near(0, sources[index].x, sources[index].half_width, width);
      const auto [top, bottom] =
          tiles_near(1, sources[index].y, sources[index].half_height, height);
      for (std::size_t y = top; y <= bottom; ++y) {
        for (std::size_t x = left; x <= right; ++x) visit(y * across + x, index);
      }
    }
  };
  Tiles all = {divide_up(corrections[0].size(), width), {}, {}};
  all.starts.resize(all.across * divide_up(corrections[1].size(), height) + 1);
  visit_tiles(all.across, [&](std::size_t tile, std::uint32_t) { all.starts[tile + 1] += 1; });
  std::partial_sum(all.starts.begin(), all.starts.end(), all.starts.begin());
  all.members.resize(all.starts.back());
  std::vector<std::uint32_t> next = all.starts;
  visit_tiles(all.across,
              [&](std::size_t tile, std::uint32_t index) { all.members[next[tile]++] = index; });
  return all;
}

}  // namespace skymodel
