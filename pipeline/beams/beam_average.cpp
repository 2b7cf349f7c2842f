#include "pipeline/beams/beam_average.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "core/base/fail.hpp"
#include "core/base/parallel.hpp"
#include "core/base/units.hpp"
#include "core/sky/brightness.hpp"
#include "core/sky/geometry.hpp"
#include "core/sky/image.hpp"
#include "core/telescope/jones.hpp"
#include "io/beams/beams.hpp"
#include "io/visibilities/conventions.hpp"
#include "pipeline/plans/map_shares.hpp"

namespace skymodel::io {
namespace {

void scale_flux(Component& component, double factor) {
  const auto scale = [&](Stokes& it) {
    it = {factor * it.i, factor * it.q, factor * it.u, factor * it.v};
  };
  scale(component.flux);
  Spectrum& spectrum = component.spectrum;
  if (spectrum.list) {
    FluxList list = *spectrum.list;
    std::ranges::for_each(list.fluxes, scale);
    spectrum.list = std::make_shared<const FluxList>(std::move(list));
  }
  if (spectrum.law != SpectralLaw::polynomial) return;
  for (double& term : spectrum.terms) term *= factor;
  if (!spectrum.polarised_terms) return;
  Spectrum::PolarisedTerms polarised = *spectrum.polarised_terms;
  for (double& term : polarised | std::views::join) term *= factor;
  spectrum.polarised_terms = std::make_shared<const Spectrum::PolarisedTerms>(std::move(polarised));
}

double power_in(const JonesTerm::Table& table, std::size_t antenna, std::size_t direction) {
  const Jones it = matrix_in(table, antenna, 0, direction);
  return (std::norm(it.xx) + std::norm(it.xy) + std::norm(it.yx) + std::norm(it.yy)) / 2;
}

}  // namespace

BeamAverage BeamAverage::of_beam(const Selection& selection, int threads) {
  const Selection::Middle middle = selection.middle_of_band();
  const auto term_of = [&](const Field& field) {
    JonesTerms terms = selection.terms.beams()->terms_for(
        field, selection.description.setups[middle.setup], {middle.frequency});
    // Those only turn the feeds.
    std::erase_if(terms, [](const auto& it) { return !it->properties().facets.empty(); });
    return product_of(terms);
  };
  return {selection, term_of, middle.frequency,
          selection.has_horizon() ? selection.horizon : std::nullopt, threads};
}

BeamAverage::BeamAverage(const Selection& selection, const TermOf& term_of, double frequency,
                         std::optional<double> horizon, int threads)
    : site_(selection.description.site.position), frequency_(frequency), threads_(threads) {
  if (horizon) horizon_sine_ = std::sin(*horizon);
  survey(selection, term_of);
}

void BeamAverage::survey(const Selection& selection, const TermOf& term_of) {
  // In ten minutes the sky turns by 2.5 degrees.
  constexpr double steps_in_a_day = 144;
  struct Step {
    double rows = 0;
    double sum_of_times = 0;
    std::vector<bool> has_antenna;
  };
  const Verticals verticals(selection);
  if (!verticals.known()) horizon_sine_.reset();
  const std::vector<Field>& fields = selection.description.fields;
  std::vector<std::shared_ptr<const JonesTerm>> terms(fields.size());
  bool by_time = horizon_sine_ || selection.drifts();
  for (const Field* field : selection.fields) {
    const auto& term = terms[field - fields.data()] = term_of(*field);
    by_time |= !term->properties().constant_in_time;
  }

  std::map<std::pair<std::size_t, double>, Step> steps;
  double rows = 0;
  selection.visit_rows_without_uvw([&](const RowLabel& row, std::size_t) {
    if (by_time && !is_plausible_time(row.time)) return;
    const double time = by_time ? row.time * steps_in_a_day : 0;
    Step& step = steps[{row.field, std::floor(time)}];
    step.rows += 1;
    step.sum_of_times += time - std::floor(time);
    step.has_antenna.resize(verticals.size());
    for (const std::int32_t antenna : {row.antenna1, row.antenna2})
      step.has_antenna[verticals.index_of(antenna)] = true;
    rows += 1;
  });
  if (rows == 0) {
    fail(ErrorKind::input, "{}: a beam needs times from 1900 to 2100, and no selected row has one",
         selection.description.path.string());
  }

  for (const auto& [key, step] : steps) {
    Snapshot snapshot = {&fields[key.first],
                         terms[key.first],
                         (key.second + step.sum_of_times / step.rows) / steps_in_a_day,
                         step.rows / rows,
                         {},
                         {}};
    const std::vector<Vector3> zeniths = horizon_sine_
                                             ? verticals.zeniths_at(snapshot.time, *snapshot.field)
                                             : std::vector<Vector3>();
    for (std::size_t antenna = 0; antenna < verticals.size(); ++antenna) {
      if (!step.has_antenna[antenna]) continue;
      snapshot.antennas.push_back(static_cast<std::int32_t>(antenna));
      if (horizon_sine_) snapshot.zeniths.push_back(zeniths[antenna]);
    }
    snapshots_.push_back(std::move(snapshot));
  }
}

bool BeamAverage::sees(const Snapshot& snapshot, std::size_t antenna,
                       const Vector3& direction) const {
  return !horizon_sine_ ||
         !(sine_of_elevation(direction, snapshot.zeniths[antenna]) < *horizon_sine_);
}

void BeamAverage::add_powers(std::span<const Component> components,
                             std::span<double> powers) const {
  JonesBuffer buffer;
  std::vector<Direction> places;
  std::vector<Vector3> directions;
  for (std::size_t step = 0; step < snapshots_.size(); ++step) {
    const Snapshot& snapshot = snapshots_[step];
    if (step == 0 || snapshot.field != snapshots_[step - 1].field) {
      places.clear();
      directions.clear();
      for (const Component& it : components) {
        const auto& [l, m, origin] = it.position;
        places.push_back(direction_of({l, m, origin ? origin : snapshot.field->centre}));
        directions.push_back(skymodel::vector_towards(places.back()));
      }
    }
    JonesTerm::Request request = {snapshot.time, snapshot.antennas, directions, {frequency_}, 1e-6};
    if (is_drifting(*snapshot.field)) {
      const LocalSky sky(site_, modified_julian_epoch, snapshot.time);
      std::ranges::transform(places, request.directions.begin(), [&](const Direction& it) {
        return skymodel::vector_towards(sky.observed(it));
      });
    }
    const bool alike = snapshot.term->properties().same_for_all_antennas;
    if (alike) request.antennas.resize(1);
    const JonesTerm::Table table = buffer.evaluate(*snapshot.term, request);

    const std::size_t antennas = alike && !horizon_sine_ ? 1 : snapshot.antennas.size();
    const double share = snapshot.share / static_cast<double>(antennas);
    for (std::size_t index = 0; index < powers.size(); ++index) {
      double sum = 0;
      for (std::size_t antenna = 0; antenna < antennas; ++antenna) {
        if (sees(snapshot, antenna, directions[index]))
          sum += alike ? 1 : power_in(table, antenna, index);
      }
      powers[index] += share * sum * (alike ? power_in(table, 0, index) : 1);
    }
  }
}

std::vector<double> BeamAverage::powers_at(std::span<const Component> components) const {
  std::vector<double> powers(components.size());
  for_each_chunk(components.size(), 1024, threads_, [&](std::size_t, IndexRange some) {
    add_powers(components.subspan(some.first, some.count),
               std::span(powers).subspan(some.first, some.count));
  });
  return powers;
}

void BeamAverage::attenuate(std::span<Component> components) const {
  const std::vector<double> powers = powers_at(components);
  for (std::size_t index = 0; index < powers.size(); ++index)
    scale_flux(components[index], powers[index]);
}

FluxesOf apparent_fluxes_in(const Selection& selection, int threads) {
  std::optional<BeamAverage> beam;
  if (selection.terms.has_beam()) beam = BeamAverage::of_beam(selection, threads);
  return [beam, frequency = selection.middle_of_band().frequency](std::span<const Component> some) {
    std::vector<double> fluxes = beam ? beam->powers_at(some) : std::vector(some.size(), 1.0);
    for (std::size_t index = 0; index < some.size(); ++index)
      fluxes[index] *= flux_at_frequency(some[index], frequency).i;
    return fluxes;
  };
}

void visit_in_batches(const SkyModel& sky, const std::function<void(std::span<Component>)>& take) {
  constexpr std::size_t size = 1 << 15;
  std::vector<Component> batch;
  const auto add = [&](const Component& component) {
    batch.push_back(component);
    if (batch.size() < size) return;
    take(batch);
    batch.clear();
  };
  std::ranges::for_each(sky.components, add);
  for (const Image& image : sky.images)
    visit_points(image, 0, image.height,
                 [&](std::size_t, std::size_t, Component&& it) { add(it); });
  take(batch);
}

double flux_beyond_beam(std::span<const ModelFile> models, const Selection& selection, int threads,
                        const Warn& warn) {
  const Beams& beams = *selection.terms.beams();
  if (!beams.coverage_for(*selection.fields.front())) return 0;
  const BeamAverage coverage(
      selection, [&](const Field& field) { return beams.coverage_for(field); },
      selection.highest_frequency, {}, threads);
  double flux = 0;
  for (const ModelFile& model : models) {
    const auto add = [&](std::span<Component> batch) {
      const std::vector<double> covered = coverage.powers_at(batch);
      for (std::size_t index = 0; index < batch.size(); ++index) {
        if (covered[index] == 0) flux += batch[index].flux.i / model.steps;
      }
    };
    visit_in_batches(model.sky, add);
    if (model.map)
      MapShares({model.map}, preferred_memory).visit([&](const SkyModel& share) {
        visit_in_batches(share, add);
      });
  }
  if (flux != 0 && beams.repeat_an_edge()) {
    warn(warning("beam-edge",
                 "{:.6g} Jy lies beyond the edge of the beam's cubes, and is given the value at "
                 "that edge; use wider cubes, or select only what lies within them",
                 flux));
  }
  return flux;
}

}  // namespace skymodel::io
