#include "io/gains/gains.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "io/hash.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

GainChain::Interpolation gain_interpolation_named(std::string_view name) {
  using enum GainChain::Interpolation;
  if (name.empty() || name == "nearest") return nearest;
  if (name == "linear") return linear;
  if (name == "linear-wrapped") return linear_wrapped;
  fail(ErrorKind::usage, "--gain-interpolation is {}; it must be nearest, linear or linear-wrapped",
       quote(name));
}

template <typename Named>
std::string list_of_names(const std::vector<Named>& all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &Named::name);
  return fmt::to_string(fmt::join(names, ", "));
}

const SolutionSet& set_named(std::string_view name, const H5parmReader& reader,
                             std::string_view path) {
  const std::vector<SolutionSet>& sets = reader.sets();
  if (name.empty() && sets.size() == 1) return sets.front();
  const auto found = std::ranges::find(sets, name, &SolutionSet::name);
  if (found != sets.end()) return *found;
  fail(ErrorKind::input, "{0}: {1}; it has {2}, so give --gains {0}:SOLSET with one of those", path,
       name.empty() ? "which solution set is meant?" : "there is no solution set " + quote(name),
       list_of_names(sets));
}

/// Without names, the set must leave no doubt of which tables belong together, or of their order.
std::vector<const SolutionTable*> tables_named(std::string_view names, const SolutionSet& set,
                                               std::string_view path) {
  const auto refuse = [&](std::string_view why) {
    fail(ErrorKind::input,
         "{0}: {1}; {2} has {3}, so give --gains {0}:{2}/TABLE,TABLE with those that are to act, "
         "in that order",
         path, why, set.name, list_of_names(set.tables));
  };
  std::vector<const SolutionTable*> tables;
  for (const std::string_view name : split_words(names, ",")) {
    const auto found = std::ranges::find(set.tables, trim(name), &SolutionTable::name);
    if (found == set.tables.end()) refuse("there is no table " + quote(trim(name)));
    tables.push_back(&*found);
  }
  if (!tables.empty()) return tables;
  using Types = std::multiset<std::string>;
  Types types;
  for (const SolutionTable& table : set.tables) {
    tables.push_back(&table);
    types.insert(lower_case(table.type));
  }
  if (types.size() > 1 && types != Types{"amplitude", "phase"} && types != Types{"clock", "tec"})
    refuse("which tables are meant?");
  return tables;
}

void require_distinct_names(const std::vector<std::string>& names, std::string_view axis) {
  std::set<std::string_view> seen;
  for (const std::string& name : names) {
    if (!seen.insert(name).second)
      fail(ErrorKind::input, "it has the {} {} twice", axis, quote(name));
  }
}

}  // namespace

std::vector<std::string> antenna_names(const Description& file) {
  std::map<std::string_view, int> uses;
  for (const Antenna& antenna : file.antennas) uses[trim(antenna.name)] += 1;
  std::vector<std::string> names;
  names.reserve(file.antennas.size());
  for (const Antenna& antenna : file.antennas) {
    const std::string_view name = trim(antenna.name);
    const bool own = !name.empty() && uses[name] == 1;
    names.push_back(own ? std::string(name) : fmt::format("{}#{}", name, names.size()));
  }
  return names;
}

bool swaps_feeds(const Description& file, const SpectralSetup& setup) {
  using enum Correlation;
  for (std::size_t index = 0; index < setup.labels.size(); ++index) {
    const Correlation label = setup.labels[index];
    if (label == xx || label == yy) return setup.correlations[index] != label;
  }
  // UVH5's conjugation swaps the cross-hands once more.
  return setup.labels.front() > yy &&
         (setup.correlations.front() != setup.labels.front()) != (file.format == "uvh5");
}

std::filesystem::path gains_path(std::string_view text) {
  std::error_code unknown;
  return std::filesystem::exists(text, unknown) ? text : text.substr(0, text.rfind(':'));
}

GainChain::GainChain(const FileOptions& options, const Description& file, std::size_t memory)
    : path_(gains_path(options.gains)),
      interpolation_(gain_interpolation_named(options.gain_interpolation)),
      reader_(std::make_shared<const H5parmReader>(path_)) {
  if (!is_one_of(options.gain_directions, {"", "names", "nearest"})) {
    fail(ErrorKind::usage, "--gain-directions is {}; it must be names or nearest",
         quote(options.gain_directions));
  }
  std::string_view choice = options.gains;
  choice.remove_prefix(std::min(path_.size() + 1, choice.size()));
  const std::size_t slash = std::min(choice.find('/'), choice.size());
  set_ = &set_named(trim(choice.substr(0, slash)), *reader_, path_);
  const auto chosen = tables_named(choice.substr(std::min(slash + 1, choice.size())), *set_, path_);

  Hash hash;
  hash.add({static_cast<double>(interpolation_), options.gain_directions == "nearest" ? 1.0 : 0.0});
  for (const SolutionTable* table : chosen) {
    at_place(fmt::format("{}:{}/{}", path_, set_->name, table->name),
             [&] { add_table(*table, file, memory / chosen.size()); });
    const std::uint64_t own = tables_.back().fingerprint();
    hash.add({static_cast<double>(own >> 32), static_cast<double>(own & UINT32_MAX)});
  }
  for (const SolutionSet::Source& it : set_->sources) hash.add({it.direction.ra, it.direction.dec});
  for (const std::string& direction : set_->peeled.value_or(std::vector<std::string>())) {
    for (const unsigned char letter : direction) hash.add(letter);
  }
  fingerprint_ = hash.value();
  require_whole_matrices();
}

void GainChain::add_table(const SolutionTable& table, const Description& file, std::size_t memory) {
  require_distinct_names(table.axes.antennas, "antenna");
  require_distinct_names(table.axes.directions, "direction");
  tables_.emplace_back(reader_, *set_, table, memory);
  const std::vector<std::string>& listed = table.axes.antennas;
  std::vector<std::size_t>& places = antennas_.emplace_back();
  if (listed.empty()) return;
  if (file.antennas.empty()) {
    fail(ErrorKind::input, "its antennas are matched by name, and {} has no table of them",
         file.path.string());
  }
  for (const std::string& name : antenna_names(file)) {
    const auto found = std::ranges::find(listed, name);
    places.push_back(found != listed.end() ? found - listed.begin() : no_antenna);
  }
}

void GainChain::require_whole_matrices() const {
  const auto is_full = [&](std::size_t index) {
    return index < tables_.size() && tables_[index].polarisations().size() == 4;
  };
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    if (!is_full(index)) continue;
    if (!is_full(index + 1) || tables_[index].type() == tables_[index + 1].type()) {
      fail(ErrorKind::input,
           "{}: with four polarisations it is half of a Jones matrix; name an amplitude and a "
           "phase table that both have four, one after the other",
           name_of(tables_[index]));
    }
    ++index;
  }
}

std::string GainChain::name_of(const GainTable& table) const {
  return fmt::format("{}:{}/{}", path_, set_->name, table.name());
}

std::vector<SolutionState> GainChain::states_of(std::span<const GainFacet> facets, double time,
                                                std::int32_t antenna,
                                                std::span<const double> frequencies) const {
  std::vector<SolutionState> states(frequencies.size());
  for (std::size_t index = 0; index < tables_.size(); ++index) {
    const GainTable& table = tables_[index];
    if (!table.has_flags()) continue;
    const SolutionAxis::Place when = place_on(table.times(), time * seconds_in_a_day);
    const std::array slices = {table.at(when.lower), table.at(when.upper)};
    std::optional<SolutionAxis::Place> last;
    SolutionState worst = SolutionState::good;
    const auto look_at = [&](std::size_t cell) {
      for (const GainFacet& facet : facets) {
        const std::size_t at =
            table.index_of(cell, antenna_in(index, antenna), facet.directions[index]);
        worst = std::max({worst, slices[0].states[at], slices[1].states[at]});
      }
    };
    for (std::size_t channel = 0; channel < frequencies.size(); ++channel) {
      const SolutionAxis::Place place = place_on(table.frequencies(), frequencies[channel]);
      if (std::exchange(last, place) != place) {
        worst = SolutionState::good;
        look_at(place.lower);
        look_at(place.upper);
      }
      states[channel] = std::max(states[channel], worst);
    }
  }
  return states;
}

}  // namespace skymodel::io
