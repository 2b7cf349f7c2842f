#include "core/methods/expansion.hpp"

#include <algorithm>

namespace skymodel {

RunAxis::RunAxis(const Sources& sources, const ChannelRun& run, bool logarithmic)
    : logarithmic_(logarithmic), width_(sources.channels[run.first].width) {
  const double lowest = coordinate(sources.channels[run.lowest]);
  const double highest = coordinate(sources.channels[run.highest]);
  middle_ = (lowest + highest) / 2;
  half_ = (highest - lowest) / 2;
}

std::vector<Channel> RunAxis::channels_at(const Chebyshev& chebyshev) const {
  std::vector<Channel> channels;
  for (const double x : chebyshev.points()) {
    const double hz = logarithmic_ ? std::exp(middle_ + half_ * x) : middle_ + half_ * x;
    channels.push_back({hz, std::log(hz), hz / speed_of_light, width_});
  }
  return channels;
}

std::vector<double> Expansion::curves(const Sources& sources) const {
  const RunAxis axis(sources, run, logarithmic);
  std::vector<double> places(run.count);
  std::ranges::transform(std::span(sources.channels).subspan(run.first, run.count), places.begin(),
                         [&](const Channel& channel) { return axis.place_of(channel); });
  std::vector<double> along_run = Chebyshev(rank() / widths).curves(places);
  if (widths == 1) return along_run;
  std::vector<double> all(2 * along_run.size());
  for (std::size_t at = 0; at < along_run.size(); ++at) {
    const double width = sources.channels[run.first + at % run.count].width;
    const double share = (width - nodes.front().width) / (nodes.back().width - nodes.front().width);
    all[at] = (1 - share) * along_run[at];
    all[along_run.size() + at] = share * along_run[at];
  }
  return all;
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
  bare.widths = 1;
  bare.nodes = RunAxis(sources, run, logarithmic).channels_at(Chebyshev(untapered_rank));
  return bare;
}

}  // namespace skymodel
