#include "pipeline/peel/starting_gains.hpp"

#include "core/base/memory_budget.hpp"
#include "io/visibilities/conventions.hpp"
#include "pipeline/gains/matching.hpp"
#include "pipeline/peel/request.hpp"

namespace skymodel::io {

StartingGains::StartingGains(const FileOptions& options, const Selection& selection)
    : selection_(selection),
      rule_(options.gain_directions),
      chain_(std::make_shared<const GainChain>(options, selection.description,
                                               JobMemory{options.memory}.gain_tables())) {
  require_gains_cover(*chain_, selection);
}

void StartingGains::match(const DirectionModels& models) {
  std::vector<GainFacet> facets;
  for (const GainDirection& it : models.directions()) {
    SkyModel sky = {{{.position = {.origin = it.facet.direction},
                      .flux = {1},
                      .name = it.main_patch,
                      .patch = models.has_patches() ? it.main_patch : ""}}};
    facets.push_back(match_directions(*chain_, sky, rule_, selection_).front());
  }
  directions_ = facets.size();
  term_ = term_of(chain_, std::move(facets), selection_.description, first_setup_of(selection_));
}

std::vector<Jones> StartingGains::at(double time, double frequency,
                                     const std::vector<std::int32_t>& used) const {
  JonesBuffer buffer;
  const JonesTerm::Table table =
      buffer.evaluate(*term_, {.time = time / seconds_in_a_day,
                               .antennas = used,
                               .directions = std::vector<std::array<double, 3>>(directions_),
                               .frequencies = {frequency}});
  std::vector<Jones> gains(selection_.description.antennas.size() * directions_);
  for (std::size_t index = 0; index < used.size(); ++index) {
    for (std::size_t direction = 0; direction < directions_; ++direction)
      gains[used[index] * directions_ + direction] = matrix_in(table, index, 0, direction);
  }
  return gains;
}

}  // namespace skymodel::io
