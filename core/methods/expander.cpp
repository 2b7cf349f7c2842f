#include "core/methods/expander.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>
#include <utility>

namespace skymodel {
namespace {

using Decay = Expander::Decay;
constexpr int most_samples = Expander::most_samples;
constexpr int highest_rank = 24;

Decay product_of(const Decay& a, const Decay& b) {
  Decay product = {};
  for (int i = 0; i < most_samples; ++i) {
    for (int j = 0; j < most_samples; ++j) {
      product[std::min(i + j, most_samples - 1)] += a[i] * b[j] / 2;
      product[std::abs(i - j)] += a[i] * b[j] / 2;
    }
  }
  return product;
}

/// Rounding leaves this much in every coefficient, which would otherwise look like a slow decay.
double above_rounding(double coefficient, double size) {
  return std::abs(coefficient) > 0x1p-49 * size ? std::abs(coefficient) : 0;
}

/// The worst of taper(strength, frequency / highest frequency), for strengths from 0 to 1.
template <typename Function>
Decay decay_of_family(const RunAxis& axis, Function taper) {
  constexpr int strengths = 32;
  const Chebyshev chebyshev(most_samples);
  const std::vector<Channel> channels = axis.channels_at(chebyshev);
  const double top = std::max(channels.front().frequency, channels.back().frequency);
  Decay worst = {1};
  Decay values;
  Decay series;
  for (int step = 1; step <= strengths; ++step) {
    std::ranges::transform(channels, values.begin(), [&](const Channel& channel) {
      return taper(1.0 * step / strengths, channel.frequency / top);
    });
    chebyshev.series(values, series);
    for (int k = 0; k < most_samples; ++k)
      worst[k] = std::max(worst[k], above_rounding(series[k], 1));
  }
  return worst;
}

}  // namespace

Expander::Expander(const Sources& sources, const ChannelRun& run, const ErrorBudget& budget,
                   const SourceIndices& apart)
    : sources_(sources),
      run_(run),
      tolerance_(budget.per_term() / 4),
      mean_size_(budget.sum / static_cast<double>(sources.sources.size())),
      measured_(sources.sources.size()) {
  int most_terms = 0;
  for (const Brightness& source : sources.brightness) {
    if (source.law == SpectralLaw::polynomial) most_terms = std::max(most_terms, source.term_count);
  }
  for (const Curve curve : {Curve::flat, Curve::polynomial, Curve::other}) {
    const bool one = curve == Curve::flat || run.count == 1;
    const Chebyshev chebyshev(one ? 1 : curve == Curve::other ? most_samples : most_terms + 1);
    samplings_.push_back(
        {chebyshev, RunAxis(sources, run, curve == Curve::other).channels_at(chebyshev)});
  }

  const double frequency = sources.channels[run.first].frequency;
  smooth_.reserve(sources.sources.size());
  for (const Batch& batch : sources.batches) {
    for (auto index = static_cast<std::uint32_t>(batch.first); index < batch.first + batch.count;
         ++index) {
      const Brightness& source = sources.brightness[index];
      // A run never crosses the edge of a source's band.
      if (frequency < source.band_start || frequency >= source.band_end) continue;
      measured_[index].gaussian = batch.shape == ShapeKind::gaussian;
      const bool wanted =
          !needs_direct_sum(batch.shape) && !std::ranges::binary_search(apart, index);
      (wanted && measure(index) ? smooth_ : rest_).push_back(index);
    }
  }
}

/// False if it is not smooth enough.
bool Expander::measure(std::uint32_t source) {
  const Brightness& flux = sources_.brightness[source];
  Measured& own = measured_[source];
  if (flux.bends_between(sources_.channels[run_.lowest].frequency,
                         sources_.channels[run_.highest].frequency, sources_.terms.data()))
    return false;
  if (flux.term_count > 0)
    own.curve = flux.law == SpectralLaw::polynomial ? Curve::polynomial : Curve::other;
  if (flux.rotation_measure != 0) own.curve = Curve::other;
  auto& [chebyshev, channels, decays] = samplings_[static_cast<int>(own.curve)];
  const std::size_t samples = channels.size();

  std::array<double, std::size_t{most_samples} * max_planes> values;
  sources_.visit_fluxes(source, channels, [&](std::size_t layer, double value) {
    values[layer] = value;
    own.size = std::max(own.size, std::abs(value));
  });
  if (own.curve == Curve::flat) return true;

  Decay decay = {};
  Decay series;
  for (int plane = 0; plane < sources_.planes.count; ++plane) {
    chebyshev.series(std::span(values).subspan(plane * samples, samples),
                     std::span(series).first(samples));
    for (std::size_t k = 0; k < samples; ++k) decay[k] += above_rounding(series[k], own.size);
  }
  if (!(2 * std::reduce(decay.begin() + highest_rank, decay.end()) <= tolerance_ * own.size))
    return false;
  own.place = decays.size();
  for (std::size_t k = 0; k < samples; ++k) {
    decays.push_back(own.size > 0 ? static_cast<float>(decay[k] / own.size) : 0);
  }
  return true;
}

std::span<const float> Expander::decay_of(const Measured& source) const {
  static constexpr std::array<float, 1> constant = {1};
  if (source.curve == Curve::flat) return constant;
  const Sampling& sampling = samplings_[static_cast<int>(source.curve)];
  const std::size_t samples = sampling.channels.size();
  return std::span(sampling.decays).subspan(source.place, samples);
}

int Expander::nodes_needed(std::uint32_t source) const {
  const Measured& own = measured_[source];
  Decay decay = {};
  std::ranges::copy(decay_of(own), decay.begin());
  return points_within(decay, tolerance_ * std::max(1.0, mean_size_ / own.size));
}

std::vector<SourceIndices> Expander::groups_of(const SourceIndices& members) const {
  std::vector<SourceIndices> groups(2 * samplings_.size());
  for (const std::uint32_t member : members) {
    const Measured& own = measured_[member];
    groups[(own.gaussian ? samplings_.size() : 0) + static_cast<int>(own.curve)].push_back(member);
  }
  std::erase(groups, SourceIndices());
  return groups;
}

bool Expander::can_expand(const SourceIndices& members) const {
  const auto any = [&](Curve curve) {
    return std::ranges::any_of(members,
                               [&](std::uint32_t it) { return measured_[it].curve == curve; });
  };
  return !any(Curve::polynomial) || !any(Curve::other);
}

Expansion Expander::expand(SourceIndices members) const {
  Expansion group = {.run = run_, .members = std::move(members), .logarithmic = true};
  Decay decay = {};
  for (const std::uint32_t member : group.members) {
    const Measured& own = measured_[member];
    if (own.gaussian) group.shape = ShapeKind::gaussian;
    if (own.curve == Curve::polynomial) group.logarithmic = false;
    group.sum += own.size;
    const std::span<const float> relative = decay_of(own);
    for (std::size_t k = 0; k < relative.size(); ++k) decay[k] += own.size * relative[k];
  }
  const double allowed = tolerance_ * group.sum;
  group.untapered_rank = std::min(points_within(decay, allowed), highest_rank);
  if (const int rank = points_within(with_tapers(decay, group), allowed); rank <= highest_rank) {
    group.nodes = RunAxis(sources_, run_, group.logarithmic).channels_at(Chebyshev(rank));
  }
  group.tapered = group.shape != ShapeKind::point || sources_.earth.turning() ||
                  sources_.channels[run_.first].width != 0;
  set_limits(group);
  return group;
}

Decay Expander::with_tapers(Decay decay, const Expansion& group) const {
  const RunAxis axis(sources_, run_, group.logarithmic);
  if (group.shape == ShapeKind::gaussian) {
    // Beyond these sizes, a Gaussian is resolved out at every channel.
    const double widest =
        6 * sources_.channels[run_.highest].frequency / sources_.channels[run_.lowest].frequency;
    decay = product_of(decay, decay_of_family(axis, [&](double strength, double part) {
                         return std::exp(-std::pow(widest * strength * strength * part, 2));
                       }));
  }
  if (!sources_.earth.turning()) return decay;
  return product_of(decay, decay_of_family(axis, [](double strength, double part) {
                      const double angle = pi * most_swept_turns * strength * part;
                      return std::sin(angle) / angle;
                    }));
}

void Expander::allow_for_widths(Expansion& group, double tolerance) const {
  // As x grows by a small share, sinc(x) changes by that share of at most 1.1, or of (pi x)^2 / 3.
  const double spread = run_.width_spread;
  if (1.1 * spread <= tolerance) return;
  const double width = sources_.channels[run_.first].width;
  group.longest_path_for_one_width = std::sqrt(3 * tolerance / spread) / (pi * width);
  // A line through two Chebyshev points misses by a quarter of the curvature.
  group.longest_path_for_widths = std::sqrt(12 * tolerance) / (pi * width * spread);
  group.widths = 2;
  const std::vector<Channel> frequencies = std::exchange(group.nodes, {});
  for (const double side : {-1, 1}) {
    for (Channel node : frequencies) {
      node.width *= 1 + side * spread / std::numbers::sqrt2;
      group.nodes.push_back(node);
    }
  }
}

void Expander::set_limits(Expansion& group) const {
  auto& [l, m, n] = group.limits.reach;
  for (const std::uint32_t index : group.members) {
    const Cosines& direction = sources_.sources[index].direction;
    l = std::max(l, std::abs(direction.l));
    m = std::max(m, std::abs(direction.m));
    n = std::max(n, std::abs(direction.n_minus_1));
  }
  const double for_widths = run_.width_spread > 0 ? tolerance_ / 4 : 0;
  allow_for_widths(group, for_widths);
  group.limits.longest_path = std::min(
      group.longest_path_for_widths,
      run_.unevenness == 0 ? INFINITY : (tolerance_ - for_widths) / (2 * pi * run_.unevenness));
  const double radians_a_second = std::hypot(sources_.earth.about_v, sources_.earth.about_w) *
                                  std::hypot(l, m, n + sources_.earth.n_offset);
  group.limits.longest_sweep =
      radians_a_second == 0
          ? INFINITY
          : most_swept_turns / sources_.channels[run_.highest].per_metre / radians_a_second;
}

}  // namespace skymodel
