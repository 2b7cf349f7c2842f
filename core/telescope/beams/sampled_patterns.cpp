#include "core/telescope/beams/sampled_patterns.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace skymodel {
namespace {

/// Where some frequencies are among those of the planes, counted in planes.
std::vector<double> places_among(const std::vector<double>& planes,
                                 std::span<const double> frequencies) {
  std::vector<double> places(frequencies.size());
  if (planes.size() == 1) return places;
  std::ranges::transform(frequencies, places.begin(), [&](double frequency) {
    const auto above = std::upper_bound(planes.begin() + 1, planes.end() - 1, frequency);
    return static_cast<double>(above - planes.begin()) +
           (frequency - *above) / (*above - *(above - 1));
  });
  return places;
}

class CubePattern : public Pattern {
 public:
  CubePattern(SampledPlanes planes, const SampleAxis& x, const SampleAxis& y,
              std::vector<double> frequencies)
      : planes_(std::move(planes)), x_(x), y_(y), frequencies_(std::move(frequencies)) {}

  void evaluate(const Offsets& offsets, std::span<const double> frequencies,
                std::span<Matrices> values) const override {
    const std::vector<double> places = places_among(frequencies_, frequencies);
    for (std::size_t first = 0, end = 0; first < frequencies.size(); first = end) {
      const double scale = scale_at(frequencies[first]);
      while (end < frequencies.size() && scale_at(frequencies[end]) == scale) ++end;
      PerDirection x;
      PerDirection y;
      to_samples(offsets.x, offsets.count, scale, x_, x);
      to_samples(offsets.y, offsets.count, scale, y_, y);
      planes_.interpolate(x, y, offsets.count, std::span(places).subspan(first, end - first),
                          values.subspan(first, end - first));
    }
  }

  std::vector<double> frequency_breaks() const override { return frequencies_; }

 private:
  double scale_at(double frequency) const {
    return frequency / std::clamp(frequency, frequencies_.front(), frequencies_.back());
  }

  static void to_samples(const PerDirection& cosines, std::size_t count, double scale,
                         const SampleAxis& axis, PerDirection& places) {
    const double factor = scale / axis.step;
    const double origin = axis.first / axis.step;
    for (std::size_t index = 0; index < count; ++index)
      places[index] = cosines[index] * factor - origin;
  }

  SampledPlanes planes_;
  SampleAxis x_, y_;
  std::vector<double> frequencies_;
};

/// The azimuths that are repeated at each end, so that a spline goes round. pyuvdata has as many.
constexpr std::size_t wrapped_azimuths = 3;

std::vector<Jones> wrapped_round(const std::vector<Jones>& samples, std::size_t width) {
  std::vector<Jones> wrapped;
  wrapped.reserve(samples.size() / width * (width + 2 * wrapped_azimuths));
  for (std::size_t row = 0; row < samples.size(); row += width) {
    for (std::size_t column = 0; column < width + 2 * wrapped_azimuths; ++column)
      wrapped.push_back(samples[row + (column + (width - 1) * wrapped_azimuths) % width]);
  }
  return wrapped;
}

class PolarPattern : public Pattern {
 public:
  PolarPattern(SampledPlanes planes, const SampleAxis& azimuth, const SampleAxis& zenith_angle,
               std::vector<double> frequencies, bool powers)
      : planes_(std::move(planes)),
        azimuth_(azimuth),
        zenith_angle_(zenith_angle),
        frequencies_(std::move(frequencies)),
        powers_(powers) {}

  void evaluate(const Offsets& offsets, std::span<const double> frequencies,
                std::span<Matrices> values) const override {
    const auto circle = static_cast<double>(azimuth_.count);
    PerDirection columns;
    PerDirection rows;
    for (std::size_t index = 0; index < offsets.count; ++index) {
      const double x = offsets.x[index];
      const double y = offsets.y[index];
      const double sine = std::sqrt(x * x + y * y);
      const double column = ((sine > 0 ? std::atan2(y, x) : 0) - azimuth_.first) / azimuth_.step;
      columns[index] = column - circle * std::floor(column / circle) + wrapped_azimuths;
      rows[index] = (std::atan2(sine, offsets.z[index]) - zenith_angle_.first) / zenith_angle_.step;
    }
    planes_.interpolate(columns, rows, offsets.count, places_among(frequencies_, frequencies),
                        values);

    const double last_row = static_cast<double>(zenith_angle_.count - 1) + 1e-9;
    for (std::size_t index = 0; index < offsets.count; ++index) {
      const bool beyond = rows[index] > last_row;
      if (!beyond && !powers_) continue;
      for (Matrices& it : values) {
        for (std::size_t element = 0; element < 4; ++element) {
          double& real = it.real[element][index];
          // A spline of powers can dip below zero at a null.
          real = beyond ? 0 : std::sqrt(std::max(real, 0.0));
          it.imag[element][index] = 0;
        }
      }
    }
  }

  std::vector<double> frequency_breaks() const override { return frequencies_; }

 private:
  SampledPlanes planes_;
  SampleAxis azimuth_, zenith_angle_;
  std::vector<double> frequencies_;
  bool powers_;
};

}  // namespace

std::shared_ptr<const Pattern> cube_pattern(const std::vector<Jones>& samples, const SampleAxis& x,
                                            const SampleAxis& y, std::vector<double> frequencies,
                                            SampledPlanes::Rule rule) {
  return std::make_shared<CubePattern>(SampledPlanes(samples, x.count, y.count, rule), x, y,
                                       std::move(frequencies));
}

std::shared_ptr<const Pattern> polar_pattern(const std::vector<Jones>& samples,
                                             const SampleAxis& azimuth,
                                             const SampleAxis& zenith_angle,
                                             std::vector<double> frequencies,
                                             SampledPlanes::Rule rule, bool powers) {
  SampledPlanes planes(wrapped_round(samples, azimuth.count), azimuth.count + 2 * wrapped_azimuths,
                       zenith_angle.count, rule);
  return std::make_shared<PolarPattern>(std::move(planes), azimuth, zenith_angle,
                                        std::move(frequencies), powers);
}

}  // namespace skymodel
