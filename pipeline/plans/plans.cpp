#include "pipeline/plans/plans.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include <fmt/format.h>

#include "core/base/memory_budget.hpp"
#include "engine/options.hpp"
#include "pipeline/checks/warning_log.hpp"
#include "pipeline/selection/row_choice.hpp"

namespace skymodel::io {
namespace {

/// Each plan has its own copy of the model. Most files never return to a time, so few plans for
/// instants are worth keeping.
std::size_t cache_capacity(const Selection& selection, std::size_t memory) {
  return JobMemory{selection.drifts() ? std::min(memory, preferred_memory) : memory}.plan_cache();
}

/// A few, at a step that cannot fall in with the order of the rows.
std::vector<RowLabel> some_rows(const Selection& selection) {
  std::array<std::size_t, 4> wanted = {};
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    const double place = std::fmod(0.1 + static_cast<double>(index) * std::numbers::phi, 1.0);
    wanted[index] = static_cast<std::size_t>(place * static_cast<double>(selection.rows));
  }
  std::vector<RowLabel> rows;
  std::size_t seen = 0;
  selection.visit_rows([&](const RowLabel& row, std::size_t number) {
    if (std::ranges::count(wanted, seen++) > 0 && !fault_of(row, number, selection))
      rows.push_back(row);
  });
  return rows;
}

}  // namespace

JobPredictor plain_predictor(const Problem& problem) {
  const auto it =
      std::make_shared<const Predictor>(problem.model, problem.observation, problem.options);
  return {std::bind_front(&Predictor::predict, it), it->device(), it->method(), it->explain(),
          warnings_from(it->warning_codes(), it->warnings())};
}

PlanKey plan_key_of(const RowLabel& row, std::size_t setup, const Selection& selection) {
  if (!is_drifting(selection.description.fields[row.field])) return {row.field, setup};
  return {row.field, setup, Instant{row.time, row.sidereal_time, row.centre_ra, row.centre_dec}};
}

Plans::Plans(const SkyModel& model, const Selection& selection, Options options, Warn warn,
             Strategy strategy)
    : model_(model),
      selection_(selection),
      options_(std::move(options)),
      warn_(std::move(warn)),
      strategy_(std::move(strategy)),
      parameters_(parameters_of(model)),
      antennas_(selection.terms.antennas_for(has_polarisation(model))),
      cache_(cache_capacity(selection, options_.memory)) {
  group_setups();
  if (strategy_.cuts_at_horizon) horizon_.emplace(model, selection);
}

void Plans::group_setups() {
  places_.resize(selection_.setups.size());
  std::vector<std::size_t> order(places_.size());
  std::iota(order.begin(), order.end(), 0);
  // So that windows which adjoin make one run of channels.
  const auto frequencies_of = [&](std::size_t setup) -> const std::vector<double>& {
    return selection_.description.setups[setup].frequencies;
  };
  if (strategy_.joins_setups) std::ranges::stable_sort(order, {}, frequencies_of);
  for (const std::size_t setup : order) {
    const SetupSelection& selected = selection_.setups[setup];
    if (selected.rows == 0) continue;
    const auto takes_it = [&](const SetupGroup& it) {
      const std::vector<SpectralSetup>& all = selection_.description.setups;
      const std::size_t first = it.setups.front();
      return correlations(first) == correlations(setup) &&
             (!selection_.terms.traits().any ||
              all[first].correlations == all[setup].correlations) &&
             it.channels + selected.channels <= limits::channels;
    };
    auto group = strategy_.joins_setups ? std::ranges::find_if(groups_, takes_it) : groups_.end();
    if (group == groups_.end()) group = groups_.emplace(group);
    places_[setup] = {static_cast<std::size_t>(group - groups_.begin()),
                      {group->channels, selected.channels}};
    group->setups.push_back(setup);
    group->channels += selected.channels;
    group->cells += selected.rows * selected.channels;
  }
}

/// A cache applies the feeds itself, which only scalars allow.
bool Plans::gives_stokes_planes() const {
  return strategy_.has_cache() && !selection_.terms.traits().matrices;
}

StokesPlanes Plans::stokes_planes(std::size_t setup) const {
  if (!gives_stokes_planes()) {
    using enum Correlation;
    Observation unmixed = {.correlations = {i, q, u, v}};
    unmixed.correlations.resize(selection_.description.setups[setup].correlations.size());
    return {std::array{true, true, true, true}, unmixed};
  }
  return {parameters_,
          {.correlations = selection_.description.setups[setup].correlations,
           .pol_convention = selection_.convention,
           .antennas = antennas_}};
}

std::vector<Correlation> Plans::correlations(std::size_t setup) const {
  if (!gives_stokes_planes()) return selection_.description.setups[setup].correlations;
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
  Observation observation = {field.centre, selection_.across(setups, &SpectralSetup::frequencies),
                             file.setups[key.setup].correlations, selection_.convention};
  observation.antennas = antennas_;
  observation.jones = selection_.terms.terms_for(field, setups);
  if (selection_.smearing.bandwidth)
    observation.channel_widths = selection_.across(setups, &SpectralSetup::widths);
  if (!is_drifting(field)) return {model_, std::move(observation)};

  observation.tracking =
      field.phasing == Phasing::unprojected ? Tracking::unprojected : Tracking::drift_scan;
  observation.phase_centre = Direction{};
  if (!key.instant) return {model_, std::move(observation)};
  if (!apparent_)
    apparent_.emplace(model_, file, warn_, !selection_.horizon, !observation.jones.empty());
  const auto [seen, centre] = apparent_->seen_at(*key.instant, field);
  observation.phase_centre = centre;
  return {seen, std::move(observation)};
}

/// `rows` are those of the call, which are all that an instant can expect.
Options Plans::options_for(const PlanKey& key, std::size_t rows) const {
  const SetupGroup& group = group_of(key);
  const Mosaic* const mosaic = strategy_.mosaic.get();
  const std::size_t fields = key.shared ? 1 : selection_.fields.size();
  Options options = options_;
  if (const double seconds = strategy_.survey.counts.mean_interval; seconds > 0)
    options.typical_interval = std::min(seconds, limits::interval_seconds);
  if (options.device == "auto" && !first_.device.empty()) options.device = first_.device;
  if (key.instant || (is_map_share_ && rows > 0)) {
    options.expected_rows = rows;
  } else {
    // The first plan chooses the device for all, so it counts the whole job in its own rows.
    const std::size_t all =
        (first_.device.empty() ? selection_.cells : group.cells / fields) / group.channels;
    options.expected_rows = static_cast<std::size_t>(
        std::ceil(strategy_.share_of_rows * strategy_.sums_per_cell * static_cast<double>(all)));
    // No grid outlasts an instant, so the plan that stands for them all should have none.
    if (!is_drifting(selection_.description.fields[key.field]) || options.method == Method::grid)
      options.typical_uvw =
          key.shared ? strategy_.survey.rotated_uvw : strategy_.survey.typical_uvw;
  }
  if (mosaic != nullptr) options.accuracy = mosaic->accuracy();
  const std::size_t parts = mosaic != nullptr && mosaic->has_rest() ? 2 : 1;
  options.memory = JobMemory{strategy_.maps || is_map_share_ ? JobMemory{options_.memory}.for_maps()
                                                             : options_.memory}
                       .for_each_plan(strategy_.large_grid ? 1 : groups_.size() * fields * parts);
  return options;
}

Problem Plans::problem_for(const PlanKey& key, std::size_t rows) {
  auto [whole, observation] = sky_for(key, group_of(key).setups);
  observation.correlations = correlations(key.setup);
  if (gives_stokes_planes()) {
    if (!selection_.terms.traits().by_antenna) observation.antennas.clear();
    for (Antenna& antenna : observation.antennas) antenna.feed_angles = {};
  }
  const auto& mosaic = strategy_.mosaic;
  const SkyModel& model = !mosaic ? whole : key.shared ? mosaic->shared() : mosaic->rest();
  return {model, std::move(observation), options_for(key, rows)};
}

PlanKey Plans::first_key(const SetupGroup& group) const {
  const std::size_t setup = group.setups.front();
  if (!strategy_.mosaic) return {selection_.setups[setup].first_field, setup};
  return {.field = strategy_.mosaic->central_field(), .setup = setup, .shared = true};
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
  if (!strategy_.mosaic) return;
  for (const SetupGroup& group : groups_) {
    phasors_.push_back(
        strategy_.mosaic->phasors_at(selection_.across(group.setups, &SpectralSetup::frequencies)));
  }
}

void Plans::predict(const PlanKey& key, const VisibilityBlock& block) {
  plan_for(key, shape_of(block)[0])->predict(block);
}

void Plans::predict_mosaic(std::size_t setup, std::span<const std::size_t> fields,
                           const VisibilityBlock& block) {
  const std::size_t group = places_[setup].group;
  const auto shared = plan_for(first_key(groups_[group]));
  const auto rest = [&](std::size_t field, const VisibilityBlock& rows) {
    predict({field, setup}, rows);
  };
  strategy_.mosaic->predict(fields, {*shared, phasors_[group], rest}, block);
}

std::shared_ptr<const JobPredictor> Plans::plan_for(PlanKey key, std::size_t rows) {
  key.setup = group_of(key).setups.front();
  auto& cache = key.shared ? shared_ : cache_;
  if (strategy_.large_grid && !cache.holds(key.key())) cache.clear();
  return cache.get(key.key(), [&]() -> decltype(cache_)::Entry {
    const Problem problem = problem_for(key, rows);
    const auto plan = std::make_shared<JobPredictor>(
        horizon_ ? horizon_->plan(problem, selection_.description.fields[key.field], make_)
                 : make_(problem));
    std::ranges::for_each(plan->warnings, warn_);
    if (strategy_.maps) {
      plan->predict = [this, key, of_model = plan->predict](const VisibilityBlock& block) {
        of_model(block);
        add_maps(key, block);
      };
    }
    // With a horizon it has the model, and plans for parts of it.
    return {plan, (horizon_ ? 3 : 1) * plan_bytes(problem)};
  });
}

void Plans::visit_map_shares(const std::function<void(Plans&)>& take) {
  if (!strategy_.maps) return;
  Strategy strategy = strategy_;
  strategy.maps.reset();
  Options options = options_;
  double terms_before = 0;
  double terms = 0;
  if (options.progress) {
    options.progress = [&](double done, double total) {
      options_.progress(terms_before + done, terms_before + (terms = total));
    };
  }
  map_horizons_.resize(strategy_.maps->size());
  auto record = map_horizons_.begin();
  strategy_.maps->visit([&](const SkyModel& sky) {
    Plans share(
        sky, selection_, options, [](const Warning&) {}, strategy);
    // It must give the same planes and channels, whatever its own pixels need.
    std::tie(share.parameters_, share.antennas_, share.groups_, share.places_, share.first_) =
        std::tie(parameters_, antennas_, groups_, places_, first_);
    share.make_ = plain_predictor;
    share.is_map_share_ = true;
    take(share);
    (record++)->add(share.horizon());
    terms_before += std::exchange(terms, 0);
  });
}

void Plans::add_maps(const PlanKey& key, const VisibilityBlock& block) {
  const auto shape = shape_of(block);
  std::vector<std::complex<double>> part(shape[0] * shape[1] * shape[2]);
  // In double, so that the result is rounded once however many shares there are.
  std::vector<std::complex<double>> sums(part.size());
  VisibilityBlock of_share = block;
  of_share.data = View<std::complex<double>, 3>(part.data(), shape);
  visit_map_shares([&](Plans& share) {
    share.predict(key, of_share);
    std::ranges::transform(sums, part, sums.begin(), std::plus());
  });
  const std::complex<double>* sum = sums.data();
  const auto add = [&]<typename Sample>(const View<Sample, 3>& data) {
    for (std::size_t row = 0; row < shape[0]; ++row) {
      for (std::size_t channel = 0; channel < shape[1]; ++channel) {
        for (std::size_t plane = 0; plane < shape[2]; ++plane)
          data(row, channel, plane) += static_cast<Sample>(*sum++);
      }
    }
  };
  std::visit(add, block.data);
}

cpu::Reference Plans::reference_for(const PlanKey& key,
                                    const std::optional<ComponentIndices>& components) {
  auto [model, observation] = sky_for(key, {key.setup});
  if (!components) return {model, std::move(observation), selection_.smearing};
  return {{components_at(*components, model), model.images},
          std::move(observation),
          selection_.smearing};
}

std::optional<ComponentIndices> Plans::seen_by(const PlanKey& key, const Baseline& baseline,
                                               double time) {
  if (!horizon_) return {};
  return horizon_->seen_by(baseline.antenna1, baseline.antenna2, time,
                           selection_.description.fields[key.field]);
}

HorizonRecord Plans::horizon() const {
  HorizonRecord all = horizon_    ? horizon_->record()
                      : apparent_ ? apparent_->horizon()
                                  : HorizonRecord{};
  for (const HorizonRecord& share : map_horizons_) {
    all.has_set.insert(all.has_set.end(), share.has_set.begin(), share.has_set.end());
    all.ever_seen |= share.ever_seen;
  }
  return all;
}

/// About how many rows the group's plans will get, in the whole job.
double Plans::sums_of(const SetupGroup& group) const {
  return strategy_.sums_per_cell * static_cast<double>(group.cells) /
         static_cast<double>(group.channels);
}

/// By a plan for what is above the horizon at the row's time.
double Plans::seconds_per_row_like(const RowLabel& row, const SetupGroup& group) {
  Problem problem = problem_for(plan_key_of(row, group.setups.front(), selection_));
  // As the engine would size a grid for each call.
  problem.options.typical_uvw = strategy_.survey.typical_uvw;
  problem.options.expected_rows = static_cast<std::size_t>(sums_of(group) / strategy_.plans);
  if (!horizon_) return make_(problem).explanation.seconds_per_row;
  const ComponentIndices seen = horizon_->seen_by(row.antenna1, row.antenna2, row.time,
                                                  selection_.description.fields[row.field]);
  const SkyModel model = {components_at(seen, problem.model), problem.model.images};
  return make_({model, problem.observation, problem.options}).explanation.seconds_per_row;
}

Explanation Plans::explain(const SetupGroup& group, std::span<const RowLabel> timed_rows) {
  PlanKey key = first_key(group);
  Explanation all = plan_for(key)->explanation;
  if (const auto& mosaic = strategy_.mosaic) {
    all.seconds_per_row +=
        Mosaic::seconds_per_cell * static_cast<double>(group.channels) / thread_count(options_);
    if (!mosaic->has_rest()) return all;
    key.shared = false;
    const Explanation rest = plan_for(key)->explanation;
    all.seconds_per_row += rest.seconds_per_row;
    for (const std::string& step : rest.steps) all.steps.push_back("each field, " + step);
  }
  if (timed_rows.empty()) return all;
  all.seconds_per_row = 0;
  for (const RowLabel& row : timed_rows) {
    all.seconds_per_row +=
        seconds_per_row_like(row, group) / static_cast<double>(timed_rows.size());
  }
  return all;
}

double Plans::explain(std::vector<std::string>& steps) {
  const bool timed = horizon_ || selection_.drifts();
  const std::vector<RowLabel> timed_rows = timed ? some_rows(selection_) : std::vector<RowLabel>();
  const auto& mosaic = strategy_.mosaic;
  const double planning =
      strategy_.plans * planning_seconds(mosaic ? mosaic->rest() : model_, selection_, timed) +
      (mosaic ? planning_seconds(mosaic->shared(), selection_, false) : 0);
  double seconds = strategy_.cache_seconds(selection_) / thread_count(options_);
  for (const SetupGroup& group : groups_) {
    const Explanation own = explain(group, timed_rows);
    seconds += planning + own.seconds_per_row * sums_of(group);
    const std::vector<int>& windows = selection_.description.setups[group.setups.front()].windows;
    std::string name;
    if (selection_.setups.size() > 1 && !windows.empty()) {
      const std::size_t more = group.setups.size() - 1;
      name = fmt::format("window {}{}, ", windows.front(),
                         more > 0 ? fmt::format(" and {} more", more) : "");
    }
    for (const std::string& step : own.steps) steps.push_back(name + step);
  }
  visit_map_shares([&](Plans& share) {
    std::vector<std::string> alike;
    seconds += share.explain(alike) - strategy_.cache_seconds(selection_) / thread_count(options_);
  });
  constexpr std::size_t most_steps = 32;
  if (steps.size() > most_steps) {
    steps[most_steps] = fmt::format("and {} more steps", steps.size() - most_steps);
    steps.resize(most_steps + 1);
  }
  std::ranges::move(strategy_.steps(selection_), std::back_inserter(steps));
  return seconds;
}

}  // namespace skymodel::io
