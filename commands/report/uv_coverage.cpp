#include "commands/report/uv_coverage.hpp"

#include <fmt/format.h>

#include "commands/drawing/ticks.hpp"
#include "core/base/units.hpp"

namespace skymodel::commands {
namespace {

/// A few samples need large cells to be seen.
std::size_t uv_side(std::size_t samples, std::size_t most_cells) {
  const auto fitting = static_cast<std::size_t>(std::sqrt(most_cells));
  return std::clamp<std::size_t>(fitting, 11, samples < 20'000 ? 110 : 220);
}

}  // namespace

UvCoverage::UvCoverage(const Coverage& coverage, const Observation& observation,
                       std::size_t samples, std::size_t memory)
    : frequencies_(observation.frequencies),
      reach_(1.05 * coverage.longest()),
      side_(uv_side(samples, memory / sizeof(Cell))),
      cells_(side_ * side_) {}

void UvCoverage::add(const RowPowers& row) {
  const auto place_of = [&](double wavelengths) {
    return static_cast<std::size_t>(std::clamp(0.5 + wavelengths / (2 * reach_), 0.0, 0.9999) *
                                    static_cast<double>(side_));
  };
  const auto [u, v, w] = row.label.uvw;
  for (std::size_t channel = row.first_channel; const Power& power : row.channels) {
    const double per_metre = frequencies_[channel++] / speed_of_light;
    Cell& cell = cells_[place_of(v * per_metre) * side_ + place_of(-u * per_metre)];
    cell.weight += power.weight;
    cell.residual += power.squares[Power::residual];
  }
}

Plot UvCoverage::plot(const std::string& unit) const {
  std::vector<double> rms(cells_.size());
  for (std::size_t at = 0; at < rms.size(); ++at) {
    const Cell& conjugate = cells_[rms.size() - 1 - at];
    rms[at] = std::sqrt((cells_[at].residual + conjugate.residual) /
                        (cells_[at].weight + conjugate.weight));
  }
  const Unit wavelengths = unit_for_wavelengths(reach_);
  const double edge = reach_ / wavelengths.size;
  return {.title = "The residual in the uv plane",
          .x = {.label = fmt::format("u ({})", wavelengths.name), .range = {{edge, -edge}}},
          .y = {.label = fmt::format("v ({})", wavelengths.name), .range = {{-edge, edge}}},
          .cells = Plot::Cells{fmt::format("rms of the residual ({})", unit), side_, rms,
                               ColourScale::logarithmic(rms)},
          .square = true};
}

}  // namespace skymodel::commands
