#include "core/base/units.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/uvh5/header.hpp"

namespace skymodel::io::uvh5 {
namespace {

/// Calls `set(antenna, value)` for each antenna, if there is a value for each or one for all.
template <typename Value, typename Set>
void for_antennas(std::vector<Antenna>& antennas, const std::vector<Value>& values, Set set) {
  if (values.size() != antennas.size() && values.size() != 1) return;
  for (std::size_t index = 0; index < antennas.size(); ++index) {
    set(antennas[index], values[index % values.size()]);
  }
}

/// They are stored as offsets from the site, on the axes of the ITRF. A VLBI array's site may be
/// deep in the Earth, so this is not Description::site.
void read_positions(hid_t file, std::vector<Antenna>& antennas) {
  const auto site = [&](const std::string& name) {
    return hdf5::Dataset(file, "Header/" + name).scalar<double>();
  };
  const hdf5::Dataset dataset(file, "Header/antenna_positions");
  dataset.require_shape({antennas.size(), 3}, "Header/antenna_numbers");
  const auto offsets = dataset.values<double>(3 * antennas.size());
  const auto [x, y, z] =
      itrf_position({site("longitude") * degree, site("latitude") * degree, site("altitude")});
  for (std::size_t index = 0; index < antennas.size(); ++index) {
    const double* const offset = &offsets[3 * index];
    antennas[index].position = position_on_earth({x + offset[0], y + offset[1], z + offset[2]});
  }
}

}  // namespace

void read_antennas(hid_t file, const Feeds& feeds, Header& header) {
  std::vector<Antenna>& antennas = header.description.antennas;
  const auto dataset = [&](const std::string& name) {
    return hdf5::Dataset(file, "Header/" + name);
  };
  if_readable([&] {
    for (const auto number :
         dataset("antenna_numbers").values<std::int64_t>(most_listed_antennas)) {
      header.antenna_index.add(number);
      antennas.push_back({.feed_angles = feeds.shared.value_or(Antenna::FeedAngles())});
    }
  });
  if (antennas.empty()) return;

  for_antennas(antennas, feeds.by_antenna,
               [](Antenna& it, auto angles) { it.feed_angles = angles; });
  if_readable([&] { read_positions(file, antennas); });
  if_readable([&] {
    const hdf5::Dataset names = dataset("antenna_names");
    names.require_shape({antennas.size()}, "Header/antenna_numbers");
    for_antennas(antennas, names.strings(antennas.size()),
                 [](Antenna& it, const std::string& name) { it.name = trim(name); });
  });
  if_readable([&] {
    for_antennas(antennas, dataset("mount_type").strings(antennas.size()),
                 [](Antenna& it, const std::string& name) { it.mount = mount_named(name); });
  });
  if_readable([&] {
    for_antennas(antennas, dataset("antenna_diameters").values<double>(antennas.size()),
                 [](Antenna& it, double metres) { it.diameter = plausible_diameter(metres); });
  });
}

}  // namespace skymodel::io::uvh5
