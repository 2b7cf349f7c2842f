#include "pipeline/peel/solutions.hpp"

#include <set>

#include "core/base/text.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

std::vector<std::string> polarisations_of(solver::GainKind kind, const SpectralSetup& setup) {
  const bool circular = has_label({&setup, 1}, Correlation::rr, Correlation::lr);
  using Names = std::vector<std::string>;
  if (kind == solver::GainKind::full)
    return circular ? Names{"RR", "RL", "LR", "LL"} : Names{"XX", "XY", "YX", "YY"};
  if (kind == solver::GainKind::diagonal) return circular ? Names{"RR", "LL"} : Names{"XX", "YY"};
  return {};
}

/// The phases are the last of its tables.
SolutionSet set_for(const Selection& selection, const FileOptions& options, const Cells& cells,
                    solver::GainKind kind, const std::vector<GainDirection>& directions) {
  const Description& file = selection.description;
  SolutionSet set = {.peeled = options.directions};
  SolutionAxes axes = {.times = cells.times().entries(),
                       .frequencies = cells.frequencies().entries(),
                       .antennas = antenna_names(file),
                       .polarisations = polarisations_of(kind, first_setup_of(selection))};
  for (std::size_t index = 0; index < file.antennas.size(); ++index)
    set.antennas.push_back({axes.antennas[index], file.antennas[index].position});
  for (const GainDirection& it : directions) {
    axes.directions.push_back(it.name);
    set.sources.push_back({it.name, it.facet.direction});
  }
  if (kind != solver::GainKind::phase) set.tables.push_back({"amplitude000", "amplitude", axes});
  set.tables.push_back({"phase000", "phase", axes});
  return set;
}

}  // namespace

Solutions::Solutions(const std::filesystem::path& path, const Selection& selection,
                     const FileOptions& options, const Cells& cells, const solver::Layout& layout,
                     const std::vector<GainDirection>& directions, const StartingGains* start)
    : cells_(cells),
      layout_(layout),
      start_(start),
      antennas_(selection.description.antennas.size()),
      swapped_(swaps_feeds(selection.description, first_setup_of(selection))),
      writer_(path, set_for(selection, options, cells, layout.kind, directions)),
      summary_{std::string(gain_kinds.at(static_cast<std::size_t>(layout.kind)))},
      powers_(directions.size()),
      cells_restrained_(directions.size()) {
  std::set<std::int32_t> used;
  for (const auto& [first, second] : cells.baselines())
    used.insert({static_cast<std::int32_t>(first), static_cast<std::int32_t>(second)});
  used_antennas_.assign(used.begin(), used.end());
  for (std::size_t index = 0; index < directions.size(); ++index) {
    const GainDirection& it = directions[index];
    const bool stays =
        index == options.directions.size() && !options.directions.empty() && !options.subtract_all;
    summary_.directions.push_back(
        {it.name, it.components, it.flux * selection.model_scale.value_or(1), {}, !stays});
  }
}

solver::Unknowns Solutions::start_of(std::size_t cell) const {
  if (start_ == nullptr)
    return solver::unknowns_from(std::vector<Jones>(antennas_ * layout_.directions), layout_);
  const std::size_t width = cells_.frequencies().size();
  return solver::unknowns_from(
      start_->at(cells_.times().middle_of(cell / width),
                 cells_.frequencies().middle_of(cell % width), used_antennas_),
      layout_);
}

void Solutions::take(std::size_t cell, const solver::Solution& solution) {
  using enum solver::Verdict;
  write(cell, solution);
  summary_.cells += solution.verdict != no_data ? 1 : 0;
  underdetermined_ += solution.verdict == underdetermined ? 1 : 0;
  not_converged_ += solution.verdict == not_converged ? 1 : 0;
  if (solution.verdict != converged) return;
  summary_.cells_converged += 1;
  feeds_left_out_ += solution.feeds_left_out;
  antennas_out_of_range_ += solution.antennas_out_of_range;
  unknowns_ += solution.unknowns;
  samples_ += static_cast<double>(solution.samples);
  for (std::size_t direction = 0; direction < powers_.size(); ++direction) {
    powers_[direction].with_gains += solution.powers[direction].with_gains;
    powers_[direction].without += solution.powers[direction].without;
    cells_restrained_[direction] += solution.powers[direction].restrained ? 1 : 0;
  }
}

void Solutions::write(std::size_t cell, const solver::Solution& solution) {
  const std::size_t feeds = layout_.feeds();
  const std::size_t columns = layout_.unknowns() / layout_.directions;
  const std::size_t elements = feeds * columns;
  SolutionValues amplitudes;
  SolutionValues phases;
  for (std::size_t antenna = 0; antenna < antennas_; ++antenna) {
    for (std::size_t direction = 0; direction < layout_.directions; ++direction) {
      for (std::size_t stored = 0; stored < elements; ++stored) {
        const std::size_t element = swapped_ ? elements - 1 - stored : stored;
        const std::size_t index = (antenna * feeds + element / columns) * layout_.unknowns() +
                                  direction * columns + element % columns;
        amplitudes.values.push_back(std::abs(solution.gains[index]));
        phases.values.push_back(std::arg(solution.gains[index]));
        phases.weights.push_back(!solution.solved.empty() && solution.solved[index] ? 1 : 0);
      }
    }
  }
  amplitudes.weights = phases.weights;

  const IndexRange times = cells_.times().entries_of(cell / cells_.frequencies().size());
  const IndexRange band = cells_.frequencies().entries_of(cell % cells_.frequencies().size());
  for (std::size_t time = times.first; time < times.end(); ++time) {
    for (std::size_t frequency = band.first; frequency < band.end(); ++frequency) {
      std::size_t table = 0;
      if (layout_.kind != solver::GainKind::phase)
        writer_.write(table++, time, frequency, amplitudes);
      writer_.write(table, time, frequency, phases);
    }
  }
}

Warnings Solutions::warnings() const {
  constexpr std::string_view fate =
      "they keep their starting gains, and are flagged in the solutions";
  constexpr std::string_view remedy =
      "make the cells longer with --solve-times or --solve-channels, or solve for less";
  Warnings found;
  if (summary_.cells == 0) {
    found.push_back(warning("underdetermined",
                            "no cell has unflagged data with a model on the baselines that count, "
                            "so {}",
                            fate));
  }
  if (underdetermined_ > 0) {
    found.push_back(warning("underdetermined",
                            "{} of the {} cells have too few samples to fix their gains, or cannot "
                            "tell the directions apart; {}; {}",
                            underdetermined_, summary_.cells, fate, remedy));
  }
  if (feeds_left_out_ > 0) {
    found.push_back(warning("underdetermined",
                            "in {} cases, an antenna's feed has too few samples in a cell to tell "
                            "the directions apart; {}",
                            feeds_left_out_, fate));
  }
  if (antennas_out_of_range_ > 0) {
    found.push_back(warning("underdetermined",
                            "in {} cases, an antenna has no samples within --solve-uv-range in a "
                            "cell; {}",
                            antennas_out_of_range_, fate));
  }
  for (std::size_t direction = 0; direction < cells_restrained_.size(); ++direction) {
    if (cells_restrained_[direction] == 0) continue;
    found.push_back(warning("faint-direction",
                            "in {} of the {} cells, {} is too faint or too resolved to fix its "
                            "gains, so they were kept from growing; {}",
                            cells_restrained_[direction], summary_.cells,
                            quote(summary_.directions[direction].name), remedy));
  }
  if (not_converged_ > 0) {
    found.push_back(warning("not-converged", "{} of the {} cells did not converge; {}; {}",
                            not_converged_, summary_.cells, fate, remedy));
  }
  // A fit absorbs about this share of the power of whatever is not in its model.
  if (unknowns_ > 0.1 * samples_) {
    found.push_back(warning("overfitting",
                            "there are only {:.2g} samples for each unknown, so the gains may "
                            "absorb {:.0f}% of the power of any sky that the model lacks; {}",
                            samples_ / unknowns_, 100 * unknowns_ / samples_, remedy));
  }
  return found;
}

PeelSummary Solutions::finish() {
  writer_.close();
  for (std::size_t index = 0; index < powers_.size(); ++index) {
    const auto [with_gains, without, restrained] = powers_[index];
    PeeledDirection& it = summary_.directions[index];
    if (without > 0) it.flux_found = it.flux * std::sqrt(with_gains / without);
  }
  return summary_;
}

}  // namespace skymodel::io
