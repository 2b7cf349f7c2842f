#include "io/sky/selection/selection.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fnmatch.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/geometry.hpp"
#include "core/sky/spectrum.hpp"
#include "core/telescope/astrometry.hpp"
#include "io/regions/region_file.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/selection/criterion.hpp"
#include "io/sky/selection/ranking.hpp"

namespace skymodel::io {
namespace {

std::vector<Criterion> criteria_of(const std::vector<Selector>& selectors) {
  std::vector<Criterion> criteria;
  for (const Selector& selector : selectors) {
    at_place(option_name(selector.by, selector.exclude), [&] { criteria.emplace_back(selector); });
  }
  return criteria;
}

/// Repeats of one kind widen the choice, other kinds narrow it, and an exclusion always holds.
class Matches {
 public:
  void add(const Selector& selector, bool matches) {
    const unsigned kind = 1U << static_cast<unsigned>(selector.by);
    if (selector.exclude) {
      excluded_ |= matches;
    } else {
      asked_ |= kind;
      met_ |= matches ? kind : 0;
    }
  }

  bool chosen() const { return !excluded_ && met_ == asked_; }

 private:
  unsigned asked_ = 0;
  unsigned met_ = 0;
  bool excluded_ = false;
};

/// A name may itself hold the brackets of a pattern, as [HB89] 0415+379 does.
bool matches_pattern(const std::string& name, const std::string& pattern, int flags = 0) {
  return name == pattern || fnmatch(pattern.c_str(), name.c_str(), flags) == 0;
}

bool matches_name(const Component& component, Criterion& criterion) {
  const std::string& pattern = criterion.selector.value;
  // A component in no patch is its own, as it is to DP3.
  const bool by_patch = criterion.selector.by == Selector::By::patch && !component.patch.empty();
  const std::string& name = by_patch ? component.patch : component.name;
  if (!criterion.has_matched) {
    criterion.near_misses.note_name(name, matches_pattern(name, pattern, FNM_CASEFOLD));
  }
  return matches_pattern(name, pattern);
}

[[noreturn]] void refuse_without_centre(std::string_view positions, const Criterion& criterion) {
  fail(ErrorKind::input,
       "its positions are {}, so {} needs the phase centre; choose a single field with a fixed "
       "one, or give `skymodel convert` or `info` --centre RA,DEC",
       positions, to_string(criterion.selector));
}

bool is_near_centre(const Position& position, const std::optional<Direction>& centre,
                    Criterion& criterion) {
  if (position.origin && !centre) refuse_without_centre("absolute", criterion);
  const double distance = angle_from_centre(cosines_of(
      position, position.origin ? in_frame(centre.value(), position.origin->frame) : centre));
  criterion.near_misses.note_distance(distance, position);
  return distance <= criterion.number;
}

UnitVector locate(Position position, const std::optional<Direction>& centre,
                  const Criterion& criterion, Frame wanted) {
  if (!position.origin) position.origin = centre;
  if (!position.origin) refuse_without_centre("offsets", criterion);
  if (const Frame frame = position.origin->frame; frame != wanted) {
    fail(ErrorKind::unsupported,
         "its positions are in {0}, but {1} is in {2}; give that in {0}, as a cone "
         "RA,DEC,RADIUS,{0} or a region in {3}",
         to_string(frame), to_string(criterion.selector), to_string(wanted),
         frame == Frame::b1950 ? "fk4" : "fk5");
  }
  return unit_vector(position);
}

/// Applies the criteria that judge each source by itself, and notes which of them have matched.
bool passes(const Source& source, std::vector<Criterion>& criteria,
            const std::optional<Direction>& centre) {
  const Component& component = *source.component;
  const Position& position = component.position;
  UnitVector direction = {};
  std::optional<Frame> located_in;
  const auto matches = [&](Criterion& criterion) {
    if (const std::optional<Region>& area = criterion.area) {
      if (located_in != area->frame) direction = locate(position, centre, criterion, area->frame);
      located_in = area->frame;
      if (!criterion.has_matched) {
        criterion.near_misses.note_distance(area->distance_to(direction), position);
      }
      return area->contains(direction);
    }
    const Selector::By by = criterion.selector.by;
    if (by == Selector::By::cone) return is_near_centre(position, centre, criterion);
    if (by != Selector::By::min_flux) return matches_name(component, criterion);
    criterion.near_misses.note_flux(source.brightness);
    return reaches(source.brightness, criterion.number);
  };
  Matches outcome;
  for (Criterion& criterion : criteria) {
    if (criterion.is_ranking()) continue;
    const bool match = matches(criterion);
    criterion.has_matched |= match;
    outcome.add(criterion.selector, match);
  }
  return outcome.chosen();
}

void apply_ranking(const std::vector<Criterion>& criteria, std::vector<ModelSources>& models) {
  if (std::ranges::none_of(criteria, &Criterion::is_ranking)) return;
  const std::vector<Source*> ranking = ranked(models);
  std::vector<std::pair<const Selector*, double>> cuts;
  for (const Criterion& criterion : criteria) {
    if (criterion.selector.by == Selector::By::brightest) {
      cuts.emplace_back(&criterion.selector, criterion.number);
    } else if (criterion.is_ranking()) {
      cuts.emplace_back(&criterion.selector, count_for_fraction(ranking, criterion.number));
    }
  }
  for (std::size_t rank = 0; rank < ranking.size(); ++rank) {
    Matches outcome;
    for (const auto& [selector, count] : cuts) {
      outcome.add(*selector, static_cast<double>(rank) < count);
    }
    ranking[rank]->chosen = outcome.chosen();
  }
}

/// Fluxes are compared as they are stated, which is unfair between distant frequencies.
std::optional<Warning> warn_of_reference_frequencies(const std::vector<Criterion>& criteria,
                                                     const std::vector<ModelFile>& models) {
  const auto by_flux = std::ranges::find_if(criteria, [](const Criterion& it) {
    return it.is_ranking() || it.selector.by == Selector::By::min_flux;
  });
  if (by_flux == criteria.end()) return {};
  double lowest = INFINITY;
  double highest = 0;
  for (const ModelFile& model : models) {
    visit_components(model, [&](const Component& component) {
      if (component.spectrum.reference_frequency == 0 || !has_curve(component.spectrum)) return;
      lowest = std::min(lowest, component.spectrum.reference_frequency);
      highest = std::max(highest, component.spectrum.reference_frequency);
    });
  }
  if (highest <= 1.5 * lowest) return {};
  return warning(
      "reference-frequencies",
      "{} judges each component at its own reference frequency, and those run from {:.4g} to "
      "{:.4g} MHz; the brightest at the data's frequencies may be others",
      to_string(by_flux->selector), lowest / 1e6, highest / 1e6);
}

bool says_which_sources(const Selector& it) {
  using enum Selector::By;
  return !it.exclude && (it.by == name || it.by == patch || it.by == cone || it.by == region);
}

void remove_unchosen(ModelFile& model, const ModelSources& sources) {
  std::vector<Component>& components = model.sky.components;
  std::size_t kept = 0;
  for (std::size_t index = 0; index < components.size(); ++index) {
    if (sources.sources[sources.source_of[index]].chosen) {
      std::swap(components[kept++], components[index]);
    } else {
      ++model.components_left_out;
      model.flux_left_out += components[index].flux.i / model.steps;
    }
  }
  components.resize(kept);
}

}  // namespace

void validate(const std::vector<Selector>& selectors) {
  criteria_of(selectors);
}

Paths files_of(const std::vector<Selector>& selectors) {
  Paths paths;
  for (const Selector& selector : selectors) {
    if (selector.by == Selector::By::region) paths.emplace_back(selector.value);
  }
  return paths;
}

bool goes_by_flux(const std::vector<Selector>& selectors) {
  using enum Selector::By;
  return std::ranges::any_of(selectors, [](const Selector& it) {
    return it.by == min_flux || it.by == brightest || it.by == flux_fraction;
  });
}

Warnings choose_components(std::vector<ModelFile>& models, const FileOptions& options,
                           const std::optional<Direction>& centre, const ApparentFluxes& apparent) {
  if (options.selectors.empty()) return {};
  const bool allow_empty = options.model.allow_empty;
  std::vector<Criterion> criteria = criteria_of(options.selectors);
  Warnings warnings;
  for (Criterion& criterion : criteria) {
    if (criterion.selector.by != Selector::By::region) continue;
    criterion.area = read_region_file(criterion.selector.value, allow_empty, warnings);
  }
  if (allow_empty && std::ranges::none_of(models, has_components)) return warnings;

  const auto frequency_warning =
      apparent ? std::nullopt : warn_of_reference_frequencies(criteria, models);
  Component pixel;
  for (ModelFile& model : models) {
    at_place(quote(model.path.string()), [&] {
      if (apparent) turn_into_points(model);
      keep_pixels(model, [&](const Position& position, double flux) {
        pixel.position = position;
        return passes({&pixel, std::abs(flux)}, criteria, centre);
      });
      if (std::ranges::any_of(criteria, &Criterion::is_ranking)) turn_into_points(model);
    });
  }
  std::vector<ModelSources> sources;
  sources.reserve(models.size());
  for (const ModelFile& model : models)
    sources.emplace_back(model, apparent ? apparent(model) : std::vector<double>());
  for (std::size_t index = 0; index < models.size(); ++index) {
    at_place(quote(models[index].path.string()), [&] {
      for (Source& source : sources[index].sources)
        source.chosen = passes(source, criteria, centre);
    });
  }
  apply_ranking(criteria, sources);
  for (std::size_t index = 0; index < models.size(); ++index) {
    remove_unchosen(models[index], sources[index]);
    models[index].chosen_by_place |= std::ranges::any_of(options.selectors, says_which_sources);
  }

  std::vector<std::string> reasons;
  for (const Criterion& criterion : criteria) {
    if (criterion.is_ranking() || criterion.has_matched) continue;
    warnings.push_back(warning("no-match", "{} matches no component{}",
                               to_string(criterion.selector),
                               criterion.near_misses.text(criterion.selector.by)));
    reasons.push_back(warnings.back().text);
  }
  if (!allow_empty && std::ranges::none_of(models, has_components)) {
    if (reasons.empty()) reasons.emplace_back("a component must pass every kind of selector");
    fail(cause::empty_model,
         "the selection leaves no component: {}. Give --allow-empty to take that as zero",
         fmt::join(reasons, "; "));
  }
  remove_empty(models);
  if (frequency_warning) warnings.push_back(*frequency_warning);
  return warnings;
}

}  // namespace skymodel::io
