#include "pipeline/plans/plans.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/memory_budget.hpp"
#include "pipeline/checks/warning_log.hpp"

namespace skymodel::io {
namespace {

/// None, unless their feeds change what the correlations see of the model.
std::vector<Antenna> antennas_for(const SkyModel& model, const Description& file) {
  if (file.feeds == FeedLayout::plain) return {};
  if (file.feeds == FeedLayout::turned && !has_polarisation(model)) return {};
  return antennas_of_rows(file);
}

/// Each plan has its own copy of the model. Most files never return to a time, so few plans for
/// instants are worth keeping.
std::size_t cache_capacity(const Selection& selection, std::size_t memory) {
  return JobMemory{selection.drifts() ? std::min(memory, preferred_memory) : memory}.plan_cache();
}

JobPredictor plain_predictor(const Problem& problem) {
  const auto it =
      std::make_shared<const Predictor>(problem.model, problem.observation, problem.options);
  return {std::bind_front(&Predictor::predict, it), it->device(), it->method(), it->explain(),
          warnings_from(it->warning_codes(), it->warnings())};
}

}  // namespace

std::vector<Antenna> antennas_of_rows(const Description& file) {
  std::vector<Antenna> antennas = file.antennas;
  if (file.shared_feed_angles) antennas.push_back({.feed_angles = *file.shared_feed_angles});
  return antennas;
}

Plans::Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn,
             const Strategy& strategy)
    : model_(model),
      selection_(selection),
      options_(std::move(options)),
      warn_(std::move(warn)),
      strategy_(strategy),
      parameters_(parameters_of(model)),
      antennas_(antennas_for(model, selection.description)),
      cache_(cache_capacity(selection, options_.memory)) {
  group_setups();
  if (strategy.cuts_at_horizon) horizon_.emplace(model, selection);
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
    auto group = strategy_.large_grid ? std::ranges::find_if(groups_, takes_it) : groups_.end();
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
  if (!strategy_.predicts_ahead) return selection_.description.setups[setup].correlations;
  const StokesPlanes planes = stokes_planes(setup);
  std::vector<Correlation> stokes(std::max(planes.count, 1));
  for (std::size_t plane = 0; plane < stokes.size(); ++plane) {
    stokes[plane] = correlation_of_code(1 + static_cast<int>(planes.stokes[plane]));
  }
  return stokes;
}

/// A drifting key without an instant stands for the whole model, before any time is known.
std::pair<const SkyModel&, Observation> Plans::sky_for(const PlanKey& key,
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
  if (!apparent_) apparent_.emplace(model_, file, warn_, !selection_.horizon);
  const auto [seen, centre] = apparent_->seen_at(*key.instant, field);
  observation.phase_centre = centre;
  return {seen, std::move(observation)};
}

Options Plans::options_for(const PlanKey& key, std::size_t rows) const {
  const SetupGroup& group = group_of(key);
  Options options = options_;
  // The first plan chooses the device for all, so it counts the whole job in its own rows.
  options.expected_rows = selection_.cells / group.channels;
  if (!first_.device.empty()) {
    options.device = first_.device;
    options.expected_rows =
        key.instant ? rows : group.cells / group.channels / selection_.fields.size();
  }
  if (key.instant) {
    options.typical_uvw.clear();
  } else {
    options.expected_rows = static_cast<std::size_t>(
        std::ceil(strategy_.share_of_rows * static_cast<double>(options.expected_rows)));
  }
  options.memory = JobMemory{options_.memory}.for_each_plan(
      strategy_.large_grid ? 1 : groups_.size() * selection_.fields.size());
  return options;
}

Problem Plans::problem_for(const PlanKey& key, std::size_t rows) {
  auto [model, observation] = sky_for(key, group_of(key).setups);
  observation.correlations = correlations(key.setup);
  if (strategy_.predicts_ahead) observation.antennas.clear();
  return {model, std::move(observation), options_for(key, rows)};
}

PlanKey Plans::first_key(const SetupGroup& group) const {
  return {selection_.setups[group.setups.front()].first_field, group.setups.front()};
}

std::vector<Problem> Plans::problems() {
  std::vector<Problem> all;
  all.reserve(groups_.size());
  for (const SetupGroup& group : groups_) all.push_back(problem_for(first_key(group)));
  return all;
}

void Plans::start(MakeJobPredictor make) {
  make_ = make ? std::move(make) : plain_predictor;
  first_ = *plan_for(first_key(groups_.front()));
  first_.predict = {};  // The cache decides how long its grid lives.
}

std::shared_ptr<const JobPredictor> Plans::plan_for(PlanKey key, std::size_t rows) {
  key.setup = group_of(key).setups.front();
  if (strategy_.large_grid && !cache_.holds(key.key())) cache_.clear();
  return cache_.get(key.key(), [&]() -> decltype(cache_)::Entry {
    const Problem problem = problem_for(key, rows);
    const auto plan = std::make_shared<const JobPredictor>(
        horizon_ ? horizon_->plan(problem, selection_.description.fields[key.field], make_)
                 : make_(problem));
    std::ranges::for_each(plan->warnings, warn_);
    // With a horizon it has the model, and plans for parts of it.
    return {plan, (horizon_ ? 3 : 1) * plan_bytes(problem)};
  });
}

cpu::Reference Plans::reference_for(const PlanKey& key,
                                    const std::optional<ComponentIndices>& components) {
  auto [model, observation] = sky_for(key, {key.setup});
  if (!components) return {model, std::move(observation), selection_.smearing};
  return {{components_at(*components, model), model.images},
          std::move(observation),
          selection_.smearing};
}

std::optional<ComponentIndices> Plans::seen_by(const PlanKey& key, const VisibilityBlock& block,
                                               std::size_t row) {
  if (!horizon_) return {};
  const Baseline baseline = baseline_of(block, row);
  return horizon_->seen_by(baseline.antenna1, baseline.antenna2, block.times.value()(row),
                           selection_.description.fields[key.field]);
}

HorizonRecord Plans::horizon() const {
  if (horizon_) return horizon_->record();
  return apparent_ ? apparent_->horizon() : HorizonRecord{};
}

double Plans::explain(std::vector<std::string>& steps) {
  double seconds = 0;
  for (const SetupGroup& group : groups_) {
    const Explanation own = plan_for(first_key(group))->explanation;
    seconds += own.seconds_per_row * static_cast<double>(group.cells) /
               static_cast<double>(group.channels);
    const std::vector<int>& windows = selection_.description.setups[group.setups.front()].windows;
    std::string name;
    if (selection_.setups.size() > 1 && !windows.empty()) {
      const std::size_t more = group.setups.size() - 1;
      name = fmt::format("window {}{}, ", windows.front(),
                         more > 0 ? fmt::format(" and {} more", more) : "");
    }
    for (const std::string& step : own.steps) steps.push_back(name + step);
  }
  constexpr std::size_t most_steps = 32;
  if (steps.size() > most_steps) {
    steps[most_steps] = fmt::format("and {} more steps", steps.size() - most_steps);
    steps.resize(most_steps + 1);
  }
  return seconds;
}

}  // namespace skymodel::io
