#include "io/visibilities/ms/stations.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/vector3.hpp"
#include "core/sky/validate.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/antennas.hpp"

namespace skymodel::io::ms {
namespace {

struct StationSubtable {
  const char* name;
  const char* remedy;  ///< Null if the user can give what it holds.
};

/// In the order of StationKind.
constexpr std::array<StationSubtable, 3> station_subtables = {
    {{"LOFAR_ANTENNA_FIELD",
      "copy it from the set that this one was made from, or add it with LOFAR's makebeamtables"},
     {"PHASED_ARRAY", "write the set with OSKAR 2.8 or later, which adds it"},
     {"MWA_TILE_POINTING", nullptr}}};

/// Whether a cell has one element's numbers together, as LOFAR's do, or one axis's, as OSKAR's.
enum class CellOrder { by_element, by_axis };

/// A cell of `width` numbers for each element, as [element][width].
std::vector<double> element_numbers(const Column& column, std::size_t row, std::size_t width,
                                    CellOrder usual) {
  CellShape shape = column.shape(row);
  if (shape.size() == 1) shape.push_back(1);
  if (shape.size() != 2 || (shape[0] != width && shape[1] != width)) {
    fail(ErrorKind::input, "{} has the shape [{}], and needs {} values for each element",
         column.name(), fmt::join(column.shape(row), ", "), width);
  }
  std::vector<double> numbers = column.numbers(row);
  if (!std::ranges::all_of(numbers, [](double it) { return std::isfinite(it); })) {
    fail(ErrorKind::input, "{} has a value that is not finite", column.name());
  }
  if (shape[0] == width && (shape[1] != width || usual == CellOrder::by_element)) return numbers;
  std::vector<double> transposed(numbers.size());
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    transposed[index] = numbers[index % width * shape[0] + index / width];
  }
  return transposed;
}

std::vector<Vector3> vectors_in(const Column& column, std::size_t row,
                                CellOrder usual = CellOrder::by_element) {
  const std::vector<double> numbers = element_numbers(column, row, 3, usual);
  const double scale = column.factor_to("m");
  std::vector<Vector3> vectors(numbers.size() / 3);
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    vectors[index / 3][index % 3] = scale * numbers[index];
  }
  return vectors;
}

FieldAxes axes_in(const Table& table, std::size_t row) {
  const std::vector<Vector3> axes = vectors_in(table["COORDINATE_AXES"], row);
  bool orthonormal = axes.size() == 3;
  for (std::size_t index = 0; index < 9 && orthonormal; ++index) {
    orthonormal = std::abs(dot(axes[index / 3], axes[index % 3]) - (index % 4 == 0 ? 1 : 0)) < 1e-3;
  }
  if (!orthonormal) {
    fail(ErrorKind::input, "COORDINATE_AXES are not three unit vectors at right angles");
  }
  return {axes[0], axes[1], axes[2]};
}

/// EveryBeam projects both offsets and directions on the axes, which are orthonormal only to 1e-6.
/// These offsets give the same phases with directions that are left as they are.
ElementArray array_on(const FieldAxes& axes, const std::vector<Vector3>& offsets,
                      std::size_t among) {
  std::vector<Radiator<double>> elements;
  for (const Vector3& offset : offsets) {
    const Vector3 local = {dot(axes[0], offset), dot(axes[1], offset), dot(axes[2], offset)};
    const auto along = [&](std::size_t axis) {
      return dot(local, {axes[0][axis], axes[1][axis], axes[2][axis]});
    };
    elements.push_back({along(0), along(1), along(2), 0});
  }
  return {std::move(elements), among == 0 ? 0 : 1 / static_cast<double>(among)};
}

/// The offsets of the elements whose X dipole is not flagged.
std::vector<Vector3> working_elements(const Table& table, std::size_t row, StationKind kind) {
  const CellOrder order = kind == StationKind::oskar ? CellOrder::by_axis : CellOrder::by_element;
  const std::vector<Vector3> all = vectors_in(table["ELEMENT_OFFSET"], row, order);
  const std::vector<double> flags = element_numbers(table["ELEMENT_FLAG"], row, 2, order);
  if (flags.size() != 2 * all.size()) {
    fail(ErrorKind::input, "ELEMENT_OFFSET has {} elements, but ELEMENT_FLAG has {}", all.size(),
         flags.size() / 2);
  }
  std::vector<Vector3> working;
  for (std::size_t index = 0; index < all.size(); ++index) {
    if (kind == StationKind::oskar && flags[2 * index] != flags[2 * index + 1]) {
      fail(ErrorKind::unsupported,
           "ELEMENT_FLAG flags only one dipole of element {}; flag both or neither", index);
    }
    if (flags[2 * index] == 0) working.push_back(all[index]);
  }
  return working;
}

template <typename Read>
void for_each_station_row(const Table& table, Read read) {
  for (std::size_t row = 0; row < table.rows(); ++row) {
    at_place(fmt::format("{}, row {}", table.folder().filename().string(), row),
             [&] { read(row); });
  }
}

/// A station may have several rows, as in HBA_JOINED and where DP3 has added stations up.
void read_lofar_fields(const Table& set, const Table& table, StationTables& tables) {
  const Table antennas = Table::open(set.subtable("ANTENNA").value());
  const Column centres =
      antennas[antennas.has("LOFAR_PHASE_REFERENCE") ? "LOFAR_PHASE_REFERENCE" : "POSITION"];
  const Column ids = table["ANTENNA_ID"];
  std::vector<std::vector<Vector3>> offsets(table.rows());
  std::vector<std::size_t> working(tables.stations.size());
  std::set<bool> low_bands;
  for_each_station_row(table, [&](std::size_t row) {
    const auto id = static_cast<std::size_t>(ids.integer(row));
    if (id >= working.size()) {
      fail(ErrorKind::input, "ANTENNA_ID is {}, but the ANTENNA table has {} rows",
           ids.integer(row), working.size());
    }
    const Vector3 position = vectors_in(table["POSITION"], row).at(0);
    const Vector3 centre = vectors_in(centres, id).at(0);
    offsets[row] = working_elements(table, row, StationKind::lofar);
    for (Vector3& offset : offsets[row]) offset = plus(offset, 1, plus(position, -1, centre));
    working[id] += offsets[row].size();
    const std::string name = table["NAME"].text(row);
    if (!name.starts_with("LBA") && !name.starts_with("HBA")) {
      fail(ErrorKind::unsupported, "NAME is {}, which is neither LBA nor HBA", quote(name));
    }
    low_bands.insert(name.starts_with("LBA"));
  });
  if (low_bands.size() > 1) {
    fail(ErrorKind::unsupported,
         "LOFAR_ANTENNA_FIELD has both LBA and HBA fields; split the set by its stations");
  }
  tables.low_band = low_bands.contains(true);
  for_each_station_row(table, [&](std::size_t row) {
    const auto id = static_cast<std::size_t>(ids.integer(row));
    AntennaField field = {.axes = axes_in(table, row)};
    field.array = array_on(field.axes, offsets[row], working[id]);
    if (!tables.low_band) {
      const std::vector<Vector3> tile = vectors_in(table["TILE_ELEMENT_OFFSET"], row);
      field.tile = array_on(field.axes, tile, tile.size());
    }
    tables.stations[id].push_back(std::move(field));
  });
}

void read_oskar_fields(const Table& table, StationTables& tables) {
  for_each_station_row(table, [&](std::size_t row) {
    if (row >= tables.stations.size()) return;
    const FieldAxes axes = axes_in(table, row);
    const std::vector<Vector3> offsets = working_elements(table, row, StationKind::oskar);
    tables.stations[row] = {{axes, array_on(axes, offsets, offsets.size())}};
  });
}

std::set<std::string> mwa_delays(const Table& table) {
  std::set<std::string> lists;
  for_each_station_row(table, [&](std::size_t row) {
    lists.insert(fmt::format("{}", fmt::join(table["DELAYS"].numbers(row), ",")));
  });
  return lists;
}

StationPointing station_pointing(const Table& fields, const Field& field) {
  StationPointing pointing;
  const auto read = [&](const std::string& column) -> std::optional<Direction> {
    const Field own = field_at(fields, column, field.id);
    // Some writers leave (0, 0) for none.
    if (own.centre) return stated_pointing(*own.centre) ? own.centre : field.centre;
    pointing.fault = fmt::format("its {} is {} {}, and not fixed in J2000, ICRS or B1950", column,
                                 own.phasing == Phasing::moving ? "moving in" : "in", own.frame);
    return {};
  };
  pointing.array = read("DELAY_DIR");
  pointing.tile = fields.has("LOFAR_TILE_BEAM_DIR") ? read("LOFAR_TILE_BEAM_DIR") : pointing.array;
  return pointing;
}

/// What DP3's applybeam, or WSClean, says that it did.
std::optional<BeamCorrection> applied_beam(const Column& data) {
  const std::vector<std::string> modes = data.keyword("LOFAR_APPLIED_BEAM_MODE");
  const std::string mode = modes.empty() ? "none" : lower_case(modes.front());
  if (mode == "none") return {};
  const bool both = is_one_of(mode, {"full", "default"});
  const StationFactors factors = {both || is_one_of(mode, {"arrayfactor", "array_factor"}),
                                  both || mode == "element"};
  if (!factors.array && !factors.element) {
    fail(ErrorKind::input,
         "LOFAR_APPLIED_BEAM_MODE of {} is {}, and must be None, Full, ArrayFactor or Element",
         data.name(), quote(modes.front()));
  }
  const std::string key = "LOFAR_APPLIED_BEAM_DIR";
  const std::vector<std::string> frames = data.keyword(key, "refer");
  const std::string frame = frames.empty() ? "" : lower_case(frames.front());
  const std::optional<double> ra = data.quantity(key, "m0", "rad");
  const std::optional<double> dec = data.quantity(key, "m1", "rad");
  if (!ra || !dec || !is_one_of(frame, {"j2000", "icrs", "b1950"})) {
    fail(ErrorKind::input,
         "{} was corrected for the beam, but its keyword {} does not give a direction in J2000, "
         "ICRS or B1950; set that, or use a column that was not corrected",
         data.name(), key);
  }
  const Direction direction = {*ra, *dec, frame == "b1950" ? Frame::b1950 : Frame::j2000};
  at_place(key, [&] { validate(direction); });
  return BeamCorrection{factors, direction};
}

}  // namespace

StationTables read_stations(const Table& set, const Description& description, StationKind kind) {
  const auto [name, remedy] = station_subtables.at(static_cast<std::size_t>(kind));
  const auto folder = set.subtable(name);
  const std::optional<Table> table = folder ? std::optional(Table::open(*folder)) : std::nullopt;
  StationTables tables = {.correction = applied_beam(set[description.column])};
  if (kind == StationKind::mwa) {
    if (table) tables.mwa_delays = mwa_delays(*table);
    return tables;
  }
  if (!table || table->rows() == 0) {
    fail(ErrorKind::input, "this beam needs the table {}, which {}; {}", name,
         table ? "is empty" : "the set does not have", remedy);
  }
  const std::vector<Antenna>& antennas = description.antennas;
  if (antennas.empty())
    fail(ErrorKind::input, "a station beam needs the rows of the ANTENNA table");

  tables.stations.resize(antennas.size());
  if (kind == StationKind::lofar) read_lofar_fields(set, *table, tables);
  if (kind == StationKind::oskar) read_oskar_fields(*table, tables);
  std::vector<std::string> dead;
  for (std::size_t index = 0; index < antennas.size(); ++index) {
    if (tables.stations[index].empty()) {
      fail(ErrorKind::input, "{} has no row for antenna {}, {}; {}", name, index,
           quote(antennas[index].name), remedy);
    }
    if (tables.stations[index].front().array.weight() == 0) dead.push_back(antennas[index].name);
  }
  if (!dead.empty()) {
    tables.warnings.push_back(warning(
        "dead-station", "{} flags every element of {}{}, so the array factor there is zero", name,
        quote(dead.front()), dead.size() > 1 ? fmt::format(" and {} more", dead.size() - 1) : ""));
  }
  const Table fields = Table::open(set.subtable("FIELD").value());
  for (const Field& field : description.fields) {
    tables.pointings[field.id] = station_pointing(fields, field);
  }
  return tables;
}

void require_same_stations(const Table& part, const Table& set, const Description& description,
                           StationKind kind, const StationTables& tables) {
  const char* const name = station_subtables.at(static_cast<std::size_t>(kind)).name;
  const auto folder = part.subtable(name);
  const auto place = [](const std::optional<BeamCorrection>& it) {
    return it ? std::tuple(it->factors, it->direction.ra, it->direction.dec, it->direction.frame)
              : std::tuple(StationFactors{false, false}, 0.0, 0.0, Frame::j2000);
  };
  const auto refuse = [&](std::string_view what) {
    fail(ErrorKind::unsupported,
         "the part {} differs in {} from the first part, whose beam stands for all; give the parts "
         "as separate sets",
         part.folder().string(), what);
  };
  if (place(applied_beam(part[description.column])) != place(tables.correction)) {
    refuse("its LOFAR_APPLIED_BEAM keywords");
  }
  if (!folder || equivalent(*folder, set.subtable(name).value())) return;
  const StationTables own = read_stations(part, description, kind);
  if (own.stations != tables.stations || own.mwa_delays != tables.mwa_delays) refuse(name);
}

}  // namespace skymodel::io::ms
