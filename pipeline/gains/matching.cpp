#include "pipeline/gains/matching.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/image.hpp"
#include "core/sky/validate.hpp"
#include "engine/facets/split.hpp"
#include "io/sky/selection/selection.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/conventions.hpp"
#include "pipeline/directions.hpp"
#include "pipeline/selection/selection.hpp"

namespace skymodel::io {
namespace {

std::string_view without_brackets(std::string_view name) {
  return enclosed_by("[]", name).value_or(name);
}

/// The first few, in quotes.
std::string some_of(const std::vector<std::string>& names) {
  constexpr std::size_t most = 8;
  std::vector<std::string> quoted(std::min(names.size(), most));
  std::ranges::transform(std::span(names).first(quoted.size()), quoted.begin(), quote);
  return fmt::format("{}{}", fmt::join(quoted, ", "),
                     names.size() > most ? fmt::format(" and {} more", names.size() - most) : "");
}

/// Calibrators call the one direction of their direction-independent solutions POINTING.
bool has_directions(const GainTable& table) {
  const std::vector<std::string>& names = table.axes().directions;
  return names.size() > 1 ||
         (names.size() == 1 && lower_case(without_brackets(names.front())) != "pointing");
}

bool has_patches(const SkyModel& sky) {
  return !std::ranges::all_of(sky.components, &std::string::empty, &Component::patch);
}

bool goes_by_distance(const GainChain& chain, std::string_view rule, bool with_patches) {
  return rule.empty() ? !with_patches && !chain.set().peeled : rule == "nearest";
}

const GainTable& with_most_directions(const GainChain& chain) {
  return *std::ranges::max_element(chain.tables(), {},
                                   [](const GainTable& it) { return it.axes().directions.size(); });
}

/// Each of a table's directions, where its set's table `source` has it.
std::vector<Facet> placed_directions(const GainChain& chain, const GainTable& table) {
  const auto bare_name = [](const SolutionSet::Source& it) { return without_brackets(it.name); };
  const auto& sources = chain.set().sources;
  std::vector<Facet> facets;
  for (const std::string& name : table.axes().directions) {
    const auto found = std::ranges::find(sources, without_brackets(name), bare_name);
    if (found == sources.end()) {
      fail(ErrorKind::input,
           "{}: the table `source` has no position for the direction {}, so the nearest cannot be "
           "found; give the model patches that the directions name",
           chain.name_of(table), quote(name));
    }
    at_place(fmt::format("{}: the direction {}", chain.name_of(table), quote(name)),
             [&] { validate(found->direction); });
    facets.push_back({found->direction});
  }
  return facets;
}

class DirectionMatcher {
 public:
  DirectionMatcher(const GainChain& chain, SkyModel& sky, const Selection& selection)
      : chain_(chain), sky_(sky), selection_(selection) {}

  std::vector<GainFacet> match(std::string_view rule) {
    const auto leader = std::ranges::find_if(chain_.tables(), has_directions);
    if (leader == chain_.tables().end()) return {everywhere()};
    const auto& peeled = chain_.set().peeled;
    std::vector<GainFacet> facets;
    if (goes_by_distance(chain_, rule, has_patches(sky_))) {
      facets = by_distance();
    } else if (rule.empty() && peeled && !peeled->empty()) {
      facets = as_peeled(*leader, *peeled);
    } else {
      facets = by_names();
    }
    if (facets.empty()) facets.push_back(everywhere());
    return facets;
  }

 private:
  GainFacet everywhere() const { return {{}, std::vector<std::size_t>(chain_.tables().size())}; }

  /// In each table that has several.
  GainFacet facet_named(const std::string& name, Facet facet) const {
    GainFacet found = {std::move(facet), {}};
    for (const GainTable& table : chain_.tables()) {
      const std::vector<std::string>& names = table.axes().directions;
      const std::size_t index = std::ranges::find(names, name) - names.begin();
      if (index == names.size() && names.size() > 1) {
        fail(ErrorKind::input, "{}: it lacks the direction {}, which another of the tables has",
             chain_.name_of(table), quote(name));
      }
      found.directions.push_back(index == names.size() ? 0 : index);
    }
    return found;
  }

  /// The directions are in the order of the options that `peel` had, and the rest is last.
  std::vector<GainFacet> as_peeled(const GainTable& table, const std::vector<std::string>& wanted) {
    const std::vector<std::string>& names = table.axes().directions;
    if (names.size() != wanted.size() && names.size() != wanted.size() + 1) {
      fail(ErrorKind::input,
           "{}: it has {} directions, but was made by peeling {}; give --gain-directions",
           chain_.name_of(table), names.size(), wanted.size());
    }
    std::vector<GainFacet> facets;
    const auto directions = find_directions(sky_, wanted, selection_.sole_centre());
    for (std::size_t index = 0; index < directions.size(); ++index) {
      if (directions[index].components == 0) continue;
      if (index == names.size()) {
        fail(ErrorKind::input,
             "{}: it has gains only for {}, and the model has more; choose those with --direction",
             chain_.name_of(table), some_of(wanted));
      }
      facets.push_back(facet_named(names[index], directions[index].facet));
    }
    return facets;
  }

  using DirectionOfPatch = std::map<std::string_view, std::size_t>;

  DirectionOfPatch patches_in(const GainTable& table) const {
    DirectionOfPatch patches;
    const std::vector<std::string>& names = table.axes().directions;
    for (std::size_t index = 0; index < names.size(); ++index) {
      for (const std::string_view patch : split_words(without_brackets(names[index]), ",")) {
        const std::size_t first = patches.try_emplace(trim(patch), index).first->second;
        if (first == index) continue;
        fail(ErrorKind::input, "{}: the patch {} is in two of its directions, {} and {}",
             chain_.name_of(table), quote(trim(patch)), quote(names[first]), quote(names[index]));
      }
    }
    return patches;
  }

  /// What is in no patch has an empty name. `peel` and `air` give that the last direction,
  /// "[rest]".
  std::size_t direction_of(const std::string& patch, const GainTable& table,
                           const DirectionOfPatch& named) const {
    const std::vector<std::string>& names = table.axes().directions;
    if (const auto found = named.find(patch); found != named.end()) return found->second;
    // They add underscores if a patch has that name.
    const std::string_view last = without_brackets(names.back());
    if (patch.empty() && last.substr(0, last.find_last_not_of('_') + 1) == "rest")
      return names.size() - 1;
    fail(ErrorKind::input,
         "{}: no direction names {}; it has {}. Give --gain-directions nearest, or leave that "
         "part of the model out with --direction or a selector",
         chain_.name_of(table),
         patch.empty() ? "the components and pixels that are in no patch"
                       : "the patch " + quote(patch),
         some_of(names));
  }

  std::vector<GainFacet> by_names() {
    const auto& tables = chain_.tables();
    std::vector<DirectionOfPatch> named;
    named.reserve(tables.size());
    for (const GainTable& table : tables) named.push_back(patches_in(table));
    std::set<std::string> patches;
    for (Component& it : sky_.components) {
      // As to DP3, a component in no patch is its own.
      const auto names_it = [&](const DirectionOfPatch& each) { return each.contains(it.name); };
      if (it.patch.empty() && !chain_.set().peeled && std::ranges::any_of(named, names_it))
        it.patch = it.name;
      patches.insert(it.patch);
    }
    for (const Image& image : sky_.images) {
      if (count_points(image) > 0) patches.insert("");
    }
    std::map<std::vector<std::size_t>, Facet> together;
    for (const std::string& patch : patches) {
      std::vector<std::size_t> directions(tables.size());
      for (std::size_t index = 0; index < tables.size(); ++index) {
        if (has_directions(tables[index]))
          directions[index] = direction_of(patch, tables[index], named[index]);
      }
      together[directions].patches.push_back(patch);
    }
    std::vector<GainFacet> facets;
    facets.reserve(together.size());
    for (const auto& [directions, facet] : together) facets.push_back({facet, directions});
    return facets;
  }

  std::vector<GainFacet> by_distance() {
    const GainTable& table = with_most_directions(chain_);
    if (table.axes().directions.size() == 1) return {};
    std::vector<Facet> all = placed_directions(chain_, table);
    std::vector<bool> used(all.size());
    const auto offset = [](const Position& it) { return !it.origin; };
    const bool has_offsets = std::ranges::any_of(sky_.components, offset, &Component::position) ||
                             std::ranges::any_of(sky_.images, offset, &Image::corner);
    std::vector<SkyModel> parts;
    for (const Field* field : selection_.fields) {
      const Direction centre = field->centre.value_or(Direction{});
      if (centre.frame != Frame::j2000 && !chain_.set().peeled) {
        fail(ErrorKind::unsupported,
             "{}: its directions are in J2000, and the data in {}; give the model patches that "
             "the directions name",
             chain_.name_of(table), to_string(centre.frame));
      }
      if (!parts.empty() && !has_offsets) continue;
      parts = split_model(sky_, centre, all);
      for (std::size_t index = 0; index < all.size(); ++index)
        used[index] = used[index] || count_points(parts[index]) > 0;
    }
    if (selection_.drifts()) turn_into_patches(parts, all);

    std::vector<GainFacet> facets;
    for (std::size_t index = 0; index < all.size(); ++index) {
      if (used[index]) facets.push_back(facet_named(table.axes().directions[index], all[index]));
    }
    return facets;
  }

  /// For rows whose directions are fixed to the ground, where the components move and facets don't.
  void turn_into_patches(std::vector<SkyModel>& parts, std::vector<Facet>& facets) {
    sky_.components.clear();
    for (std::size_t index = 0; index < parts.size(); ++index) {
      facets[index].patches = {std::to_string(index)};
      for (Component& it : parts[index].components) {
        it.patch = facets[index].patches.front();
        sky_.components.push_back(std::move(it));
      }
    }
  }

  const GainChain& chain_;
  SkyModel& sky_;
  const Selection& selection_;
};

}  // namespace

void require_gains_cover(const GainChain& chain, const Selection& selection) {
  const Description& file = selection.description;
  std::vector<bool> used(file.antennas.size());
  double first = INFINITY;
  double last = -first;
  selection.visit_rows_without_uvw([&](const RowLabel& row, std::size_t) {
    for (const std::int32_t antenna : {row.antenna1, row.antenna2}) {
      if (antenna >= 0 && antenna < std::ssize(used)) used[antenna] = true;
    }
    if (!is_plausible_time(row.time)) return;
    first = std::min(first, row.time);
    last = std::max(last, row.time);
  });

  const std::vector<std::string> names = antenna_names(file);
  // The cells of `peel` follow the scans and the windows.
  const bool uneven = chain.set().peeled.has_value();
  for (std::size_t index = 0; index < chain.tables().size(); ++index) {
    const GainTable& table = chain.tables()[index];
    std::vector<std::string> missing;
    for (std::int32_t antenna = 0; antenna < std::ssize(used); ++antenna) {
      if (used[antenna] && chain.antenna_in(index, antenna) == GainChain::no_antenna)
        missing.push_back(names[antenna]);
    }
    if (!missing.empty()) {
      fail(ErrorKind::input, "{}: it has no solutions for the antenna{} {} of {}; it has {}",
           chain.name_of(table), missing.size() > 1 ? "s" : "", some_of(missing),
           file.path.string(), some_of(table.axes().antennas));
    }
    const SolutionAxis& times = table.times();
    if (first <= last && !(times.covers(first * seconds_in_a_day, uneven) &&
                           times.covers(last * seconds_in_a_day, uneven))) {
      const auto text_of = [](double seconds) {
        const double time = seconds / seconds_in_a_day;
        return is_plausible_time(time) ? iso_time(time) : fmt::format("{:g} s", seconds);
      };
      fail(ErrorKind::input,
           "{}: its times are from {} to {}, and those of {}, from {} to {}, go more than one "
           "interval beyond; give other solutions, or a --time-range",
           chain.name_of(table), text_of(times.lowest()), text_of(times.highest()),
           file.path.string(), iso_time(first), iso_time(last));
    }
    const SolutionAxis& band = table.frequencies();
    if (!band.covers(selection.lowest_frequency, uneven) ||
        !band.covers(selection.highest_frequency, uneven)) {
      fail(ErrorKind::input,
           "{}: its frequencies are from {:.7g} to {:.7g} MHz, and those of {}, from {:.7g} to "
           "{:.7g} MHz, go more than one interval beyond; give other solutions, or a --window",
           chain.name_of(table), band.lowest() / 1e6, band.highest() / 1e6, file.path.string(),
           selection.lowest_frequency / 1e6, selection.highest_frequency / 1e6);
    }
  }
}

std::vector<GainFacet> match_directions(const GainChain& chain, SkyModel& sky,
                                        std::string_view rule, const Selection& selection) {
  return DirectionMatcher(chain, sky, selection).match(rule);
}

bool choose_nearest_directions(std::vector<ModelFile>& models, const FileOptions& options,
                               const Selection& selection) {
  const GainChain* const chain = selection.terms.gains();
  const bool with_patches = std::ranges::any_of(models, has_patches, &ModelFile::sky);
  if (chain == nullptr || !goes_by_distance(*chain, options.gain_directions, with_patches))
    return false;
  const GainTable& table = with_most_directions(*chain);
  const std::vector<std::string>& names = table.axes().directions;
  std::set<std::size_t> wanted;
  for (const std::string& text : options.directions) {
    const auto found = std::ranges::find(names, without_brackets(trim(text)), without_brackets);
    if (found == names.end() && (with_patches || wanted.empty())) return false;
    if (found == names.end()) {
      fail(ErrorKind::input, "--direction {}: {} has only {}", quote(text), chain->name_of(table),
           some_of(names));
    }
    wanted.insert(found - names.begin());
  }
  const std::optional<Direction> centre = selection.sole_centre();
  if (!centre) {
    fail(ErrorKind::input,
         "--direction needs the phase centre to find what is nearest; choose a single field with a "
         "fixed one");
  }
  NearestFacet nearest(placed_directions(*chain, table), *centre);
  keep_parts(models, [&](const Position& position, const std::string&) {
    return wanted.contains(nearest.to(cosines_of(position, centre)));
  });
  if (std::ranges::none_of(models, has_components) && !options.model.allow_empty) {
    fail(cause::empty_model, "--direction: no part of the model is nearest to {}",
         some_of(options.directions));
  }
  remove_empty(models);
  return true;
}

}  // namespace skymodel::io
