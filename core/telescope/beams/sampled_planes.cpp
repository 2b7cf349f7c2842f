#include "core/telescope/beams/sampled_planes.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/base/each_isa.hpp"

namespace skymodel {
namespace {

using Elements = std::array<PerDirection, 4>;

/// The B-spline coefficients along the middle axis of [outer][count][inner], which grows by two.
/// The third derivative is continuous at the second sample from each end.
std::vector<double> spline_along(const std::vector<double>& samples, std::size_t count,
                                 std::size_t inner) {
  std::vector<double> pivots(count);
  for (std::size_t at = 2; at < count; ++at) pivots[at] = 1 / (4 - pivots[at - 1]);
  const std::size_t lines = samples.size() / (count * inner);
  std::vector<double> all(lines * (count + 2) * inner);
  const auto last = static_cast<std::ptrdiff_t>(count) - 1;
  const auto step = static_cast<std::ptrdiff_t>(inner);
  for (std::size_t line = 0; line < lines; ++line) {
    // Sets the coefficients at one sample, from a rule that is given its sample y and itself c.
    const auto set = [&](std::ptrdiff_t at, auto rule) {
      const double* const y = &samples[line * count * inner] + at * step;
      double* const c = &all[(line * (count + 2) + 1) * inner] + at * step;
      for (std::size_t index = 0; index < inner; ++index) rule(y + index, c + index);
    };
    const auto by_curvature = [&](const double* y, double* c) {
      *c = *y - (y[-step] - 2 * *y + y[step]) / 6;
    };
    if (count > 2) {
      set(1, by_curvature);
      set(last - 1, by_curvature);
    }
    for (std::ptrdiff_t at = 2; at < last - 1; ++at)
      set(at, [&](const double* y, double* c) { *c = (6 * *y - c[-step]) * pivots[at]; });
    for (std::ptrdiff_t at = last - 2; at >= 2; --at)
      set(at, [&](const double* /*y*/, double* c) { *c -= pivots[at] * c[step]; });
    for (const std::ptrdiff_t in : {step, -step}) {
      set(in > 0 ? 0 : last, [&](const double* y, double* c) {
        // Two samples make a line, and three a parabola.
        *c = count == 2 ? *y : count == 3 ? *y + c[in] - y[in] : 6 * y[in] - 4 * c[in] - c[2 * in];
      });
    }
    for (const std::ptrdiff_t in : {step, -step})
      set(in > 0 ? 0 : last, [&](const double* y, double* c) { c[-in] = 6 * *y - 4 * *c - c[in]; });
  }
  return all;
}

/// The coefficients that count at some places on one axis.
struct Taps {
  std::array<int, directions_at_once> first;
  std::array<PerDirection, 4> weights;
};

SKYMODEL_FOR_EACH_ISA
void find_taps(const double* __restrict places, std::size_t count, std::size_t samples, bool cubic,
               Taps& __restrict taps) {
  const auto end = static_cast<double>(samples - 1);
  const int last_interval = std::max(static_cast<int>(samples) - 2, 0);
  for (std::size_t index = 0; index < count; ++index) {
    const double above = places[index] > 0 ? places[index] : 0;
    const double place = above < end ? above : end;
    taps.first[index] = std::min(static_cast<int>(place), last_interval);
    taps.weights[1][index] = place - taps.first[index];
    taps.weights[0][index] = 1 - taps.weights[1][index];
  }
  if (!cubic) return;
  for (std::size_t index = 0; index < count; ++index) {
    const double s = taps.weights[0][index];
    const double t = taps.weights[1][index];
    taps.weights[0][index] = s * s * s * (1.0 / 6);
    taps.weights[1][index] = 2.0 / 3 + t * t * (t / 2 - 1);
    taps.weights[2][index] = 2.0 / 3 + s * s * (s / 2 - 1);
    taps.weights[3][index] = t * t * t * (1.0 / 6);
  }
}

template <std::size_t Order>
[[gnu::always_inline]] inline void sum_taps(const double* image, std::size_t width, const Taps& x,
                                            const Taps& y, std::size_t count, Elements& values) {
  using Four [[gnu::vector_size(4 * sizeof(double))]] = double;
  for (std::size_t index = 0; index < count; ++index) {
    const double* const corner = image + 4 * (y.first[index] * width + x.first[index]);
    Four sum = {};
    for (std::size_t row = 0; row < Order; ++row) {
      Four along = {};
      for (std::size_t column = 0; column < Order; ++column) {
        Four node;
        std::memcpy(&node, corner + 4 * (row * width + column), sizeof(node));
        along += node * x.weights[column][index];
      }
      sum += along * y.weights[row][index];
    }
    for (std::size_t element = 0; element < 4; ++element) values[element][index] = sum[element];
  }
}

/// `image` is [y][x][element].
SKYMODEL_FOR_EACH_ISA
void read_image(const double* __restrict image, std::size_t width, bool cubic, const Taps& x,
                const Taps& y, std::size_t count, Elements& __restrict values) {
  cubic ? sum_taps<4>(image, width, x, y, count, values)
        : sum_taps<2>(image, width, x, y, count, values);
}

/// Adds weight times `part` to `sum`, or to zero if it is the first.
SKYMODEL_FOR_EACH_ISA
void add_weighted(const Elements& __restrict part, double weight, bool is_first, std::size_t count,
                  Elements& __restrict sum) {
  for (std::size_t element = 0; element < 4; ++element) {
    for (std::size_t index = 0; index < count; ++index)
      sum[element][index] = (is_first ? 0 : sum[element][index]) + weight * part[element][index];
  }
}

SKYMODEL_FOR_EACH_ISA
void set_moduli(const Elements& __restrict moduli, std::size_t count, Matrices& __restrict values) {
  for (std::size_t element = 0; element < 4; ++element) {
    for (std::size_t index = 0; index < count; ++index) {
      double& real = values.real[element][index];
      double& imag = values.imag[element][index];
      // The small term leaves a zero as it is.
      const double scale = moduli[element][index] / std::sqrt(real * real + imag * imag + 1e-200);
      real *= scale;
      imag *= scale;
    }
  }
}

}  // namespace

SampledPlanes::SampledPlanes(const std::vector<Jones>& samples, std::size_t width,
                             std::size_t height, Rule rule)
    : width_(width), height_(height), depth_(samples.size() / (width * height)), rule_(rule) {
  const std::size_t parts = rule == Rule::linear_modulus ? 3 : 2;
  const std::size_t area = width * height;
  coefficients_.reserve(4 * parts * samples.size());
  for (std::size_t image = 0; image < depth_ * parts; ++image) {
    const std::size_t part = image % parts;
    for (const Jones& it : std::span(samples).subspan(image / parts * area, area)) {
      for (const std::complex<double> value : {it.xx, it.xy, it.yx, it.yy}) {
        coefficients_.push_back(part == 0   ? value.real()
                                : part == 1 ? value.imag()
                                            : std::sqrt(std::norm(value)));
      }
    }
  }
  if (rule != Rule::cubic) return;
  coefficients_ = spline_along(coefficients_, width, 4);
  coefficients_ = spline_along(coefficients_, height, 4 * (width + 2));
  if (depth_ > 1)
    coefficients_ = spline_along(coefficients_, depth_, 4 * (width + 2) * (height + 2) * parts);
}

void SampledPlanes::interpolate(const PerDirection& x, const PerDirection& y, std::size_t count,
                                std::span<const double> planes, std::span<Matrices> values) const {
  const bool cubic = rule_ == Rule::cubic;
  const std::size_t parts = rule_ == Rule::linear_modulus ? 3 : 2;
  const std::size_t width = width_ + (cubic ? 2 : 0);
  const std::size_t image_size = 4 * width * (height_ + (cubic ? 2 : 0));
  const std::size_t order = depth_ == 1 ? 1 : cubic ? 4 : 2;
  Taps along_x;
  Taps along_y;
  find_taps(x.data(), count, width_, cubic, along_x);
  find_taps(y.data(), count, height_, cubic, along_y);

  // Neighbouring frequencies share their planes, so the latest few are kept.
  std::array<std::array<Elements, 3>, 4> kept;
  std::array<std::size_t, 4> kept_plane = {SIZE_MAX, SIZE_MAX, SIZE_MAX, SIZE_MAX};
  for (std::size_t index = 0; index < planes.size(); ++index) {
    Taps across;
    find_taps(&planes[index], 1, depth_, order == 4, across);
    Elements moduli;
    const std::array sums = {&values[index].real, &values[index].imag, &moduli};
    for (std::size_t tap = 0; tap < order; ++tap) {
      const std::size_t plane = across.first[0] + tap;
      const bool is_kept = std::exchange(kept_plane[plane % 4], plane) == plane;
      for (std::size_t part = 0; part < parts; ++part) {
        Elements& own = kept[plane % 4][part];
        if (!is_kept) {
          read_image(&coefficients_[(plane * parts + part) * image_size], width, cubic, along_x,
                     along_y, count, own);
        }
        add_weighted(own, across.weights[tap][0], tap == 0, count, *sums[part]);
      }
    }
    if (rule_ == Rule::linear_modulus) set_moduli(moduli, count, values[index]);
  }
}

}  // namespace skymodel
