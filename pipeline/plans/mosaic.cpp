#include "pipeline/plans/mosaic.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/arithmetic.hpp"
#include "core/methods/blocks.hpp"
#include "core/methods/grid/sky_box.hpp"
#include "core/sky/geometry.hpp"
#include "core/sky/image.hpp"
#include "core/sky/polarisation.hpp"
#include "engine/options.hpp"

namespace skymodel::io {
namespace {

bool is_fixed_on_the_sky(const Component& component) {
  return component.position.origin &&
         (component.shape.kind == ShapeKind::point || component.shape.absolute);
}

/// With the central field near the model, no phase is much larger than about a row's own centre,
/// and so neither is its rounding.
const Field* field_nearest_to(const SkyModel& model, const Selection& selection) {
  Vector3 mean = {};
  const auto count = [&](const Direction& direction) {
    std::ranges::transform(mean, vector_towards(direction), mean.begin(), std::plus());
  };
  constexpr std::size_t sample = 256;
  const std::size_t step = divide_up(model.components.size(), sample);
  for (std::size_t index = 0; index < model.components.size(); index += step) {
    count(direction_of(model.components[index].position));
  }
  for (const Image& image : model.images) count(image.corner.origin.value());
  return std::ranges::max(selection.fields, {}, [&](const Field* field) {
    const Vector3 centre = vector_towards(field->centre.value());
    return SkyBox::along(mean, {centre[0], centre[1], centre[2]});
  });
}

/// The flux of one part that the other could cancel, over the root-sum-square of all the fluxes.
double cancellation_between(const SkyModel& first, const SkyModel& second) {
  double power = 0;
  double cancelled = 0;
  using enum StokesParameter;
  for (const StokesParameter parameter : {i, q, u, v}) {
    const auto sums_of = [&](const SkyModel& part) {
      std::array<double, 2> by_sign = {};
      for (const Component& component : part.components) {
        const double flux = value_of(component.flux, parameter);
        by_sign[flux < 0 ? 1 : 0] += std::abs(flux);
        power += flux * flux;
      }
      return by_sign;
    };
    const auto a = sums_of(first);
    const auto b = sums_of(second);
    cancelled += std::min(a[0], b[1]) + std::min(a[1], b[0]);
  }
  return power > 0 ? cancelled / std::sqrt(power) : 0;
}

}  // namespace

std::shared_ptr<const Mosaic> Mosaic::if_it_pays(const SkyModel& model, const Selection& selection,
                                                 const Options& options) {
  const std::optional<Direction>& first = selection.fields.front()->centre;
  const auto can_be_rotated = [&](const Field* field) {
    return first && field->phasing == Phasing::fixed && field->centre &&
           field->centre->frame == first->frame;
  };
  // Smearing grows with the distance from the row's own centre.
  if (selection.fields.size() == 1 || selection.smearing.any() ||
      !std::ranges::all_of(selection.fields, can_be_rotated) ||
      std::ranges::any_of(model.images, [](const Image& it) { return !it.corner.origin; })) {
    return {};
  }
  const auto rest = std::ranges::count_if(model.components, std::not_fn(is_fixed_on_the_sky));
  // An image's grid has all of the memory, and a named method might refuse one of two parts.
  if (rest > 0 && (!model.images.empty() || options.method != Method::automatic)) return {};

  // On its own, each field would plan every point, and have a grid of its own or go without.
  const auto fields = static_cast<double>(selection.fields.size());
  const auto cells = static_cast<double>(selection.cells);
  const double rows = cells / static_cast<double>(selection.channels) / fields;
  const double saved =
      (fields - 1) * static_cast<double>(count_points(model) - rest) * (1e-6 + 5e-10 * rows);
  if (saved < cells * seconds_per_cell * (rest > 0 ? 4 : 2)) return {};
  return std::make_shared<const Mosaic>(model, selection, options);
}

Mosaic::Mosaic(const SkyModel& model, const Selection& selection, const Options& options)
    : model_(model),
      accuracy_(options.accuracy),
      threads_(thread_count(options)),
      axes_(selection.description.fields.size()) {
  if (!std::ranges::all_of(model.components, is_fixed_on_the_sky)) {
    std::ranges::partition_copy(model.components, std::back_inserter(shared_.components),
                                std::back_inserter(rest_.components), is_fixed_on_the_sky);
    // Their errors may add in step, and stay where their visibilities cancel.
    // docs/internals/layouts.md explains the figure.
    accuracy_ /= std::numbers::sqrt2 * std::max(1.0, cancellation_between(shared_, rest_) / 20);
    accuracy_ = std::max(accuracy_, limits::tightest_accuracy);
  }

  const Field* const fields = selection.description.fields.data();
  central_field_ = field_nearest_to(shared(), selection) - fields;
  const Position centre = {.origin = fields[central_field_].centre};
  for (const Field* field : selection.fields) {
    const auto [east, north] = compass_at(centre, field->centre.value());
    const auto [l, m, n_minus_1] = cosines_of(centre, field->centre);
    axes_[field - fields] = {east, north, {l, m, n_minus_1}};
  }
}

Baseline Mosaic::rotated(std::size_t field, Baseline row) const {
  const auto& [east, north, offset] = axes_[field];
  std::tie(row.u, row.v, row.w) = std::tuple(SkyBox::along(east, row), SkyBox::along(north, row),
                                             row.w + SkyBox::along(offset, row));
  return row;
}

/// A point at l = 1 has the phase of a path that is given as u.
Predictor Mosaic::phasors_at(std::vector<double> frequencies) const {
  return {{{{.position = {1, 0}, .flux = {1}}}},
          {.frequencies = std::move(frequencies)},
          {.device = "cpu",
           .method = Method::direct,
           .accuracy = std::max(accuracy_ / 2, limits::tightest_accuracy),
           .threads = threads_}};
}

void Mosaic::predict(std::span<const std::size_t> fields, const Predictors& predictors,
                     const VisibilityBlock& block) const {
  const auto [count, channels, correlations] = shape_of(block);
  std::vector<Baseline> rows(count);
  for (std::size_t row = 0; row < count; ++row)
    rows[row] = rotated(fields[row], baseline_of(block, row));
  predictors.shared.predict(with_baselines(block, rows));

  // A few rows at a time, so that the buffers stay small beside a prediction cache's call.
  for (std::size_t row = 0; row < count; ++row) rows[row] = baseline_of(block, row);
  const std::size_t step = std::max((std::size_t{1} << 20) / channels, rows_worth_computing);
  for (std::size_t first = 0, end = 0; first < count; first = end) {
    while (end < std::min(first + step, count) && (!has_rest() || fields[end] == fields[first]))
      ++end;
    const auto some = std::span(rows).subspan(first, end - first);
    std::visit(
        [&](auto data) {
          data.data = &data(first, 0, 0);
          data.shape[0] = some.size();
          turn_and_add(fields.subspan(first), predictors, block.first_channel, some, data);
        },
        block.data);
  }
}

template <typename Sample>
void Mosaic::turn_and_add(std::span<const std::size_t> fields, const Predictors& predictors,
                          std::size_t first_channel, std::span<const Baseline> rows,
                          const View<Sample, 3>& data) const {
  const std::size_t channels = data.shape[1];
  const std::size_t correlations = data.shape[2];
  const auto request_for = [&](std::vector<Sample>& values, std::size_t depth,
                               std::span<const Baseline> baselines) {
    values.resize(rows.size() * channels * depth);
    return with_baselines({.data = View<Sample, 3>(values.data(), {rows.size(), channels, depth}),
                           .first_channel = first_channel},
                          baselines);
  };
  std::vector<Baseline> paths(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    paths[row].u = SkyBox::along(axes_[fields[row]].offset, rows[row]);
  }
  std::vector<Sample> phasors;
  predictors.phasors.predict(request_for(phasors, 1, paths));
  std::vector<Sample> rest;
  if (has_rest()) predictors.rest(fields.front(), request_for(rest, correlations, rows));

#pragma omp parallel for num_threads(threads_) if (phasors.size() > 1 << 17)
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t correlation = 0; correlation < correlations; ++correlation) {
      for (std::size_t channel = 0; channel < channels; ++channel) {
        const std::size_t cell = row * channels + channel;
        const Sample turn = phasors[cell];
        Sample& value = data(row, channel, correlation);
        // Written out, since operator* looks for infinities and is several times as slow.
        value = {value.real() * turn.real() - value.imag() * turn.imag(),
                 value.real() * turn.imag() + value.imag() * turn.real()};
        if (!rest.empty()) value += rest[cell * correlations + correlation];
      }
    }
  }
}

}  // namespace skymodel::io
