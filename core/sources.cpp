#include "core/sources.hpp"

#include <algorithm>
#include <numbers>
#include <random>

#include "core/units.hpp"

namespace skymodel {
namespace {

Ellipse ellipse_of(const Shape& shape) {
  if (shape.kind != ShapeKind::gaussian) return {};
  // The square root of pi^2 / (4 ln 2), for an exponent in base 2.
  constexpr double scale = pi / (2 * std::numbers::ln2);
  const double sine = std::sin(shape.position_angle);
  const double cosine = std::cos(shape.position_angle);
  return {scale * shape.major * sine, scale * shape.major * cosine, scale * shape.minor * cosine,
          -scale * shape.minor * sine};
}

Brightness brightness_of(const Component& component, const Planes& planes,
                         std::vector<double>& all_terms) {
  const Spectrum& spectrum = component.spectrum;
  Brightness brightness;
  Stokes weights = component.flux;
  if (!spectrum.terms.empty()) {
    brightness.law = spectrum.law;
    brightness.first_term = all_terms.size();
    brightness.term_count = static_cast<int>(spectrum.terms.size());
    all_terms.insert(all_terms.end(), spectrum.terms.begin(), spectrum.terms.end());
    if (spectrum.law == SpectralLaw::logarithmic) {
      brightness.reference = std::log(spectrum.reference_frequency);
    } else {
      const double i = component.flux.i;
      brightness.reference = spectrum.reference_frequency;
      brightness.constant = i;
      weights = i == 0 ? Stokes{1} : Stokes{1, weights.q / i, weights.u / i, weights.v / i};
    }
  }
  for (int plane = 0; plane < planes.count(); ++plane) {
    brightness.weights[plane] = weights.*planes.stokes[plane];
  }
  return brightness;
}

/// The first batch stays plain, so that a small model gives exact values at zero phase.
void dither(std::vector<Batch>& batches) {
  std::mt19937_64 random;  // The default seed, so that results repeat.
  const auto uniform = [&] { return std::ldexp(static_cast<double>(random() >> 32), -32); };
  for (std::size_t index = 1; index < batches.size(); ++index) {
    Batch& batch = batches[index];
    batch.shift = uniform();
    batch.gain = 1 + uniform();
    const double size =
        std::exp2(batch.shape == ShapeKind::gaussian ? batch.shift : 0) / batch.gain;
    batch.undo_real = size * std::cos(2 * pi * batch.shift);
    batch.undo_imag = -size * std::sin(2 * pi * batch.shift);
  }
}

}  // namespace

Sources::Sources(const SkyModel& model, const Observation& observation)
    : planes(model, observation) {
  for (const double frequency : observation.frequencies) {
    channels.push_back({frequency, std::log(frequency), frequency / speed_of_light});
  }
  if (planes.count() == 0) return;

  std::vector<const Component*> order;
  order.reserve(model.components.size());
  for (const Component& component : model.components) order.push_back(&component);
  std::ranges::stable_sort(order, [](const Component* a, const Component* b) {
    return std::pair(a->shape.kind, a->spectrum.terms.empty()) <
           std::pair(b->shape.kind, b->spectrum.terms.empty());
  });

  sources.reserve(order.size());
  brightness.reserve(order.size());
  for (const Component* component : order) {
    const ShapeKind shape = component->shape.kind;
    if (batches.empty() || batches.back().count == batch_size || batches.back().shape != shape) {
      batches.push_back({.first = sources.size(), .shape = shape});
    }
    batches.back().count += 1;
    batches.back().flat &= component->spectrum.terms.empty();
    sources.push_back(
        {cosines_of(component->position, observation.phase_centre), ellipse_of(component->shape)});
    brightness.push_back(brightness_of(*component, planes, terms));
  }
  dither(batches);
}

bool Sources::float_suffices(double accuracy) const {
  // The worst case is a batch of coinciding sources, whose errors add up in step. docs/methods.md
  // derives this figure.
  constexpr double tightest = 4e-6;
  // Fainter than this, products would leave float's normal range.
  constexpr double faintest = 1e-12;
  double brightest = 0;
  for (const Brightness& source : brightness) {
    for (const double weight : source.weights) {
      brightest = std::max(brightest, std::abs(weight * source.constant));
    }
  }
  return accuracy >= tightest && brightest >= faintest;
}

}  // namespace skymodel
