#include "pipeline/peel/direction_models.hpp"

#include <set>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/image.hpp"
#include "engine/facets/split.hpp"
#include "pipeline/model_scale.hpp"
#include "pipeline/peel/memory.hpp"
#include "pipeline/selection/typical_uvw.hpp"

namespace skymodel::io {
namespace {

constexpr std::size_t most_directions = 200;

/// Stokes I and a hand need not have the same model.
bool mixes_stokes_and_hands(const Selection& selection) {
  return selection.has_correlation([](Correlation it) { return it <= Correlation::v; }) &&
         selection.has_correlation([](Correlation it) { return it > Correlation::v; });
}

}  // namespace

DirectionModels::DirectionModels(PreparedModel model, const Selection& selection,
                                 const FileOptions& options, const Warn& warn)
    : selection_(selection),
      cuts_at_horizon_(model.cuts_at_horizon),
      unpolarised_(!has_polarisation(model.sky) && !selection.terms.traits().matrices &&
                   selection.description.feeds != FeedLayout::unlike &&
                   !mixes_stokes_and_hands(selection)),
      has_patches_(std::ranges::any_of(model.sky.components,
                                       [](const Component& it) { return !it.patch.empty(); })),
      directions_(find_directions(model.sky, options.directions, selection.sole_centre())) {
  require_components(model.sky, options.directions);
  std::erase_if(directions_, [](const GainDirection& it) { return it.components == 0; });
  if (directions_.size() > most_directions) {
    fail(ErrorKind::unsupported,
         "there are {} directions, and the limit is {}; name those to peel with --direction",
         directions_.size(), most_directions);
  }
  if (directions_.empty()) fail(cause::empty_model, "an empty model has no gains to solve for");
  const auto points = static_cast<double>(count_points(model.sky));
  split(std::exchange(model.sky, {}));

  std::vector<Triple> uvw;
  for (std::size_t index = 0; index < directions_.size(); ++index) {
    const std::size_t components = directions_[index].components;
    Strategy strategy = {.cuts_at_horizon = cuts_at_horizon_,
                         .drifts = selection.drifts(),
                         .large_grid = !skies_[index].images.empty()};
    if (components >= Strategy::enough_for_a_grid || strategy.large_grid) {
      if (uvw.empty()) uvw = typical_uvw(selection, true);
      strategy.survey.typical_uvw = uvw;
    }
    Options own = options.compute;
    own.progress = {};
    if (index > 0 && own.device == "auto") own.device = plans_.front().first().device;
    own.memory = PeelMemory{options.memory}.for_direction(static_cast<double>(components) / points,
                                                          directions_.size());
    Plans& plans = plans_.emplace_back(skies_[index], selection, own, warn, std::move(strategy));
    plans.start(std::bind_front(&DirectionModels::make_plan, this));
    wants_many_rows_ |= plans.first().method == Method::grid;
  }
  wants_many_rows_ |=
      on_gpu() || cuts_at_horizon_ || selection.drifts() || selection.terms.traits().any;
}

void DirectionModels::require_components(const SkyModel& sky,
                                         const std::vector<std::string>& wanted) const {
  std::set<std::string_view> patches;
  for (const Component& it : sky.components) patches.insert(it.patch);
  for (std::size_t index = 0; index < wanted.size(); ++index) {
    for (const std::string& patch : directions_[index].facet.patches) {
      if (patches.contains(patch)) continue;
      fail(cause::empty_model, "--direction {}: no component is in {}", quote(wanted[index]),
           directions_[index].components == 0 ? "it" : "the patch " + quote(patch));
    }
  }
}

void DirectionModels::split(const SkyModel& sky) {
  std::vector<Facet> facets;
  facets.reserve(directions_.size());
  for (const GainDirection& it : directions_) facets.push_back(it.facet);
  // Only the rest goes by its place, and it has no rival.
  const Direction anywhere = selection_.fields.front()->centre.value_or(facets.back().direction);
  if (facets.back().patches.empty()) facets.back().direction = anywhere;
  std::ranges::move(split_model(sky, anywhere, facets), std::back_inserter(skies_));
}

JobPredictor DirectionModels::make_plan(Problem problem) const {
  std::vector<Correlation>& correlations = problem.observation.correlations;
  if (unpolarised_) {
    const auto hand = std::ranges::find_if(correlations, carries_intensity);
    correlations = {hand != correlations.end() ? *hand : correlations.front()};
  }
  return plain_predictor(problem);
}

double DirectionModels::seconds_per_row() const {
  double seconds = 0;
  for (const Plans& plans : plans_) seconds += plans.first().explanation.seconds_per_row;
  return seconds;
}

std::size_t DirectionModels::planes(std::size_t setup) const {
  return unpolarised_ ? 1 : selection_.description.setups[setup].correlations.size();
}

template <typename Sample>
const Sample* DirectionModels::predict(const Block& block, const RowGroup& group,
                                       IndexRange channels) {
  const std::array shape = {group.rows.size(), channels.count, planes(block.extent.setup)};
  const std::size_t each = shape[0] * shape[1] * shape[2];
  auto* const room = room_for<Sample>(each * plans_.size(), predicted_);
  VisibilityBlock request =
      request_.gather(selection_, block, BlockChannels(block.extent, selection_), group, room);
  request.first_channel = channels.first;
  for (std::size_t index = 0; index < plans_.size(); ++index) {
    request.data = View<Sample, 3>(room + index * each, shape);
    plans_[index].predict(group.key, request);
  }
  scale_model(std::span(room, each * plans_.size()), selection_.model_scale);
  return room;
}

template const std::complex<float>* DirectionModels::predict(const Block&, const RowGroup&,
                                                             IndexRange);
template const std::complex<double>* DirectionModels::predict(const Block&, const RowGroup&,
                                                              IndexRange);

}  // namespace skymodel::io
