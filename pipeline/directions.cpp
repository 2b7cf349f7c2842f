#include "pipeline/directions.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/geometry.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/selection/criterion.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"

namespace skymodel::io {
namespace {

/// A component in no patch is its own, as it is to DP3.
const std::string& patch_or_name(const Component& component) {
  return component.patch.empty() ? component.name : component.patch;
}

/// RA,DEC,RADIUS[,FRAME] or centre,RADIUS, though the radius may be wrong.
bool looks_like_cone(const std::vector<std::string_view>& words) {
  if (words.size() == 2) return is_one_of(lower_case(trim(words[0])), {"centre", "center"});
  return (words.size() == 3 || words.size() == 4) && to_direction(words[0], words[1]);
}

/// Tells which direction a component is in.
class DirectionFinder {
 public:
  DirectionFinder(const std::vector<std::string>& wanted, const std::optional<Direction>& centre)
      : wanted_(wanted), centre_(centre), patches_(wanted.size()) {
    for (std::size_t index = 0; index < wanted.size(); ++index) {
      at_place("--direction", [&] { take(index); });
    }
  }

  std::size_t rest() const { return wanted_.size(); }
  bool has_cones() const { return !cones_.empty(); }
  /// Empty for a cone.
  const std::vector<std::string>& patches(std::size_t index) const { return patches_[index]; }

  std::size_t find(const Position& position, const std::string& patch = {}) const {
    const auto named = by_patch_.find(patch);
    std::size_t found = named != by_patch_.end() ? named->second : rest();
    for (const auto& [index, cone] : cones_) {
      if (!is_within(cone, position)) continue;
      if (found != rest()) refuse_overlap(found, index);
      found = index;
    }
    return found;
  }

 private:
  void take(std::size_t index) {
    const std::string& text = wanted_[index];
    const auto words = split_words(enclosed_by("[]", trim(text)).value_or(text), ",");
    if (words.empty()) fail(ErrorKind::usage, "the value is empty");
    // In brackets, as an H5parm has them, even numbers are patches.
    if (!enclosed_by("[]", trim(text)) && looks_like_cone(words)) {
      cones_.emplace_back(index, Criterion({Selector::By::cone, text}));
      return;
    }
    for (const std::string_view word : words) {
      const auto [entry, is_new] = by_patch_.emplace(trim(word), index);
      if (entry->first.empty()) fail(ErrorKind::usage, "{} has an empty name", quote(text));
      if (entry->second != index) refuse_overlap(entry->second, index);
      if (is_new) patches_[index].push_back(entry->first);
    }
  }

  bool is_within(const Criterion& cone, Position position) const {
    const bool needs_centre = position.origin.has_value() != cone.area.has_value();
    if (needs_centre && !centre_) {
      fail(ErrorKind::input,
           "--direction {} needs the phase centre; choose a single field with a fixed one",
           quote(cone.selector.value));
    }
    if (!position.origin && !cone.area)
      return angle_from_centre(cosines_of(position, centre_)) <= cone.number;
    if (!position.origin) position.origin = centre_;
    const Frame frame = cone.area ? cone.area->frame : centre_.value().frame;
    if (const Frame own = position.origin.value().frame; own != frame) {
      fail(ErrorKind::unsupported,
           "the model's positions are in {0}, but --direction {1} is in {2}; give it as "
           "RA,DEC,RADIUS,{0}",
           to_string(own), quote(cone.selector.value), to_string(frame));
    }
    return cone.area ? cone.area->contains(unit_vector(position))
                     : angle_from_centre(cosines_of(position, centre_)) <= cone.number;
  }

  [[noreturn]] void refuse_overlap(std::size_t first, std::size_t second) const {
    fail(ErrorKind::input,
         "the directions {} and {} share a part of the model; each component can be in only one",
         quote(wanted_[first]), quote(wanted_[second]));
  }

  const std::vector<std::string>& wanted_;
  std::optional<Direction> centre_;
  std::vector<std::vector<std::string>> patches_;
  std::map<std::string, std::size_t> by_patch_;
  std::vector<std::pair<std::size_t, Criterion>> cones_;
};

/// Adds up a direction's components.
class DirectionSum {
 public:
  void add(const Component& component, const std::optional<Direction>& centre) {
    direction_.components += 1;
    direction_.flux += component.flux.i;
    patches_.insert(component.patch);
    const double weight = std::abs(component.flux.i);
    if (weight > brightest_) direction_.main_patch = patch_or_name(component);
    brightest_ = std::max(brightest_, weight);

    Position position = component.position;
    if (!position.origin) position.origin = centre.value_or(Direction{});
    direction_.facet.direction.frame = position.origin->frame;
    const double pull = std::max(weight, 1e-100);  // A patch with no Stokes I still has a place.
    std::ranges::transform(sum_, unit_vector(position), sum_.begin(),
                           [=](double total, double it) { return total + pull * it; });
  }

  /// An empty name stands for the components that are in none.
  const std::set<std::string>& patches() const { return patches_; }

  /// It lies at the mean of its components, weighted by the size of I.
  GainDirection direction() const {
    GainDirection result = direction_;
    result.facet.direction.ra = std::atan2(sum_[1], sum_[0]);
    result.facet.direction.dec = std::atan2(sum_[2], std::hypot(sum_[0], sum_[1]));
    return result;
  }

 private:
  GainDirection direction_;
  std::set<std::string> patches_;
  double brightest_ = -1;
  UnitVector sum_ = {};
};

/// In brackets, so that none is taken for a cone.
std::vector<std::string> each_patch(const SkyModel& sky) {
  std::set<std::string> patches;
  for (const Component& it : sky.components) {
    if (!it.patch.empty()) patches.insert("[" + it.patch + "]");
  }
  return {patches.begin(), patches.end()};
}

void turn_cones_into_points(SkyModel& sky, const DirectionFinder& finder) {
  for (Image& image : sky.images) {
    std::vector<bool> taken(image.width * image.height);
    visit_points(image, 0, image.height, [&](std::size_t x, std::size_t y, Component&& point) {
      if (finder.find(point.position) == finder.rest()) return;
      taken[y * image.width + x] = true;
      sky.components.push_back(point);
    });
    zero_pixels(image, taken);
  }
}

}  // namespace

std::vector<GainDirection> find_directions(SkyModel& sky, const std::vector<std::string>& wanted,
                                           const std::optional<Direction>& centre) {
  const std::vector<std::string> texts = wanted.empty() ? each_patch(sky) : wanted;
  const DirectionFinder finder(texts, centre);
  if (finder.has_cones()) turn_cones_into_points(sky, finder);

  std::vector<DirectionSum> sums(texts.size() + 1);
  std::vector<std::size_t> places;
  for (const Component& it : sky.components) {
    places.push_back(finder.find(it.position, wanted.empty() ? it.patch : patch_or_name(it)));
    sums[places.back()].add(it, centre);
  }
  for (const Image& image : sky.images) {
    visit_points(image, 0, image.height, [&](std::size_t, std::size_t, const Component& point) {
      sums.back().add(point, centre);
    });
  }

  std::map<std::string, int> owners;  // How many directions have a part of each patch.
  for (const DirectionSum& sum : sums) {
    for (const std::string& patch : sum.patches()) owners[patch] += 1;
  }
  const auto is_whole = [&](const std::string& it) { return !it.empty() && owners[it] == 1; };

  std::vector<GainDirection> directions;
  for (std::size_t index = 0; index < sums.size(); ++index) {
    GainDirection& direction = directions.emplace_back(sums[index].direction());
    const bool is_rest = index == finder.rest();
    if (!is_rest && !finder.patches(index).empty()) {
      direction.facet.patches = finder.patches(index);
      direction.name = fmt::format("[{}]", fmt::join(direction.facet.patches, ","));
      continue;
    }
    std::string own = is_rest ? "rest" : fmt::format("cone{}", index + 1);
    while (owners.contains(own)) own += '_';
    if (!is_rest) direction.facet.patches = {own};
    const std::set<std::string>& patches = sums[index].patches();
    const bool listed = !patches.empty() && std::ranges::all_of(patches, is_whole);
    direction.name = listed ? fmt::format("[{}]", fmt::join(patches, ",")) : "[" + own + "]";
  }

  for (std::size_t index = 0; index < places.size(); ++index) {
    Component& component = sky.components[index];
    if (places[index] == finder.rest()) continue;
    const bool in_cone = finder.patches(places[index]).empty();
    component.patch =
        in_cone ? directions[places[index]].facet.patches.front() : patch_or_name(component);
  }
  return directions;
}

void keep_parts(std::vector<ModelFile>& models, const PartTest& is_wanted) {
  for (ModelFile& model : models) {
    keep_pixels(model, [&](const Position& position, double) { return is_wanted(position, {}); });
    std::erase_if(model.sky.components, [&](const Component& it) {
      if (is_wanted(it.position, patch_or_name(it))) return false;
      model.components_left_out += 1;
      model.flux_left_out += it.flux.i / model.steps;
      return true;
    });
    model.chosen_by_place = true;
  }
}

void leave_out_rest(std::vector<ModelFile>& models, const std::vector<std::string>& wanted,
                    const std::optional<Direction>& centre) {
  const DirectionFinder finder(wanted, centre);
  std::vector<bool> used(wanted.size() + 1);
  std::set<std::string> patches;
  NearMisses others;
  const auto is_wanted = [&](const Position& position, const std::string& patch) {
    const std::size_t index = finder.find(position, patch);
    used[index] = true;
    if (index != finder.rest()) patches.insert(patch);
    others.note_name(patch, false);
    return index != finder.rest();
  };
  keep_parts(models, is_wanted);

  for (std::size_t index = 0; index < wanted.size(); ++index) {
    for (const std::string& patch : finder.patches(index)) {
      if (patches.contains(patch)) continue;
      fail(cause::empty_model, "--direction: the model has no patch {}{}", quote(patch),
           others.text(Selector::By::patch));
    }
    if (!used[index])
      fail(cause::empty_model, "--direction: no component lies within {}", quote(wanted[index]));
  }
  remove_empty(models);
}

}  // namespace skymodel::io
