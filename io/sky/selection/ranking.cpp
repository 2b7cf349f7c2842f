#include "io/sky/selection/ranking.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

namespace skymodel::io {
namespace {

std::array<double, 5> place_of(const Component& component) {
  const Position& position = component.position;
  const Direction origin = position.origin.value_or(Direction{});
  return {origin.dec, origin.ra, position.m, position.l, position.origin ? 1.0 : 0.0};
}

auto other_properties(const Component& component) {
  const auto& [i, q, u, v] = component.flux;
  const Spectrum& spectrum = component.spectrum;
  const Shape& shape = component.shape;
  return std::tie(i, q, u, v, shape.kind, shape.major, shape.minor, shape.position_angle,
                  shape.absolute, spectrum.law, spectrum.reference_frequency, spectrum.terms,
                  spectrum.rotation_measure, component.name, component.patch);
}

bool ranks_before(const Source* a, const Source* b) {
  if (a->brightness != b->brightness) return a->brightness > b->brightness;
  const auto here = place_of(*a->component);
  const auto there = place_of(*b->component);
  if (here != there) return here < there;
  return other_properties(*a->component) < other_properties(*b->component);
}

}  // namespace

ModelSources::ModelSources(const ModelFile& model, std::span<const double> apparent)
    : source_of(model.sky.components.size()) {
  const std::vector<Component>& components = model.sky.components;
  const bool pixels = model.grid.has_value();
  std::vector<std::size_t> order(components.size());
  std::iota(order.begin(), order.end(), 0);
  if (pixels) {
    std::ranges::stable_sort(order, {}, [&](std::size_t it) { return place_of(components[it]); });
  }
  for (const std::size_t index : order) {
    const Component& component = components[index];
    if (!pixels || sources.empty() || place_of(component) != place_of(*sources.back().component)) {
      sources.push_back({&component});
    }
    sources.back().brightness += apparent.empty() ? component.flux.i : apparent[index];
    source_of[index] = sources.size() - 1;
  }
  const double steps = apparent.empty() ? model.steps : 1;
  for (Source& source : sources) source.brightness = std::abs(source.brightness) / steps;
}

std::vector<Source*> ranked(std::vector<ModelSources>& models) {
  std::vector<Source*> ranking;
  for (ModelSources& model : models) {
    for (Source& source : model.sources) {
      if (source.chosen) ranking.push_back(&source);
    }
  }
  std::ranges::sort(ranking, ranks_before);
  return ranking;
}

std::size_t count_for_fraction(const std::vector<Source*>& ranking, double fraction) {
  if (fraction == 1) return ranking.size();
  long double total = 0;
  for (const Source* source : ranking) total += source->brightness;
  const auto wanted = static_cast<double>(fraction * total);
  std::size_t count = 0;
  for (long double sum = 0; !reaches(static_cast<double>(sum), wanted);) {
    sum += ranking[count++]->brightness;
  }
  return count;
}

}  // namespace skymodel::io
