#include "pipeline/plans.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/arithmetic.hpp"
#include "core/parcel.hpp"
#include "engine/planner.hpp"
#include "pipeline/forecast.hpp"
#include "pipeline/turned_feeds.hpp"
#include "pipeline/typical_uvw.hpp"

namespace skymodel::io {
namespace {

// Of the memory, plans have three quarters. A forecast takes three quarters of the rest.
std::size_t plans_part(std::size_t memory) {
  return memory / 4 * 3;
}

/// A forecast knows no intervals, and its list of the rows must leave it room.
std::size_t memory_for_forecast(const SkyModel& model, const Selection& selection,
                                const Options& options, const Team& team) {
  const std::size_t memory = plans_part(options.memory / 4);
  const bool gridded = options.method == Method::automatic || options.method == Method::grid;
  const bool listable = selection.rows / team.size() * Forecast::bytes_per_listed_row <= memory / 2;
  return !model.images.empty() && gridded && listable && !selection.smearing.time ? memory : 0;
}

}  // namespace

Plans::Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn,
             Team& team)
    : model_(model),
      selection_(selection),
      options_(std::move(options)),
      warn_(std::move(warn)),
      team_(team),
      give_stokes_(feeds_need_turning(selection.description, model)),
      forecast_memory_(memory_for_forecast(model, selection, options_, team)),
      give_intensity_(forecast_memory_ > 0 && !has_polarisation(model)) {
  // Fewer components than this are never worth a grid, nor the look at every row that it needs.
  constexpr std::size_t enough_for_a_grid = 500;
  const bool has_images = !model.images.empty();
  if (options_.method == Method::grid ||
      (options_.method == Method::automatic &&
       (has_images || model.components.size() >= enough_for_a_grid))) {
    if (team.leads()) options_.typical_uvw = typical_uvw(selection, has_images);
    broadcast(team, options_.typical_uvw);
  }
  group_bands();
  in_slabs_ = team.size() > 1 && forecast_memory_ > 0 &&
              std::ranges::any_of(groups_, [&](const BandGroup& group) {
                const Scene scene = first_scene(group);
                return needs_slabs(model, observation_for(scene), options_for(scene));
              });
  const Explanation first = explanation_of(groups_.front());
  seconds_per_cell_ = first.seconds_per_row / static_cast<double>(groups_.front().channels);
  device_ = in_slabs_ ? "cpu" : predictor_for(first_scene(groups_.front())).device();
  method_ = in_slabs_ ? Method::grid : predictor_for(first_scene(groups_.front())).method();
}

void Plans::group_bands() {
  places_.resize(selection_.bands.size());
  for (std::size_t band = 0; band < places_.size(); ++band) {
    const BandSelection& selected = selection_.bands[band];
    if (selected.rows == 0) continue;
    const auto takes_it = [&](const BandGroup& it) {
      return (give_intensity_ || products(it.bands.front()) == products(band)) &&
             it.channels + selected.channels <= limits::channels;
    };
    auto group = model_.images.empty() ? groups_.end() : std::ranges::find_if(groups_, takes_it);
    if (group == groups_.end()) group = groups_.emplace(group);
    places_[band] = {static_cast<std::size_t>(group - groups_.begin()),
                     {group->channels, selected.channels}};
    group->bands.push_back(band);
    group->channels += selected.channels;
    group->cells += selected.rows * selected.channels;
  }
}

std::vector<Correlation> Plans::products(std::size_t band) const {
  using enum Correlation;
  return give_stokes_ ? std::vector{i, q, u, v} : selection_.description.bands[band].correlations;
}

/// An earthbound scene without an instant stands for the whole model, before any time is known.
std::pair<const SkyModel&, Observation> Plans::problem_of(const Scene& scene,
                                                          const std::vector<std::size_t>& bands) {
  const Description& file = selection_.description;
  const Field& field = file.fields[scene.field];
  const auto across_bands = [&](std::vector<double> Band::*list) {
    std::vector<double> all;
    for (const std::size_t band : bands) {
      std::ranges::copy(selection_.selected(band, list), std::back_inserter(all));
    }
    return all;
  };
  Observation observation = {field.centre, across_bands(&Band::frequencies), products(scene.band),
                             selection_.convention};
  if (selection_.smearing.bandwidth) observation.channel_widths = across_bands(&Band::widths);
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

Observation Plans::observation_for(const Scene& scene) {
  Observation observation = problem_of(scene, group_of(scene).bands).second;
  if (give_intensity_) observation.correlations = {Correlation::i};
  return observation;
}

Options Plans::options_for(const Scene& scene, std::size_t rows) const {
  const BandGroup& group = group_of(scene);
  Options options = options_;
  // The first plan chooses the device for all, so it counts the whole job in its own rows.
  options.expected_rows = selection_.cells / group.channels;
  if (!device_.empty()) {
    options.device = device_;
    options.expected_rows =
        scene.instant ? rows : group.cells / group.channels / selection_.fields.size();
  }
  if (!scene.instant) options.expected_rows = divide_up(options.expected_rows, team_.size());
  // All may be kept at once, grids and all. But an image's needs all the room that there is.
  options.memory = plans_part(options_.memory);
  if (model_.images.empty()) options.memory /= groups_.size() * selection_.fields.size();
  if (scene.instant) options.typical_uvw.clear();
  return options;
}

void Plans::predict_in_slabs(const Scene& scene, const VisibilityBlock& block) {
  const Choice choice = choose_slabs(model_, observation_for(scene), options_for(scene), team_);
  Progress progress(options_.progress, 0);
  choice.engine->apply(block, Operation::predict, progress);
  progress.rethrow_if_cancelled();
}

const Predictor& Plans::predictor_for(Scene scene, std::size_t rows) {
  scene.band = group_of(scene).bands.front();
  if (const auto found = kept_.find(scene.key()); found != kept_.end()) return found->second;

  auto [model, observation] = problem_of(scene, group_of(scene).bands);
  if (give_intensity_) observation.correlations = {Correlation::i};
  const Options options = options_for(scene, rows);
  if (!model_.images.empty()) kept_.clear();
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

Scene Plans::first_scene(const BandGroup& group) const {
  return {selection_.bands[group.bands.front()].first_field, group.bands.front()};
}

Explanation Plans::explanation_of(const BandGroup& group) {
  const Scene scene = first_scene(group);
  if (!in_slabs_) return predictor_for(scene).explain();
  const Choice choice = choose_slabs(model_, observation_for(scene), options_for(scene), team_);
  std::ranges::for_each(choice.warnings, warn_);
  return choice.explanation;
}

std::size_t Plans::block_memory() const {
  const std::size_t rest = options_.memory - plans_part(options_.memory) - forecast_memory_;
  if (forecast_memory_ > 0) return std::min(preferred_memory, rest);
  // The pixels may have to be transformed afresh for each block.
  const bool largest = !model_.images.empty() && method_ == Method::grid;
  return largest ? std::max(preferred_memory, rest) : preferred_memory;
}

cpu::Reference Plans::reference_for(const Scene& scene) {
  auto [model, observation] = problem_of(scene, {scene.band});
  return {model, std::move(observation), selection_.smearing};
}

void Plans::explain(Summary& summary) {
  constexpr std::size_t most_steps = 32;
  for (const BandGroup& group : groups_) {
    const auto [steps, seconds_per_row] = explanation_of(group);
    summary.seconds_estimated +=
        seconds_per_row * static_cast<double>(group.cells) / static_cast<double>(group.channels);
    const std::vector<int>& windows = selection_.description.bands[group.bands.front()].windows;
    std::string name;
    if (selection_.bands.size() > 1 && !windows.empty()) {
      const std::size_t more = group.bands.size() - 1;
      name = fmt::format("window {}{}, ", windows.front(),
                         more > 0 ? fmt::format(" and {} more", more) : "");
    }
    for (const std::string& step : steps) summary.plan.push_back(name + step);
  }
  reduce(team_, summary.seconds_estimated, [](double& together, double other) {
    if (together > 0) together = 1 / (1 / together + 1 / other);
  });
  if (summary.plan.size() <= most_steps) return;
  summary.plan[most_steps] = fmt::format("and {} more steps", summary.plan.size() - most_steps);
  summary.plan.resize(most_steps + 1);
}

void Plans::pool() {
  device_ = joined_devices(gather(team_, std::vector{device_}));
  int seen_by_any = apparent_ ? 1 : 0;
  reduce(team_, seen_by_any, [](int& any, int other) { any |= other; });
  broadcast(team_, seen_by_any);
  if (seen_by_any == 0) return;
  if (!apparent_) apparent_.emplace(model_, selection_.description, warn_);
  apparent_->pool(team_);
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

std::string joined_devices(const std::vector<std::string>& devices) {
  return fmt::to_string(fmt::join(std::set(devices.begin(), devices.end()), " + "));
}

}  // namespace skymodel::io
