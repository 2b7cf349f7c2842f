#include "pipeline/turned_feeds.hpp"

#include <algorithm>

#include "core/sky/polarisation.hpp"

namespace skymodel::io {
namespace {

/// A correlation's share of I, Q, U and V, with the usual sign of the cross-hands.
std::array<std::complex<double>, 4> response_at(const FeedAngles& angles, Correlation label) {
  using enum Correlation;
  const bool first_is_x_or_r = label == xx || label == xy || label == rr || label == rl;
  const bool second_is_x_or_r = label == xx || label == yx || label == rr || label == lr;
  const double a = angles[0][first_is_x_or_r ? 0 : 1];
  const double b = angles[1][second_is_x_or_r ? 0 : 1];
  const std::complex<double> j(0, 1);
  if (label >= xx) return {std::cos(a - b), std::cos(a + b), std::sin(a + b), j * std::sin(b - a)};

  // Turning a circular feed delays R and advances L.
  const double hand = first_is_x_or_r ? 1 : -1;
  if (first_is_x_or_r == second_is_x_or_r) {
    const std::complex<double> phase = std::polar(1.0, hand * (b - a));
    return {phase, 0, 0, hand * phase};
  }
  const std::complex<double> phase = std::polar(1.0, -hand * (a + b));
  return {0, phase, hand * j * phase, 0};
}

}  // namespace

bool has_polarisation(const SkyModel& model) {
  for (const Image& image : model.images) {
    const auto& [i, q, u, v] = image.coefficients;
    if (!q.empty() || !u.empty() || !v.empty()) return true;
  }
  return std::ranges::any_of(model.components, [](const Component& component) {
    const Spectrum& spectrum = component.spectrum;
    // A polynomial can be zero at its reference frequency and nowhere else.
    return is_polarised(component.flux) ||
           (spectrum.law == SpectralLaw::polynomial && spectrum.parameter != StokesParameter::i);
  });
}

bool feeds_need_turning(const Description& file, const SkyModel& model) {
  return file.feeds == FeedLayout::unlike ||
         (file.feeds == FeedLayout::turned && has_polarisation(model));
}

template <typename Real>
void turn_feeds(const FeedAngles& angles, const std::vector<Correlation>& labels,
                PolConvention convention, const std::complex<Real>* stokes,
                std::span<std::complex<Real>> correlations) {
  const double share = convention == PolConvention::sum ? 0.5 : 1;
  for (std::size_t correlation = 0; correlation < labels.size(); ++correlation) {
    const auto response = response_at(angles, labels[correlation]);
    for (std::size_t channel = 0; channel < correlations.size() / labels.size(); ++channel) {
      std::complex<double> sum = 0;
      for (std::size_t k = 0; k < 4; ++k) {
        // Only UVH5 gives feed angles, and it holds the conjugates.
        sum += std::conj(response[k]) * std::complex<double>(stokes[4 * channel + k]);
      }
      correlations[channel * labels.size() + correlation] = std::complex<Real>(share * sum);
    }
  }
}

template void turn_feeds(const FeedAngles&, const std::vector<Correlation>&, PolConvention,
                         const std::complex<float>*, std::span<std::complex<float>>);
template void turn_feeds(const FeedAngles&, const std::vector<Correlation>&, PolConvention,
                         const std::complex<double>*, std::span<std::complex<double>>);

}  // namespace skymodel::io
