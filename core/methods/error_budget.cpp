#include "core/methods/error_budget.hpp"

#include <algorithm>
#include <numeric>

namespace skymodel {
namespace {

double power_of(const Stokes& flux) {
  return flux.i * flux.i + flux.q * flux.q + flux.u * flux.u + flux.v * flux.v;
}

}  // namespace

ErrorBudget::ErrorBudget(const Sources& sources, const ChannelRun& run, double accuracy,
                         const SourceIndices& apart) {
  // Many sources together have a smooth power, which a few channels show. One bright polynomial can
  // pass through zero anywhere, so the brightest sources are followed through every channel.
  constexpr std::size_t probes = 5;
  constexpr std::size_t followed = 32;
  const std::array<std::size_t, probes> probed = {run.lowest - run.first, run.count / 4,
                                                  run.count / 2, 3 * run.count / 4,
                                                  run.highest - run.first};
  const Channel* const channels = &sources.channels[run.first];
  const auto power_at = [&](const Brightness& source, std::size_t channel) {
    return power_of(source.at(channels[channel], sources.terms.data()));
  };

  struct Varying {
    const Brightness* source;
    double peak;
    std::array<double, probes> power;
  };
  std::vector<Varying> varying;
  double flat = 0;
  for (const Brightness& source : sources.brightness) {
    if (std::ranges::binary_search(apart, &source - sources.brightness.data())) continue;
    if (source.term_count == 0) {
      const double power = power_at(source, 0);
      flat += power;
      sum += std::sqrt(power);
      continue;
    }
    Varying& each = varying.emplace_back(Varying{&source, 0, {}});
    for (std::size_t probe = 0; probe < probes; ++probe) {
      each.power[probe] = power_at(source, probed[probe]);
    }
    each.peak = std::ranges::max(each.power);
    sum += std::sqrt(each.peak);
  }

  const auto first_faint = varying.begin() + static_cast<int>(std::min(followed, varying.size()));
  std::ranges::nth_element(varying, first_faint, std::greater(), &Varying::peak);
  std::vector<double> bright(run.count, flat);
  for (auto each = varying.begin(); each != first_faint; ++each) {
    for (std::size_t channel = 0; channel < run.count; ++channel) {
      bright[channel] += power_at(*each->source, channel);
    }
  }
  // The faint sources may share a zero with them.
  const auto dimmest = std::ranges::min_element(bright);
  double at_dimmest = *dimmest;
  std::array<double, probes> faint = {};
  for (auto each = first_faint; each != varying.end(); ++each) {
    std::ranges::transform(faint, each->power, faint.begin(), std::plus());
    at_dimmest += power_at(*each->source, dimmest - bright.begin());
  }

  const double mean = std::reduce(bright.begin(), bright.end()) / static_cast<double>(run.count);
  const double least_faint = std::ranges::min(faint);
  error = accuracy * std::min(std::sqrt(mean + least_faint),
                              3 * std::sqrt(std::min(*dimmest + least_faint, at_dimmest)));
  spread = std::sqrt(std::ranges::max(bright) + std::ranges::max(faint));
}

SourceIndices steep_sources(const Sources& sources, const ChannelRun& run, double accuracy,
                            const ErrorBudget& budget) {
  const double brightest = 1.5 * budget.error / accuracy;
  SourceIndices steep;
  for (std::uint32_t index = 0; budget.spread > brightest && index < sources.sources.size();
       ++index) {
    const auto power_at = [&](std::size_t channel) {
      return power_of(
          sources.brightness[index].at(sources.channels[channel], sources.terms.data()));
    };
    if (std::max(power_at(run.lowest), power_at(run.highest)) > brightest * brightest)
      steep.push_back(index);
  }
  if (steep.size() > sources.sources.size() / 100) steep.clear();
  return steep;
}

}  // namespace skymodel
