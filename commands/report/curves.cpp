#include "commands/report/curves.hpp"

#include <numeric>

#include <fmt/core.h>

#include "commands/drawing/ticks.hpp"
#include "core/base/units.hpp"

namespace skymodel::commands {

Curves::Curves(const Coverage& coverage, const Observation& observation)
    : frequencies_(observation.frequencies),
      shortest_(coverage.shortest()),
      longest_(coverage.longest()),
      logarithmic_(longest_ > 100 * shortest_),
      lengths_(60),
      channels_(frequencies_.size()) {}

std::size_t Curves::bin_of(double length) const {
  const double along = logarithmic_ ? std::log(length / shortest_) / std::log(longest_ / shortest_)
                                    : length / longest_;
  return static_cast<std::size_t>(std::clamp(along, 0.0, 0.999) *
                                  static_cast<double>(lengths_.size()));
}

void Curves::add(const Intensities& rows) {
  std::size_t at = 0;
  for (const Baseline& row : rows.rows) {
    const double seconds = std::hypot(row.u, row.v) / speed_of_light;
    for (std::size_t channel = rows.first_channel; channel < rows.first_channel + rows.channels;
         ++channel, ++at) {
      const double weight = rows.weights[at];
      const double length = seconds * frequencies_[channel];
      const std::array powers = {std::norm(rows.data[at]),
                                 std::norm(rows.data[at] - rows.residual[at]),
                                 std::norm(rows.residual[at])};
      Sums& bin = lengths_[bin_of(length)];
      bin.weight += weight;
      bin.length += weight * length;
      channels_[channel].weight += weight;
      for (std::size_t index = 0; index < powers.size(); ++index) {
        bin.values[index] += weight * std::sqrt(powers[index]);
        channels_[channel].values[index] += weight * powers[index];
      }
    }
  }
}

std::vector<std::span<double>> Curves::sums() {
  const auto numbers_in = [](std::vector<Sums>& list) {
    return std::span(reinterpret_cast<double*>(list.data()),
                     list.size() * sizeof(Sums) / sizeof(double));
  };
  return {numbers_in(lengths_), numbers_in(channels_)};
}

Plot Curves::by_length() const {
  const Unit unit = longest_ > 2e6   ? Unit{"Mλ", 1e6}
                    : longest_ > 2e3 ? Unit{"kλ", 1e3}
                                     : Unit{"λ", 1};
  Plot plot = {"Amplitude against baseline length",
               {fmt::format("projected baseline ({})", unit.name), logarithmic_ ? 10.0 : 0},
               {"mean amplitude (Jy)", 10},
               {{.label = "data", .broad = true}, {"model"}, {"residual"}}};
  for (const Sums& bin : lengths_) {
    for (std::size_t index = 0; index < plot.series.size(); ++index) {
      plot.series[index].points.push_back(
          {bin.length / bin.weight / unit.size, bin.values[index] / bin.weight});
    }
  }
  return plot;
}

Plot Curves::by_channel() const {
  std::vector<std::size_t> order(channels_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t channel) { return frequencies_[channel]; });
  // Of neighbours that a screen could not tell apart, the worst is shown.
  const std::size_t step = divide_up(order.size(), 2048);
  const auto power_left = [&](std::size_t channel) {
    return channels_[channel].weight > 0
               ? channels_[channel].values.back() / channels_[channel].weight
               : -1;
  };
  Plot plot = {"The residual by channel",
               {"frequency (MHz)"},
               {"rms (Jy)", 10},
               {{.label = "data", .broad = true}, {"model"}, {"residual"}}};
  for (std::size_t first = 0; first < order.size(); first += step) {
    const std::size_t channel = std::ranges::max(
        std::span(order).subspan(first, std::min(step, order.size() - first)), {}, power_left);
    const Sums& sums = channels_[channel];
    for (std::size_t index = 0; index < plot.series.size(); ++index) {
      plot.series[index].points.push_back(
          {frequencies_[channel] / 1e6, std::sqrt(sums.values[index] / sums.weight)});
    }
  }
  return plot;
}

}  // namespace skymodel::commands
