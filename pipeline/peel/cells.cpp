#include "pipeline/peel/cells.hpp"

#include <map>
#include <set>

#include "core/base/fail.hpp"
#include "io/visibilities/conventions.hpp"
#include "pipeline/selection/row_choice.hpp"

namespace skymodel::io {
namespace {

bool is_fitted(const RowLabel& row, const Selection& selection) {
  const auto antennas = std::ssize(selection.description.antennas);
  return !row.autocorrelation && is_plausible_time(row.time) &&
         std::min(row.antenna1, row.antenna2) >= 0 &&
         std::max(row.antenna1, row.antenna2) < antennas && !fault_of(row, 0, selection);
}

/// Each window's selected channels. Gains go by frequency alone, so windows that overlap are one.
std::vector<std::vector<double>> frequency_stretches(const Selection& selection) {
  std::map<std::pair<std::size_t, int>, std::set<double>> windows;
  for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
    const std::vector<double> hertz = selection.selected(setup, &SpectralSetup::frequencies);
    const std::vector<int> ids = selection.selected(setup, &SpectralSetup::windows);
    for (std::size_t channel = 0; channel < hertz.size(); ++channel)
      windows[{setup, ids.empty() ? 0 : ids[channel]}].insert(hertz[channel]);
  }
  std::multimap<double, std::set<double>*> by_start;
  for (auto& [id, channels] : windows) by_start.emplace(*channels.begin(), &channels);
  std::vector<std::vector<double>> stretches;
  for (const auto& [start, channels] : by_start) {
    if (stretches.empty() || start > stretches.back().back()) stretches.emplace_back();
    channels->insert(stretches.back().begin(), stretches.back().end());
    stretches.back().assign(channels->begin(), channels->end());
  }
  return stretches;
}

}  // namespace

struct Cells::Survey {
  struct Instant {
    std::size_t field = 0;
    std::map<std::optional<std::size_t>, std::size_t> rows = {};  ///< That count, by setup.
  };

  explicit Survey(const Selection& selection)
      : antennas(selection.description.antennas.size()), used(antennas * antennas) {
    selection.visit_rows([&](const RowLabel& row, std::size_t) {
      if (!is_plausible_time(row.time)) return;
      Instant& it =
          instants.try_emplace(row.time * seconds_in_a_day, Instant{row.field}).first->second;
      it.field = std::min(it.field, row.field);
      if (!is_fitted(row, selection)) return;
      it.rows[row.setup] += 1;
      used[row.antenna1 * antennas + row.antenna2] = true;
    });
    if (std::ranges::count(used, true) > 0) return;
    fail(ErrorKind::input,
         "{}: there is nothing to solve with, since no selected row is a cross-correlation of "
         "listed antennas with a valid time and uvw",
         selection.description.path.string());
  }

  /// Each visit to a field. Times within a millisecond are one.
  std::vector<std::vector<double>> time_stretches() const {
    std::vector<std::vector<double>> stretches;
    std::optional<std::size_t> field;
    for (const auto& [time, instant] : instants) {
      if (field && time - stretches.back().back() < 1e-3) continue;
      if (std::exchange(field, instant.field) != instant.field) stretches.emplace_back();
      stretches.back().push_back(time);
    }
    return stretches;
  }

  std::size_t antennas;
  std::vector<bool> used;  ///< [first antenna][second]
  std::map<double, Instant> instants;
};

Cells::Cells(const Selection& selection, const PeelRequest& request)
    : Cells(selection, request, Survey(selection)) {}

Cells::Cells(const Selection& selection, const PeelRequest& request, const Survey& survey)
    : selection_(selection),
      antennas_(survey.antennas),
      times_(survey.time_stretches(), request.times),
      frequencies_(frequency_stretches(selection), request.channels),
      sizes_(size()),
      places_(survey.used.size()) {
  for (std::size_t pair = 0; pair < places_.size(); ++pair) {
    places_[pair] = static_cast<std::uint32_t>(baselines_.size());
    if (survey.used[pair]) baselines_.push_back({pair / antennas_, pair % antennas_});
  }

  // A row's channels in each cell, by its setup.
  std::map<std::optional<std::size_t>, std::map<std::size_t, std::size_t>> channels;
  for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
    for (const double frequency : selection.selected(setup, &SpectralSetup::frequencies)) {
      channels[setup][frequencies_.cell_of(frequency)] += 1;
      channels[std::nullopt][frequencies_.cell_of(frequency)] += 1;
    }
  }
  for (const auto& [time, instant] : survey.instants) {
    const std::size_t first = times_.cell_of(time) * frequencies_.size();
    for (const auto& [setup, rows] : instant.rows) {
      for (const auto& [cell, count] : channels[setup]) sizes_[first + cell] += rows * count;
    }
  }
}

bool Cells::counts(const RowLabel& row) const {
  return is_fitted(row, selection_);
}

}  // namespace skymodel::io
