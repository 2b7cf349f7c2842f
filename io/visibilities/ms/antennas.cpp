
#include "io/visibilities/antennas.hpp"

#include "io/text/parse.hpp"
#include "io/visibilities/ms/header.hpp"

namespace skymodel::io::ms {
namespace {

void read_antenna_table(const Table& table, std::vector<Antenna>& antennas) {
  if (table.rows() > most_listed_antennas) return;
  antennas.resize(table.rows());
  const auto from_column = [&](const std::string& name, const auto& read) {
    if_readable([&] {
      const Column column = table[name];
      for (std::size_t row = 0; row < antennas.size(); ++row) read(column, row, antennas[row]);
    });
  };
  // Some writers name only the stations.
  for (const char* name : {"NAME", "STATION"}) {
    from_column(name, [](const Column& column, std::size_t row, Antenna& it) {
      if (it.name.empty()) it.name = trim(column.text(row));
    });
  }
  from_column("MOUNT", [](const Column& column, std::size_t row, Antenna& it) {
    it.mount = mount_named(column.text(row));
  });
  from_column("DISH_DIAMETER", [](const Column& column, std::size_t row, Antenna& it) {
    it.diameter = plausible_diameter(scalars<double>(column, {row, 1})[0] * column.factor_to("m"));
  });
  from_column("POSITION", [](const Column& column, std::size_t row, Antenna& it) {
    const std::vector<double> xyz = column.numbers(row);
    const std::vector<std::string> frame = column.keyword("MEASINFO", "Ref");
    if (xyz.size() != 3 || (!frame.empty() && frame.front() != "ITRF")) return;
    const double scale = column.factor_to("m");
    it.position = position_on_earth({scale * xyz[0], scale * xyz[1], scale * xyz[2]});
  });
}

void read_feed_table(const Table& table, std::vector<Antenna>& antennas) {
  const Column ids = table["ANTENNA_ID"];
  const Column types = table["POLARIZATION_TYPE"];
  const Column receptors = table["RECEPTOR_ANGLE"];
  const double to_radians = receptors.factor_to("rad");
  std::vector<bool> done(antennas.size());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const auto id = static_cast<std::size_t>(ids.integer(row));
    if (id >= antennas.size() || done[id]) continue;
    done[id] = true;
    const std::vector<double> angles = receptors.numbers(row);
    const std::vector<std::string> names = types.texts(row);
    // Cells of zeros say nothing, whichever feed comes first.
    if (names.empty() || std::ranges::count(angles, 0.0) == std::ssize(angles)) continue;
    antennas[id].feed_angles =
        feed_angles_of(names.front(), angles.front() * to_radians, angles.back() * to_radians);
  }
}

}  // namespace

std::vector<Antenna> read_antennas(const Table& set, bool with_feed_angles) {
  std::vector<Antenna> antennas;
  if_readable([&] {
    if (const auto folder = set.subtable("ANTENNA"))
      read_antenna_table(Table::open(*folder), antennas);
    const auto feeds = set.subtable("FEED");
    if (feeds && with_feed_angles) read_feed_table(Table::open(*feeds), antennas);
  });
  return antennas;
}

}  // namespace skymodel::io::ms
