#include "commands/report/gain_plots.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/base/arithmetic.hpp"
#include "core/base/units.hpp"
#include "io/gains/h5parm.hpp"
#include "io/visibilities/conventions.hpp"
#include "pipeline/selection/time_range.hpp"

namespace skymodel::commands {
namespace {

/// The first polarisation at one frequency, as [time][antenna][direction]. NaN if it is flagged.
using GainValues = std::vector<double>;

class GainPlotter {
 public:
  explicit GainPlotter(const std::filesystem::path& path)
      : reader_(path),
        set_(reader_.sets().front()),
        axes_(set_.tables.front().axes),
        each_(axes_.antennas.size() * axes_.directions.size()) {
    constexpr std::size_t most_points = 50'000;
    const std::size_t most_times = std::clamp<std::size_t>(most_points / each_, 2, 300);
    const std::size_t step = divide_up(axes_.times.size(), most_times);
    for (std::size_t time = 0; time < axes_.times.size(); time += step) times_.push_back(time);
    choose_frequency();
  }

  Section plot() const {
    Section found = {"Gains"};
    std::vector<GainValues> tables;
    tables.reserve(set_.tables.size());
    for (const io::SolutionTable& table : set_.tables) tables.push_back(values_of(table));
    const std::size_t reference = refer_phases(tables.back());
    for (std::size_t direction = 0; direction < axes_.directions.size(); ++direction) {
      if (tables.size() > 1) {
        found.plots.push_back(
            plot_of(tables[0], direction, {.label = "amplitude", .least_span = 0.1}));
      }
      found.plots.push_back(
          plot_of(tables.back(), direction, {.label = "phase (degrees)", .least_span = 10}));
    }
    found.notes = {fmt::format(
        "Each line is an antenna's gain{} at {:.6g} MHz; point at one to see its name. Phases are "
        "relative to {}, and unwrapped. Flagged solutions are left out.",
        axes_.polarisations.empty() ? "" : " in " + axes_.polarisations.front(),
        axes_.frequencies[frequency_] / 1e6, axes_.antennas[reference])};
    if (times_.size() < axes_.times.size()) {
      found.notes.push_back(
          fmt::format("Of the {} times, {} are shown.", axes_.times.size(), times_.size()));
    }
    return found;
  }

 private:
  /// The one that has the most solutions, and of those the nearest to the middle.
  void choose_frequency() {
    std::vector<double> scores(axes_.frequencies.size());
    const auto count = static_cast<double>(scores.size());
    for (std::size_t index = 0; index < scores.size(); ++index)
      scores[index] = -std::abs(static_cast<double>(index) / count - 0.5);
    for (const std::size_t time : times_) {
      const std::vector<float> weights = reader_.read(set_, set_.tables.back(), {time, 1}).weights;
      for (std::size_t index = 0; index < weights.size(); ++index)
        scores[index / (weights.size() / scores.size())] += weights[index];
    }
    frequency_ = std::ranges::max_element(scores) - scores.begin();
  }

  GainValues values_of(const io::SolutionTable& table) const {
    GainValues found;
    for (const std::size_t time : times_) {
      const auto [values, weights] = reader_.read(set_, table, {time, 1});
      for (std::size_t index = 0; index < each_; ++index) {
        const std::size_t place = (frequency_ * each_ + index) * axes_.shape().back();
        found.push_back(weights[place] > 0 ? values[place] : NAN);
      }
    }
    return found;
  }

  /// Turns them into unwrapped degrees from those of the antenna that has the most, and returns it.
  std::size_t refer_phases(GainValues& phases) const {
    const std::size_t directions = axes_.directions.size();
    std::vector<int> counts(axes_.antennas.size());
    for (std::size_t index = 0; index < phases.size(); ++index)
      counts[index % each_ / directions] += std::isnan(phases[index]) ? 0 : 1;
    const std::size_t reference = std::ranges::max_element(counts) - counts.begin();

    const GainValues given = phases;
    std::vector<double> last(each_);
    for (std::size_t index = 0; index < phases.size(); ++index) {
      const double origin =
          given[index - index % each_ + reference * directions + index % directions];
      double& before = last[index % each_];
      phases[index] = before + std::remainder((given[index] - origin) / degree - before, 360);
      if (!std::isnan(phases[index])) before = phases[index];
    }
    return reference;
  }

  Plot plot_of(const GainValues& values, std::size_t direction, const Plot::Scale& scale) const {
    const double start = axes_.times.front();
    Plot plot = {axes_.directions[direction],
                 {"minutes from " + io::iso_time(start / io::seconds_in_a_day) + " UTC"},
                 scale};
    for (std::size_t antenna = 0; antenna < axes_.antennas.size(); ++antenna) {
      Series series = {axes_.antennas[antenna]};
      for (std::size_t index = 0; index < times_.size(); ++index) {
        series.points.push_back(
            {(axes_.times[times_[index]] - start) / 60,
             values[index * each_ + antenna * axes_.directions.size() + direction]});
      }
      if (std::ranges::any_of(series.points, [](const auto& it) { return !std::isnan(it.y); }))
        plot.series.push_back(std::move(series));
    }
    return plot;
  }

  io::H5parmReader reader_;
  const io::SolutionSet& set_;
  const io::SolutionAxes& axes_;
  std::size_t each_;  ///< Antennas times directions.
  std::vector<std::size_t> times_;
  std::size_t frequency_ = 0;
};

}  // namespace

Section plot_gains(const std::filesystem::path& path) {
  return GainPlotter(path).plot();
}

}  // namespace skymodel::commands
