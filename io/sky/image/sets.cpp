#include "io/sky/image/sets.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/polarisation.hpp"
#include "io/sky/readers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

using Planes = std::vector<WeightedPlane>;
using Slices = std::vector<ImageSlice>;

std::string file_of(const WeightedPlane& part) {
  return quote(part.file->path.string());
}

int term_of(const WeightedPlane& part) {
  return part.plane().term;
}

/// Some headers hold a frequency to the precision of float.
bool same_frequency(double a, double b, double bandwidth) {
  return std::abs(a - b) <= std::min(1e-7 * a, bandwidth > 0 ? bandwidth / 4 : a);
}

/// WSClean's MFS image is the mean of the others, and the same wildcard finds it.
bool is_mean_of_others(const WeightedPlane& part, const Planes& all) {
  constexpr std::size_t one_for_each_correlation = 4;
  if (part.file->planes.size() > one_for_each_correlation) return false;
  const auto named_mfs = [](const WeightedPlane& it) {
    return contains(it.file->path.filename().string(), "-MFS-");
  };
  const bool is_named = named_mfs(part);
  const ImagePlane& wide = part.plane();
  std::set<double> inside;
  const WeightedPlane* enclosed = nullptr;
  for (const WeightedPlane& other : all) {
    const ImagePlane& narrow = other.plane();
    const double distance = std::abs(narrow.frequency - wide.frequency);
    const bool within = 2 * distance < wide.bandwidth;
    if (is_named && (within || wide.bandwidth == 0) && !named_mfs(other)) return true;
    if (!within || narrow.bandwidth > 0.99 * wide.bandwidth) continue;
    inside.insert(narrow.frequency);
    if (2 * distance + narrow.bandwidth <= 1.001 * wide.bandwidth) enclosed = &other;
  }
  if (inside.size() == 1 && enclosed != nullptr) {
    fail(ErrorKind::input,
         "the band of {} includes that of {}, as an MFS image's would; give only one of them",
         file_of(part), file_of(*enclosed));
  }
  return inside.size() > 1;
}

/// The planes of one correlation that say something of their own.
Planes usable_planes(const Planes& all, Warnings& warnings) {
  Planes usable;
  for (const WeightedPlane& part : all) {
    const ImagePlane& plane = part.plane();
    if (is_mean_of_others(part, all)) {
      warnings.push_back(
          about(part.file->path,
                warning("plane-left-out",
                        "it is left out, since it is an MFS image across the band that the "
                        "other images divide up")));
    } else if (plane.has_no_data) {
      warnings.push_back(
          about(part.file->path,
                warning("plane-left-out",
                        "its {} plane at {:.9g} MHz is left out, since it is blank or had no data",
                        to_string(plane.correlation), plane.frequency / 1e6)));
    } else {
      usable.push_back(part);
    }
  }
  return usable;
}

/// `parts` are of one correlation, in rising frequency.
Slices slices_of(const Planes& parts, Warnings& warnings) {
  Slices slices;
  for (const WeightedPlane& part : parts) {
    const ImagePlane& plane = part.plane();
    if (slices.empty() ||
        !same_frequency(slices.back().frequency, plane.frequency, plane.bandwidth)) {
      slices.push_back({plane.frequency, plane.bandwidth});
    }
    slices.back().parts.push_back(part);
  }
  for (ImageSlice& slice : slices) {
    std::ranges::stable_sort(slice.parts, {}, term_of);
    if (slices.size() > 1 && slice.frequency == 0) {
      fail(ErrorKind::input,
           "{} has no frequency to place it among the other images; give it a FREQ axis",
           file_of(slice.parts[0]));
    }
    const auto twin = std::ranges::adjacent_find(slice.parts, {}, term_of);
    if (twin == slice.parts.end()) continue;
    const std::string clash =
        fmt::format("{} and {} are both {} at {:.9g} MHz on the same grid", file_of(twin[0]),
                    file_of(twin[1]), to_string(twin->plane().correlation), slice.frequency / 1e6);
    if (slices.size() > 1) fail(ErrorKind::input, "{}; give one image for each plane", clash);
    warnings.push_back(
        warning("counted-twice", "{}, and add up; if they are one model, it counts twice", clash));
  }
  return slices;
}

/// (first + sign second) / 2
Slices mix_hands(Slices first, const Slices& second, float sign) {
  const auto matches = [](const ImageSlice& a, const ImageSlice& b) {
    return same_frequency(a.frequency, b.frequency, a.bandwidth);
  };
  if (!std::ranges::equal(first, second, matches)) {
    fail(ErrorKind::input,
         "the two hands, in {} and {} and any images beside them, are not at the same "
         "frequencies; give both at each",
         file_of(first[0].parts[0]), file_of(second[0].parts[0]));
  }
  for (std::size_t index = 0; index < first.size(); ++index) {
    Planes& parts = first[index].parts;
    for (WeightedPlane& part : parts) part.weight = 0.5F;
    for (const WeightedPlane& part : second[index].parts) {
      parts.push_back({part.file, part.index, 0.5F * sign});
    }
  }
  return first;
}

void assign_stokes(std::map<Correlation, Slices> correlations, ImageSet& set) {
  using enum Correlation;
  const auto basis = [](Correlation it) { return it <= v ? i : it == rr || it == ll ? rr : xx; };
  auto& [first, first_slices] = *correlations.begin();
  const auto& [last, last_slices] = *correlations.rbegin();
  if (basis(first) != basis(last)) {
    fail(ErrorKind::input,
         "{} is {} and {} is {}, which would count the intensity twice; give Stokes parameters, or "
         "the hands of one kind of feed",
         file_of(first_slices[0].parts[0]), to_string(first), file_of(last_slices[0].parts[0]),
         to_string(last));
  }
  if (basis(first) == i) {
    for (auto& [correlation, slices] : correlations) {
      set.slices.at(static_cast<int>(correlation) - static_cast<int>(i)) = std::move(slices);
    }
  } else if (first == last) {
    set.single_hand = first;
    set.slices[0] = std::move(first_slices);
  } else {
    set.slices[0] = mix_hands(first_slices, last_slices, 1);
    set.slices[first == xx ? 1 : 3] = mix_hands(first_slices, last_slices, -1);
  }
}

/// If any of a grid's planes is a higher Taylor term, they must be whole series about one
/// frequency.
void require_whole_series(const Planes& parts) {
  for (const WeightedPlane& part : parts) {
    const ImagePlane& plane = part.plane();
    if (plane.term == 0) continue;
    const auto refuse = [&](std::string_view fault) {
      fail(ErrorKind::input, "by its name, {} is Taylor term {}, but {}", file_of(part), plane.term,
           fault);
    };
    if (plane.frequency == 0) refuse("it has no reference frequency; give it a FREQ axis");
    bool has_lower = false;
    for (const WeightedPlane& other : parts) {
      if (!same_frequency(plane.frequency, other.plane().frequency, plane.bandwidth)) {
        refuse(fmt::format("{} has a plane at another frequency; give the terms of one series",
                           file_of(other)));
      }
      has_lower |=
          other.plane().correlation == plane.correlation && term_of(other) == plane.term - 1;
    }
    if (!has_lower) {
      refuse(fmt::format("there is no term {} on its grid; give every term", plane.term - 1));
    }
  }
}

/// `parts` are on one grid, in order of correlation and frequency.
ImageSet set_of(const Planes& parts) {
  require_whole_series(parts);
  ImageSet set;
  std::map<Correlation, Planes> given;
  for (const WeightedPlane& part : parts) given[part.plane().correlation].push_back(part);
  std::map<Correlation, Slices> correlations;
  std::vector<const ImageFile*> files;
  for (const auto& [correlation, all] : given) {
    const Planes usable = usable_planes(all, set.warnings);
    if (!usable.empty()) correlations[correlation] = slices_of(usable, set.warnings);
    for (const WeightedPlane& part : usable) {
      if (std::ranges::count(files, part.file) == 0) files.push_back(part.file);
    }
  }
  if (files.empty()) files.push_back(parts.front().file);
  set.path = files.front()->path;
  set.geometry = files.front()->geometry;
  for (const ImageFile* file : files) {
    for (const Warning& it : file->warnings) set.warnings.push_back(about(file->path, it));
  }
  if (!correlations.empty()) assign_stokes(std::move(correlations), set);
  return set;
}

/// Each set applies at every frequency, so two bands of one field would count it twice.
void require_separate_skies(const ImageSet& a, const ImageSet& b) {
  if (!same_field(a.geometry, b.geometry)) return;
  const auto lies_below = [](const ImageSlice& low, const ImageSlice& high) {
    const double gap = high.frequency - low.frequency;
    return low.frequency > 0 && gap > 1e-7 * low.frequency &&
           2 * gap > 0.99 * (low.bandwidth + high.bandwidth);
  };
  for (std::size_t parameter = 0; parameter < a.slices.size(); ++parameter) {
    const Slices& in_a = a.slices[parameter];
    const Slices& in_b = b.slices[parameter];
    if (in_a.empty() || in_b.empty()) continue;
    if (!lies_below(in_a.back(), in_b.front()) && !lies_below(in_b.back(), in_a.front())) continue;
    fail(ErrorKind::input,
         "{} and {} show one field in different bands, but on different grids, so they cannot be "
         "planes of one model; regrid them, or use each in its own run",
         quote(a.path.string()), quote(b.path.string()));
  }
}

}  // namespace

std::vector<ImageSet> match_images(const std::vector<ImageFile>& files) {
  Planes parts;
  for (const ImageFile& file : files) {
    for (std::size_t index = 0; index < file.planes.size(); ++index) {
      parts.push_back({&file, index});
    }
  }
  std::ranges::sort(parts, {}, [](const WeightedPlane& it) {
    return std::tie(it.plane().correlation, it.plane().frequency, it.file->path);
  });

  std::vector<Planes> grids;
  for (const WeightedPlane& part : parts) {
    auto grid = std::ranges::find_if(grids, [&](const Planes& it) {
      return same_grid(it.front().file->geometry, part.file->geometry);
    });
    (grid == grids.end() ? grids.emplace_back() : *grid).push_back(part);
  }

  std::vector<ImageSet> sets;
  for (const Planes& grid : grids) {
    ImageSet set = set_of(grid);
    for (const ImageSet& earlier : sets) require_separate_skies(earlier, set);
    sets.push_back(std::move(set));
  }
  return sets;
}

}  // namespace skymodel::io
