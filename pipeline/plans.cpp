#include "pipeline/plans.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/base/arithmetic.hpp"
#include "core/base/parcel.hpp"
#include "engine/options.hpp"
#include "pipeline/prediction_cache.hpp"
#include "pipeline/ranks/slabs.hpp"
#include "pipeline/selection/typical_uvw.hpp"

namespace skymodel::io {
namespace {

// Of the memory, plans have three quarters. A prediction cache takes three quarters of the rest.
std::size_t plans_part(std::size_t memory) {
  return memory / 4 * 3;
}

/// A prediction cache knows no intervals, and its list of the rows must leave it room.
std::size_t memory_for_cache(const SkyModel& model, const Selection& selection,
                             const Options& options, const Communicator& comm) {
  const std::size_t memory = plans_part(options.memory / 4);
  const bool gridded = options.method == Method::automatic || options.method == Method::grid;
  const bool listable =
      selection.rows / comm.size() * PredictionCache::bytes_per_listed_row <= memory / 2;
  return !model.images.empty() && gridded && listable && !selection.smearing.time ? memory : 0;
}

/// None, unless their feeds change what the correlations see of the model.
std::vector<Antenna> antennas_for(const SkyModel& model, const Description& file) {
  if (file.feeds == FeedLayout::plain) return {};
  if (file.feeds == FeedLayout::turned && !has_polarisation(model)) return {};
  std::vector<Antenna> antennas = file.antennas;
  // One more stands for those that the file does not list.
  if (file.shared_feed_angles) antennas.push_back({.feed_angles = *file.shared_feed_angles});
  return antennas;
}

}  // namespace

Plans::Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn,
             Communicator& comm)
    : model_(model),
      selection_(selection),
      options_(std::move(options)),
      warn_(std::move(warn)),
      comm_(comm),
      parameters_(parameters_of(model)),
      antennas_(antennas_for(model, selection.description)),
      cache_memory_(memory_for_cache(model, selection, options_, comm)) {
  // Fewer components than this are never worth a grid, nor the look at every row that it needs.
  constexpr std::size_t enough_for_a_grid = 500;
  const bool has_images = !model.images.empty();
  if (options_.method == Method::grid ||
      (options_.method == Method::automatic &&
       (has_images || model.components.size() >= enough_for_a_grid))) {
    if (comm.is_root()) options_.typical_uvw = typical_uvw(selection, has_images);
    broadcast(comm, options_.typical_uvw);
  }
  group_setups();
  in_slabs_ = comm.size() > 1 && cache_memory_ > 0 &&
              std::ranges::any_of(groups_, [&](const SetupGroup& group) {
                const PlanKey key = first_key(group);
                return mpi::needs_slabs(model, observation_for(key), options_for(key));
              });
  const Explanation first = explanation_of(groups_.front());
  seconds_per_cell_ = first.seconds_per_row / static_cast<double>(groups_.front().channels);
  device_ = in_slabs_ ? "cpu" : predictor_for(first_key(groups_.front())).device();
  method_ = in_slabs_ ? Method::grid : predictor_for(first_key(groups_.front())).method();
}

void Plans::group_setups() {
  places_.resize(selection_.setups.size());
  for (std::size_t setup = 0; setup < places_.size(); ++setup) {
    const SetupSelection& selected = selection_.setups[setup];
    if (selected.rows == 0) continue;
    const auto takes_it = [&](const SetupGroup& it) {
      return correlations(it.setups.front()) == correlations(setup) &&
             it.channels + selected.channels <= limits::channels;
    };
    auto group = model_.images.empty() ? groups_.end() : std::ranges::find_if(groups_, takes_it);
    if (group == groups_.end()) group = groups_.emplace(group);
    places_[setup] = {static_cast<std::size_t>(group - groups_.begin()),
                      {group->channels, selected.channels}};
    group->setups.push_back(setup);
    group->channels += selected.channels;
    group->cells += selected.rows * selected.channels;
  }
}

StokesPlanes Plans::stokes_planes(std::size_t setup) const {
  return {parameters_,
          {.correlations = selection_.description.setups[setup].correlations,
           .pol_convention = selection_.convention,
           .antennas = antennas_}};
}

std::vector<Correlation> Plans::correlations(std::size_t setup) const {
  if (cache_memory_ == 0) return selection_.description.setups[setup].correlations;
  const StokesPlanes planes = stokes_planes(setup);
  std::vector<Correlation> stokes(std::max(planes.count, 1));
  for (std::size_t plane = 0; plane < stokes.size(); ++plane) {
    stokes[plane] = correlation_of_code(1 + static_cast<int>(planes.stokes[plane]));
  }
  return stokes;
}

/// A drifting key without an instant stands for the whole model, before any time is known.
std::pair<const SkyModel&, Observation> Plans::problem_of(const PlanKey& key,
                                                          const std::vector<std::size_t>& setups) {
  const Description& file = selection_.description;
  const Field& field = file.fields[key.field];
  const auto across_setups = [&](std::vector<double> SpectralSetup::*list) {
    std::vector<double> all;
    for (const std::size_t setup : setups) {
      std::ranges::copy(selection_.selected(setup, list), std::back_inserter(all));
    }
    return all;
  };
  Observation observation = {field.centre, across_setups(&SpectralSetup::frequencies),
                             file.setups[key.setup].correlations, selection_.convention};
  observation.antennas = antennas_;
  if (selection_.smearing.bandwidth)
    observation.channel_widths = across_setups(&SpectralSetup::widths);
  if (!is_drifting(field)) return {model_, std::move(observation)};

  observation.tracking =
      field.phasing == Phasing::unprojected ? Tracking::unprojected : Tracking::drift_scan;
  observation.phase_centre = Direction{};
  if (!key.instant) return {model_, std::move(observation)};
  if (!apparent_) apparent_.emplace(model_, file, warn_);
  const auto [seen, centre] = apparent_->seen_at(*key.instant, field);
  observation.phase_centre = centre;
  return {seen, std::move(observation)};
}

Observation Plans::observation_for(const PlanKey& key) {
  Observation observation = problem_of(key, group_of(key).setups).second;
  observation.correlations = correlations(key.setup);
  if (cache_memory_ > 0) observation.antennas.clear();
  return observation;
}

Options Plans::options_for(const PlanKey& key, std::size_t rows) const {
  const SetupGroup& group = group_of(key);
  Options options = options_;
  // The first plan chooses the device for all, so it counts the whole job in its own rows.
  options.expected_rows = selection_.cells / group.channels;
  if (!device_.empty()) {
    options.device = device_;
    options.expected_rows =
        key.instant ? rows : group.cells / group.channels / selection_.fields.size();
  }
  if (!key.instant) options.expected_rows = divide_up(options.expected_rows, comm_.size());
  // All may be kept at once, grids and all. But an image's needs all the room that there is.
  options.memory = plans_part(options_.memory);
  if (model_.images.empty()) options.memory /= groups_.size() * selection_.fields.size();
  if (key.instant) options.typical_uvw.clear();
  return options;
}

void Plans::predict_in_slabs(const PlanKey& key, const VisibilityBlock& block) {
  mpi::SlabPredictor(comm_, model_, observation_for(key), options_for(key)).predict(block);
}

const Predictor& Plans::predictor_for(PlanKey key, std::size_t rows) {
  key.setup = group_of(key).setups.front();
  if (const auto found = kept_.find(key.key()); found != kept_.end()) return found->second;

  auto [model, observation] = problem_of(key, group_of(key).setups);
  observation.correlations = correlations(key.setup);
  if (cache_memory_ > 0) observation.antennas.clear();
  const Options options = options_for(key, rows);
  if (!model_.images.empty()) kept_.clear();
  // Made before any is dropped, since a GPU's buffers go with its last plan.
  Predictor made(model, observation, options);
  for (const std::string& warning : made.warnings()) warn_(warning);

  // Each has its own copy of the model. Most files never return to a time, so few of those stay.
  const std::size_t room =
      (key.instant ? std::min(options_.memory, preferred_memory) : options_.memory) / 4;
  if (kept_bytes_ > room) {
    kept_.clear();
    kept_bytes_ = 0;
  }
  constexpr std::size_t overhead = 16 << 10;
  kept_bytes_ += overhead + 256 * model.components.size() + 32 * observation.frequencies.size();
  return kept_.emplace(key.key(), std::move(made)).first->second;
}

PlanKey Plans::first_key(const SetupGroup& group) const {
  return {selection_.setups[group.setups.front()].first_field, group.setups.front()};
}

Explanation Plans::explanation_of(const SetupGroup& group) {
  const PlanKey key = first_key(group);
  if (!in_slabs_) return predictor_for(key).explain();
  const mpi::SlabPredictor slabs(comm_, model_, observation_for(key), options_for(key));
  std::ranges::for_each(slabs.warnings(), warn_);
  return slabs.explain();
}

std::size_t Plans::block_memory() const {
  const std::size_t rest = options_.memory - plans_part(options_.memory) - cache_memory_;
  if (cache_memory_ > 0) return std::min(preferred_memory, rest);
  // The pixels may have to be transformed afresh for each block.
  const bool largest = !model_.images.empty() && method_ == Method::grid;
  return largest ? std::max(preferred_memory, rest) : preferred_memory;
}

cpu::Reference Plans::reference_for(const PlanKey& key) {
  auto [model, observation] = problem_of(key, {key.setup});
  return {model, std::move(observation), selection_.smearing};
}

void Plans::explain(Summary& summary) {
  constexpr std::size_t most_steps = 32;
  for (const SetupGroup& group : groups_) {
    const auto [steps, seconds_per_row] = explanation_of(group);
    summary.seconds_estimated +=
        seconds_per_row * static_cast<double>(group.cells) / static_cast<double>(group.channels);
    const std::vector<int>& windows = selection_.description.setups[group.setups.front()].windows;
    std::string name;
    if (selection_.setups.size() > 1 && !windows.empty()) {
      const std::size_t more = group.setups.size() - 1;
      name = fmt::format("window {}{}, ", windows.front(),
                         more > 0 ? fmt::format(" and {} more", more) : "");
    }
    for (const std::string& step : steps) summary.plan.push_back(name + step);
  }
  reduce(comm_, summary.seconds_estimated, [](double& together, double other) {
    if (together > 0) together = 1 / (1 / together + 1 / other);
  });
  if (summary.plan.size() <= most_steps) return;
  summary.plan[most_steps] = fmt::format("and {} more steps", summary.plan.size() - most_steps);
  summary.plan.resize(most_steps + 1);
}

void Plans::pool() {
  device_ = joined_devices(gather(comm_, std::vector{device_}));
  int seen_by_any = apparent_ ? 1 : 0;
  reduce(comm_, seen_by_any, [](int& any, int other) { any |= other; });
  broadcast(comm_, seen_by_any);
  if (seen_by_any == 0) return;
  if (!apparent_) apparent_.emplace(model_, selection_.description, warn_);
  apparent_->pool(comm_);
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
