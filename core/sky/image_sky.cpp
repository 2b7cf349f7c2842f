#include "core/sky/image_sky.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/arithmetic.hpp"
#include "core/methods/chebyshev.hpp"
#include "core/sky/image.hpp"

namespace skymodel {
namespace {

/// The sum of term(0) to term(count - 1), in an order that vectorises.
template <typename Term>
double sum_in_lanes(std::size_t count, Term term) {
  std::array<double, 8> lanes = {};
  std::size_t index = 0;
  for (; index + lanes.size() <= count; index += lanes.size()) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] += term(index + lane);
  }
  for (; index < count; ++index) lanes[0] += term(index);
  return std::reduce(lanes.begin(), lanes.end());
}

/// What one pass over an image finds. The sums are over pixels, and are polynomials in t.
struct PixelSurvey {
  explicit PixelSurvey(const Image& image) {
    for (std::size_t parameter = 0; parameter < totals.size(); ++parameter) {
      totals[parameter].resize(image.coefficients[parameter].size());
      sizes.resize(std::max(sizes.size(), totals[parameter].size()));
    }
    power.resize(2 * sizes.size());
    for (std::size_t y = 0; y < image.height; ++y) {
      PixelSpan span = {y, image.width, 0};
      for (std::size_t parameter = 0; parameter < totals.size(); ++parameter) {
        add_row(image.coefficients[parameter], image.width, totals[parameter], span);
      }
      if (span.first <= span.last && span.first < image.width) rows.push_back(span);
    }
  }

  void add_row(const std::vector<Image::Pixels>& terms, std::size_t width,
               std::vector<double>& total, PixelSpan& span) {
    for (std::size_t term = 0; term < terms.size(); ++term) {
      const float* const own = terms[term]->data() + span.y * width;
      std::size_t first = 0;
      std::size_t end = width;
      while (first < end && own[first] == 0) ++first;
      while (first < end && own[end - 1] == 0) --end;
      if (first == end) continue;
      span = {span.y, std::min(span.first, first), std::max(span.last, end - 1)};
      total[term] += sum_in_lanes(width, [=](std::size_t x) { return own[x]; });
      sizes[term] += sum_in_lanes(width, [=](std::size_t x) { return std::abs(own[x]); });
      for (std::size_t lower = 0; lower <= term; ++lower) {
        const float* const other = terms[lower]->data() + span.y * width;
        power[term + lower] += (lower == term ? 1 : 2) * sum_in_lanes(width, [=](std::size_t x) {
                                 return static_cast<double>(own[x]) * other[x];
                               });
      }
    }
  }

  std::vector<PixelSpan> rows;
  std::array<std::vector<double>, 4> totals;
  std::vector<double> sizes;  ///< Of each coefficient, over all the Stokes parameters.
  std::vector<double> power;
};

/// The fewest nodes that interpolate the image within `error`, from t = middle - half to + half.
int rank_for(const std::vector<double>& sizes, double middle, double half, double error) {
  const Chebyshev chebyshev(static_cast<int>(sizes.size()));
  std::vector<double> decay(sizes.size());
  std::vector<double> values(sizes.size());
  std::vector<double> series(sizes.size());
  for (std::size_t power = 0; power < sizes.size(); ++power) {
    std::ranges::transform(chebyshev.points(), values.begin(),
                           [&](double x) { return std::pow(middle + half * x, power); });
    chebyshev.series(values, series);
    for (std::size_t k = 0; k <= power; ++k) decay[k] += sizes[power] * std::abs(series[k]);
  }
  return half == 0 ? 1 : points_within(decay, error);
}

}  // namespace

ImageSky::ImageSky(Image pixels, const Observation& observation, Smearing smearing, double accuracy)
    : PreparedObservation(StokesPlanes(parameters_of({.images = {pixels}}), observation),
                          observation, smearing),
      image(std::move(pixels)),
      points(count_points(image)) {
  if (planes.count == 0 || points == 0) return;
  std::ranges::copy_if(channels, std::back_inserter(used_channels),
                       [&](const Channel& channel) { return in_band(channel); });
  if (empty()) return;

  const PixelSurvey survey(image);
  totals_ = survey.totals;
  frame.emplace(image, survey.rows, observation);

  const auto [lowest, highest] = std::ranges::minmax(used_channels, {}, &Channel::frequency);
  middle_t_ = (t_of(highest) + t_of(lowest)) / 2;
  half_t_ = std::abs(t_of(highest) - t_of(lowest)) / 2;
  std::vector<double> powers;
  powers.reserve(used_channels.size());
  for (const Channel& channel : used_channels) {
    powers.push_back(std::max(polynomial_value(survey.power, t_of(channel)), 0.0));
  }
  const double mean =
      std::reduce(powers.begin(), powers.end()) / static_cast<double>(used_channels.size());
  budget.error = accuracy * std::min(std::sqrt(mean), 3 * std::sqrt(std::ranges::min(powers)));
  budget.spread = std::sqrt(std::ranges::max(powers));
  budget.sum = polynomial_value(survey.sizes, std::abs(middle_t_) + half_t_);

  const Chebyshev chebyshev(rank_for(survey.sizes, middle_t_, half_t_, budget.error / 4));
  for (const double x : chebyshev.points()) nodes.push_back(middle_t_ + half_t_ * x);
}

double ImageSky::t_of(const Channel& channel) const {
  if (image.frequency_scale == 0) return 0;
  return (channel.frequency - image.reference_frequency) / image.frequency_scale;
}

double ImageSky::intensity_at(double frequency) const {
  const Channel channel = {.frequency = frequency};
  return in_band(channel) ? polynomial_value(totals_[0], t_of(channel)) : 0;
}

const std::vector<Image::Pixels>& ImageSky::coefficients_of(int layer) const {
  return image.coefficients[static_cast<std::size_t>(planes.stokes[layer / rank()])];
}

Layering ImageSky::layering(std::size_t first, std::size_t count) const {
  std::vector<double> places(count);
  for (std::size_t index = 0; half_t_ != 0 && index < count; ++index) {
    places[index] = (t_of(channels[first + index]) - middle_t_) / half_t_;
  }
  Layering layers = {first, count, rank(), points, Chebyshev(rank()).curves(places)};
  for (int plane = 0; plane < planes.count; ++plane) {
    for (const double t : nodes) {
      layers.totals.push_back(
          polynomial_value(totals_[static_cast<std::size_t>(planes.stokes[plane])], t));
    }
  }
  return layers;
}

}  // namespace skymodel
