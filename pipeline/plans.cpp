#include "pipeline/plans.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "engine/grid_choice.hpp"
#include "pipeline/turned_feeds.hpp"

namespace skymodel::io {

Plans::Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn)
    : model_(model),
      selection_(selection),
      options_(std::move(options)),

      warn_(std::move(warn)),
      give_stokes_(feeds_need_turning(selection.description, model)) {
  // Fewer components than this are never worth a grid, nor the look at every row that it needs.
  constexpr std::size_t enough_for_a_grid = 500;
  if (options_.method == Method::grid ||
      (options_.method == Method::automatic && model.components.size() >= enough_for_a_grid)) {
    UvwSample sample(selection.rows);
    selection.visit_rows([&](const RowLabel& row) {
      sample.offer({row.uvw[0], row.uvw[1], row.uvw[2]});
    });
    options_.typical_uvw = sample.take();
  }
  const auto band =
      std::ranges::find_if(selection.bands, [](const BandSelection& it) { return it.rows > 0; });
  const Predictor& first =
      predictor_for({band->first_field, static_cast<std::size_t>(band - selection.bands.begin())});
  device_ = first.device();
  method_ = first.method();
}

/// An earthbound scene without an instant stands for the whole model, before any time is known.
std::pair<const SkyModel&, Observation> Plans::problem_of(const Scene& scene) {
  using enum Correlation;
  const Description& file = selection_.description;
  const Field& field = file.fields[scene.field];
  Observation observation = {
      field.centre, selection_.selected(scene.band, &Band::frequencies),
      give_stokes_ ? std::vector{i, q, u, v} : file.bands[scene.band].correlations,
      selection_.convention};
  if (selection_.smearing.bandwidth) {
    observation.channel_widths = selection_.selected(scene.band, &Band::widths);
  }
  if (!is_earthbound(field)) return {model_, std::move(observation)};

  observation.tracking =
      field.phasing == Phasing::unprojected ? Tracking::unprojected : Tracking::drift_scan;
  observation.phase_centre = Direction{};
  if (!scene.instant) return {model_, std::move(observation)};
  if (!apparent_) apparent_.emplace(model_, file, warn_);
  const auto [seen, centre] = apparent_->seen_at(*scene.instant, field);
  observation.phase_centre = centre;
  return {seen, std::move(observation)};
}

const Predictor& Plans::predictor_for(const Scene& scene, std::size_t rows) {
  if (const auto found = kept_.find(scene.key()); found != kept_.end()) return found->second;

  const auto [model, observation] = problem_of(scene);
  Options options = options_;
  // The first plan chooses the device for all, so it counts the whole job in its own rows.
  options.expected_rows = selection_.cells / observation.frequencies.size();
  if (!device_.empty()) {
    options.device = device_;
    options.expected_rows =
        scene.instant ? rows : selection_.bands[scene.band].rows / selection_.fields.size();
  }
  // All may be kept at once, grids and all, and the blocks need their part.
  const auto bands =
      std::ranges::count_if(selection_.bands, [](const BandSelection& it) { return it.rows > 0; });
  options.memory = options_.memory / 4 * 3 / bands / selection_.fields.size();
  if (scene.instant) options.typical_uvw.clear();
  // Made before any is dropped, since a GPU's buffers go with its last plan.
  Predictor made(model, observation, options);
  for (const std::string& warning : made.warnings()) warn_(warning);

  // Each has its own copy of the model. Most files never return to a time, so few of those stay.
  const std::size_t room =
      (scene.instant ? std::min(options_.memory, preferred_memory) : options_.memory) / 4;
  if (kept_bytes_ > room) {
    kept_.clear();
    kept_bytes_ = 0;
  }
  constexpr std::size_t overhead = 16 << 10;
  kept_bytes_ += overhead + 256 * model.components.size() + 32 * observation.frequencies.size();
  return kept_.emplace(scene.key(), std::move(made)).first->second;
}

cpu::Reference Plans::reference_for(const Scene& scene) {
  auto [model, observation] = problem_of(scene);
  return {model, std::move(observation), selection_.smearing};
}

void Plans::explain(Summary& summary) {
  constexpr std::size_t most_steps = 32;
  for (std::size_t band = 0; band < selection_.bands.size(); ++band) {
    const BandSelection& selected = selection_.bands[band];
    if (selected.rows == 0) continue;
    const auto [steps, seconds_per_row] = predictor_for({selected.first_field, band}).explain();
    summary.seconds_estimated += seconds_per_row * static_cast<double>(selected.rows);
    const std::vector<int>& windows = selection_.description.bands[band].windows;
    const bool named = selection_.bands.size() > 1 && !windows.empty();
    for (const std::string& step : steps) {
      summary.plan.push_back(named ? fmt::format("window {}, {}", windows.front(), step) : step);
    }
  }
  if (summary.plan.size() <= most_steps) return;
  summary.plan[most_steps] = fmt::format("and {} more steps", summary.plan.size() - most_steps);
  summary.plan.resize(most_steps + 1);
}

void Plans::conclude(Summary& summary) const {
  summary.device = device_;
  summary.method = method_;
  if (!apparent_) return;
  summary.components_below_horizon = apparent_->ever_below_horizon();
  if (!apparent_->ever_seen() && !model_.components.empty()) {
    warn_("the whole model is below the horizon at every time; is this the right model?");
  }
}

}  // namespace skymodel::io
