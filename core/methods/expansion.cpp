#include "core/methods/expansion.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "core/methods/chebyshev.hpp"

namespace skymodel {
namespace {

/// Amplitudes are sampled at this many frequencies, of which the last few show whether that does.
constexpr int most_samples = 28;
constexpr int highest_rank = 24;

/// Bounds on the sizes of Chebyshev coefficients.
using Decay = std::array<double, most_samples>;

/// Maps -1 to 1 on to a run.
class RunAxis {
 public:
  RunAxis(const Sources& sources, const ChannelRun& run, bool logarithmic)
      : logarithmic_(logarithmic), width_(sources.channels[run.first].width) {
    const double first = coordinate(sources.channels[run.first]);
    const double last = coordinate(sources.channels[run.end() - 1]);
    middle_ = (first + last) / 2;
    half_ = (last - first) / 2;
  }

  double place_of(const Channel& channel) const {
    return half_ == 0 ? 0 : (coordinate(channel) - middle_) / half_;
  }

  std::vector<Channel> channels_at(const Chebyshev& chebyshev) const {
    std::vector<Channel> channels;
    for (const double x : chebyshev.points()) {
      const double hz = logarithmic_ ? std::exp(middle_ + half_ * x) : middle_ + half_ * x;
      channels.push_back({hz, std::log(hz), hz / speed_of_light, width_});
    }
    return channels;
  }

 private:
  double coordinate(const Channel& channel) const {
    return logarithmic_ ? channel.log_frequency : channel.frequency;
  }

  bool logarithmic_;
  double width_;
  double middle_ = 0;
  double half_ = 0;
};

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

enum class Curve { flat, polynomial, other };

Curve curve_of(const Brightness& source) {
  if (source.rotation_measure != 0) return Curve::other;
  if (source.term_count == 0) return Curve::flat;
  return source.law == SpectralLaw::polynomial ? Curve::polynomial : Curve::other;
}

class Expander {
 public:
  Expander(const Sources& sources, const ChannelRun& run, const ErrorBudget& budget,
           SourceIndices& rest)
      : sources_(sources), run_(run), tolerance_(budget.per_term() / 4), rest_(rest) {
    std::tie(lowest_, highest_) = std::minmax(sources.channels[run.first].frequency,
                                              sources.channels[run.end() - 1].frequency);
  }

  /// Leaves no members if none can be expanded.
  Expansion expand(ShapeKind shape, Curve curve, const SourceIndices& candidates) {
    Expansion group = {.run = run_, .shape = shape, .logarithmic = curve != Curve::polynomial};
    const RunAxis axis(sources_, run_, group.logarithmic);
    Decay decay = take_smooth(group, axis, curve, candidates);
    group.untapered_rank = std::min(points_within(decay, tolerance_ * group.sum), highest_rank);
    const bool time_smeared = sources_.earth.turning();
    if (shape == ShapeKind::gaussian) {
      // Beyond these sizes, a Gaussian is resolved out at every channel.
      const double widest = 6 * highest_ / lowest_;
      decay = product_of(decay, decay_of_family(axis, [&](double strength, double part) {
                           return std::exp(-std::pow(widest * strength * strength * part, 2));
                         }));
    }
    if (time_smeared) {
      decay = product_of(decay, decay_of_family(axis, [](double strength, double part) {
                           const double angle = pi * most_swept_turns * strength * part;
                           return std::sin(angle) / angle;
                         }));
    }

    const int rank = points_within(decay, tolerance_ * group.sum);
    if (rank > highest_rank) {
      rest_.insert(rest_.end(), group.members.begin(), group.members.end());
      return {};
    }
    group.nodes = axis.channels_at(Chebyshev(rank));
    group.tapered = shape != ShapeKind::point || time_smeared || group.nodes.front().width != 0;
    set_limits(group);
    return group;
  }

 private:
  /// Makes members of the candidates whose spectra are smooth enough.
  Decay take_smooth(Expansion& group, const RunAxis& axis, Curve curve,
                    const SourceIndices& candidates) {
    int samples = curve == Curve::other && lowest_ < highest_ ? most_samples : 1;
    for (const std::uint32_t index : candidates) {
      samples = std::max(samples, sources_.brightness[index].term_count + 1);
    }
    const Chebyshev chebyshev(samples);
    const std::vector<Channel> channels = axis.channels_at(chebyshev);
    Decay total = {};
    std::vector<double> values(channels.size() * sources_.planes.count);
    Decay series;
    Decay own;
    for (const std::uint32_t index : candidates) {
      sources_.visit_fluxes(index, channels,
                            [&](std::size_t layer, double flux) { values[layer] = flux; });
      std::fill_n(own.begin(), samples, 0);
      double size = 0;
      for (int plane = 0; plane < sources_.planes.count; ++plane) {
        const auto row = std::span(values).subspan(plane * channels.size(), samples);
        const auto [least, most] = std::ranges::minmax(row);
        size = std::max({size, most, -least});
        chebyshev.series(row, std::span(series).first(samples));
        for (int k = 0; k < samples; ++k) own[k] += above_rounding(series[k], size);
      }
      if (samples > highest_rank &&
          !(2 * std::reduce(own.begin() + highest_rank, own.end()) <= tolerance_ * size)) {
        rest_.push_back(index);
        continue;
      }
      group.members.push_back(index);
      group.sum += size;
      for (int k = 0; k < samples; ++k) total[k] += own[k];
    }
    return total;
  }

  void set_limits(Expansion& group) const {
    auto& [l, m, n] = group.limits.reach;
    for (const std::uint32_t index : group.members) {
      const Cosines& direction = sources_.sources[index].direction;
      l = std::max(l, std::abs(direction.l));
      m = std::max(m, std::abs(direction.m));
      n = std::max(n, std::abs(direction.n_minus_1));
    }
    group.limits.longest_path =
        run_.unevenness == 0 ? INFINITY : tolerance_ / (2 * pi * run_.unevenness);
    const double radians_a_second = std::hypot(sources_.earth.about_v, sources_.earth.about_w) *
                                    std::hypot(l, m, n + sources_.earth.n_offset);
    group.limits.longest_sweep =
        radians_a_second == 0 ? INFINITY
                              : most_swept_turns * speed_of_light / highest_ / radians_a_second;
  }

  const Sources& sources_;
  const ChannelRun& run_;
  double tolerance_;
  SourceIndices& rest_;
  double lowest_ = 0;
  double highest_ = 0;
};

}  // namespace

std::vector<double> Expansion::curves(const Sources& sources) const {
  const RunAxis axis(sources, run, logarithmic);
  std::vector<double> places(run.count);
  std::ranges::transform(std::span(sources.channels).subspan(run.first, run.count), places.begin(),
                         [&](const Channel& channel) { return axis.place_of(channel); });
  return Chebyshev(rank()).curves(places);
}

LayerFluxes::LayerFluxes(const Sources& sources, const Expansion& expansion)
    : members(expansion.members.size()) {
  std::vector<long double> sums(expansion.nodes.size() * sources.planes.count);
  values.resize(sums.size() * members);
  for (std::size_t member = 0; member < members; ++member) {
    sources.visit_fluxes(expansion.members[member], expansion.nodes,
                         [&](std::size_t layer, double flux) {
                           values[layer * members + member] = flux;
                           sums[layer] += flux;
                         });
  }
  totals.assign(sums.begin(), sums.end());
}

Layering Expansion::layering(const Sources& sources, const LayerFluxes& fluxes) const {
  return {run.first, run.count, rank(), members.size(), curves(sources), fluxes.totals};
}

Expansion Expansion::untapered(const Sources& sources) const {
  Expansion bare = *this;
  bare.tapered = false;
  bare.nodes = RunAxis(sources, run, logarithmic).channels_at(Chebyshev(untapered_rank));
  return bare;
}

std::vector<Expansion> Expansion::by_ellipse(const Sources& sources, std::size_t most) const {
  std::map<std::pair<std::array<double, 3>, std::array<double, 3>>, SourceIndices> alike;
  for (const std::uint32_t member : members) {
    const auto& [major, minor] = sources.sources[member].ellipse;
    alike[{major, minor}].push_back(member);
    if (alike.size() > most) return {};
  }
  std::vector<Expansion> parts;
  for (auto& [ellipse, own] : alike) {
    Expansion& part = parts.emplace_back(*this);
    part.members = std::move(own);
    part.sum = 0;
    for (const std::uint32_t member : part.members) {
      double size = 0;
      sources.visit_fluxes(
          member, nodes, [&](std::size_t, double flux) { size = std::max(size, std::abs(flux)); });
      part.sum += size;
    }
  }
  return parts;
}

Expansions::Expansions(const Sources& sources, const ChannelRun& run, const ErrorBudget& budget) {
  const double frequency = sources.channels[run.first].frequency;
  std::map<std::pair<ShapeKind, Curve>, SourceIndices> candidates;
  for (const Batch& batch : sources.batches) {
    for (std::size_t index = batch.first; index < batch.first + batch.count; ++index) {
      const Brightness& source = sources.brightness[index];
      // A run never crosses the edge of a source's band.
      if (frequency < source.band_start || frequency >= source.band_end) continue;
      SourceIndices& into =
          is_round(batch.shape) ? rest : candidates[{batch.shape, curve_of(source)}];
      into.push_back(static_cast<std::uint32_t>(index));
    }
  }
  Expander expander(sources, run, budget, rest);
  for (const auto& [kind, members] : candidates) {
    Expansion group = expander.expand(kind.first, kind.second, members);
    if (!group.members.empty()) groups.push_back(std::move(group));
  }
}

}  // namespace skymodel
