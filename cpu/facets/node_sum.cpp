#include "cpu/facets/node_sum.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/arithmetic.hpp"
#include "core/base/units.hpp"
#include "core/methods/delay_design.hpp"

namespace skymodel::cpu {
namespace {

/// The fluxes of a facet's sources across the band.
struct SampledSpectra {
  SampledSpectra(const Sources& sources, const BandNodes& band, std::size_t padded)
      : values(BandNodes::samples * padded) {
    std::array<Channel, BandNodes::samples> channels;
    std::ranges::transform(band.sampling.points(), channels.begin(), [&](double place) {
      const double frequency = band.middle + place * band.half_width;
      return Channel{frequency, std::log(frequency), frequency / speed_of_light};
    });
    std::array<double, BandNodes::samples> powers = {};
    std::array<double, 2> by_sign = {};
    for (std::size_t source = 0; source < sources.sources.size(); ++source) {
      std::array<double, BandNodes::samples> own = {};
      for (std::size_t sample = 0; sample < own.size(); ++sample) {
        own[sample] = sources.brightness[source].in_band(channels[sample], sources.terms.data()).i;
        values[sample * padded + source] = own[sample];
        powers[sample] += own[sample] * own[sample];
      }
      const auto [least, most] = std::ranges::minmax(own);
      by_sign = {by_sign[0] + std::max(most, 0.0), by_sign[1] - std::min(least, 0.0)};
      std::array<double, BandNodes::samples> series = {};
      band.sampling.series(own, series);
      for (std::size_t order = 0; order < own.size(); ++order)
        sizes[order] += std::abs(series[order]);
    }
    spread = std::sqrt(std::ranges::min(powers));
    unevenness = std::sqrt(std::ranges::max(powers)) / spread;
    cancellable = 2 * std::ranges::min(by_sign);
  }

  bool suit_float(double accuracy) const {
    constexpr double rounding = 3e-7;
    return spread >= 1e-12 && sizes.front() <= 1e12 && unevenness * rounding < accuracy / 10 &&
           rounding * cancellable < accuracy * spread / 2;
  }

  /// A bound on the error of interpolating from so many nodes. The Chebyshev series of a phase that
  /// turns by `radians` has Bessel functions for terms, and those are below Debye's approximation.
  double error_with(std::size_t nodes, double radians) const {
    double error = 0;
    for (std::size_t order = 0; order < sizes.size(); ++order) {
      const double first = static_cast<double>(nodes) - static_cast<double>(order);
      double share = 4;  // That of a term which the nodes cannot follow at all.
      if (first > radians) {
        const double root = std::sqrt(1 - radians * radians / (first * first));
        const double ratio = radians / first / (1 + root);
        const double bessel =
            std::pow(ratio * std::exp(root), first) / std::sqrt(2 * pi * first * root);
        share = std::min(share, 4 * bessel / (1 - ratio));
      }
      error += share * sizes[order];
    }
    return error;
  }

  /// Zero if the spectra alone need more nodes.
  double most_turns(std::size_t nodes, double error) const {
    double radians = 0;
    auto step = static_cast<double>(nodes);
    for (int halving = 0; halving < 8; ++halving) {
      step /= 2;
      if (error_with(nodes, radians + step) <= error) radians += step;
    }
    return radians / (2 * pi);
  }

  std::vector<double> values;  ///< [sample][source]
  /// Of each order in their Chebyshev series, summed over the sources.
  std::array<double, BandNodes::samples> sizes = {};
  double spread;      ///< The least root-sum-square.
  double unevenness;  ///< The greatest, over that.
  double cancellable;
};

bool are_plain_points(const Sources& sources, const BandNodes& band) {
  const auto spans_band = [&](const Brightness& it) {
    return it.band_start < band.middle - band.half_width &&
           it.band_end > band.middle + band.half_width;
  };
  const auto is_untapered = [](const Batch& it) { return it.taper == Taper::none; };
  return std::ranges::all_of(sources.brightness, spans_band) &&
         std::ranges::all_of(sources.batches, is_untapered);
}

double seconds_at_nodes(const BandNodes::Set& set, std::size_t sources, std::size_t channels) {
  const std::size_t interpolated = set.curves.empty() ? 0 : set.places.size();
  return 4e-10 * (set.cost + 2) * static_cast<double>(sources + pack_size) +
         1e-10 * static_cast<double>((interpolated + 8) * channels);
}

}  // namespace

BandNodes::BandNodes(const std::vector<double>& frequencies)
    : channels(frequencies.size()), per_metre(round_up(channels, pack_size) + pack_size) {
  const auto [lowest, highest] = std::ranges::minmax(frequencies);
  middle = (lowest + highest) / 2;
  half_width = (highest - lowest) / 2;
  if (half_width == 0) return;
  std::vector<double> places;
  for (const double frequency : frequencies) {
    per_metre[places.size()] = frequency / speed_of_light;
    places.push_back((frequency - middle) / half_width);
  }
  step = -2 * places.front() / static_cast<double>(channels - 1);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    if (std::abs(places[channel] - places.front() - static_cast<double>(channel) * step) > 1e-9)
      step = 0;
  }

  Set all = step != 0 ? channel_set(places.front()) : Set{.cost = static_cast<double>(channels)};
  for (std::size_t pairs = 3; pairs <= most_node_pairs && static_cast<double>(pairs) < all.cost;
       pairs += divide_up(pairs, 7)) {
    sets.push_back(chebyshev_set(pairs, places));
  }
  if (step != 0) sets.push_back(std::move(all));
}

BandNodes::Set BandNodes::chebyshev_set(std::size_t pairs, std::span<const double> places) const {
  const Chebyshev nodes(static_cast<int>(2 * pairs));
  Set set = {.curves = std::vector<float>(2 * pairs * per_metre.size()),
             .cost = static_cast<double>(pairs)};
  for (const double point : std::span(nodes.points()).first(pairs)) {
    set.places.push_back(static_cast<float>(point));
    add_pair(set, 0, point);
  }
  std::vector<double> weights(set.nodes);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    nodes.cardinals(places[channel], weights);
    for (std::size_t node = 0; node < set.nodes; ++node) {
      const std::size_t point = node % 2 == 0 ? node / 2 : set.nodes - 1 - node / 2;
      set.curves[node * per_metre.size() + channel] = static_cast<float>(weights[point]);
    }
  }
  return set;
}

BandNodes::Set BandNodes::channel_set(double first) const {
  constexpr std::size_t pairs = channels_in_a_group / 2;
  Set set = {.cost = 2.5 + 0.3 * static_cast<double>(channels)};
  for (std::size_t pair = 0; pair < pairs; ++pair)
    set.places.push_back(static_cast<float>((static_cast<double>(pair) + 0.5) * step));
  for (std::size_t group = 0; group < channels; group += channels_in_a_group) {
    for (const float offset : set.places)
      add_pair(set, first + (static_cast<double>(group + pairs) - 0.5) * step, offset);
  }
  return set;
}

void BandNodes::add_pair(Set& set, double middle_place, double offset) const {
  for (const double place : {middle_place + offset, middle_place - offset}) {
    set.from_samples.resize(++set.nodes * samples);
    sampling.cardinals(std::clamp(place, -1.0, 1.0), std::span(set.from_samples).last(samples));
  }
}

std::unique_ptr<const NodeSum> NodeSum::if_it_serves(const Sources& sources,
                                                     const std::shared_ptr<const BandNodes>& band,
                                                     const Limits& limits, const Isa& isa) {
  const std::size_t count = sources.sources.size();
  if (count == 0 || count > most_facet_sources || !are_plain_points(sources, *band)) return {};
  auto sum = std::make_unique<NodeSum>(sources, band, isa);
  const SampledSpectra spectra(sources, *band, sum->padded_);
  const double error = limits.accuracy * spectra.spread;
  const double beyond_samples = spectra.sizes.back() + spectra.sizes[BandNodes::samples - 2];
  if (!spectra.suit_float(limits.accuracy) || !(beyond_samples < error / 10)) return {};

  // Float rounds a phase in proportion to its size.
  const double turns_in_float = 2e6 * limits.accuracy;
  std::size_t bytes = 0;
  for (const BandNodes::Set& set : band->sets) {
    bytes += set.nodes * sum->padded_ * sizeof(float);
    const double seconds = seconds_at_nodes(set, sum->padded_, band->channels) / isa.speed;
    if (bytes > limits.memory || seconds > limits.seconds_per_row) break;
    const double turns = set.curves.empty() ? INFINITY : spectra.most_turns(set.nodes, error / 2);
    if (turns > 0) sum->add_nodes(set, std::min(turns, turns_in_float), spectra.values);
    if (turns >= turns_in_float) break;
  }
  if (sum->nodes_.empty()) return {};
  return sum;
}

NodeSum::NodeSum(const Sources& sources, std::shared_ptr<const BandNodes> band, const Isa& isa)
    : band_(std::move(band)),
      isa_(isa),
      sources_(sources.sources.size()),
      padded_(round_up(sources_, pack_size)),
      centre_(DirectionBox::around(sources.sources, [](const Source& it) { return it.direction; })
                  .centre),
      offsets_(3 * padded_) {
  for (std::size_t source = 0; source < sources_; ++source) {
    const auto [l, m, n_minus_1] = sources.sources[source].direction;
    offsets_[source] = l - centre_.l;
    offsets_[padded_ + source] = m - centre_.m;
    offsets_[2 * padded_ + source] = n_minus_1 - centre_.n_minus_1;
  }
}

void NodeSum::add_nodes(const BandNodes::Set& set, double most_turns,
                        std::span<const double> sampled) {
  AlignedArray<float>& fluxes = fluxes_.emplace_back(set.nodes * padded_);
  for (std::size_t node = 0; node < set.nodes; ++node) {
    const double* const weights = &set.from_samples[node * BandNodes::samples];
    for (std::size_t source = 0; source < padded_; ++source) {
      double flux = 0;
      for (std::size_t sample = 0; sample < BandNodes::samples; ++sample)
        flux += weights[sample] * sampled[sample * padded_ + source];
      fluxes[node * padded_ + source] = static_cast<float>(flux);
    }
  }
  nodes_.push_back({static_cast<float>(most_turns), set.places.size(), set.places.data(),
                    fluxes.data(), set.curves.empty() ? nullptr : set.curves.data()});
}

bool NodeSum::sum(const Baseline& row, IndexRange channels, std::complex<float>* spectrum) const {
  const FacetView facet = {padded_,
                           offsets_.data(),
                           band_->middle / speed_of_light,
                           band_->half_width / speed_of_light,
                           band_->step,
                           band_->per_metre.size(),
                           nodes_.data(),
                           nodes_.size()};
  auto* const parts = reinterpret_cast<float*>(spectrum);
  if (!isa_.table->sum_facet(facet, row, channels, parts)) return false;
  const double path = row.u * centre_.l + row.v * centre_.m + row.w * centre_.n_minus_1;
  isa_.kernels<float>().turn(parts, &band_->per_metre[channels.first], channels.count, path, 0);
  return true;
}

}  // namespace skymodel::cpu
