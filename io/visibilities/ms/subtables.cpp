#include "io/visibilities/ms/subtables.hpp"

#include "core/base/units.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/ms/output.hpp"

namespace skymodel::io::ms {
namespace {

struct Kinds {
  static ColumnKind array(ColumnKind kind, int axes, CellShape shape = {}) {
    kind.axes = axes;
    kind.shape = std::move(shape);
    return kind;
  }

  ColumnKind boolean = {ValueType::boolean};
  ColumnKind integer = {ValueType::integer};
  ColumnKind text = {ValueType::text};
  ColumnKind seconds = {.units = {"s"}};
  ColumnKind hertz = {.units = {"Hz"}};
  ColumnKind epoch = {.units = {"s"}, .measure = "epoch", .frame = "UTC"};
  ColumnKind frequency = {.units = {"Hz"}, .measure = "frequency", .frame_column = "MEAS_FREQ_REF"};
  ColumnKind position = {ValueType::real, 1, {3}, {"m", "m", "m"}, "position", "ITRF"};
  ColumnKind direction = {ValueType::real, 2, {}, {"rad", "rad"}, "direction", "J2000"};
};

class SubtableWriter : Kinds {
 public:
  SubtableWriter(Table& set, const Schedule& schedule) : set_(set), schedule_(schedule) {}

  void add_antennas() {
    // A layout has no dishes, but CASA needs a size for its imaging.
    constexpr double diameter = 25;
    const Array& layout = schedule_.array;
    const Vector3 site = itrf_position(layout.site);
    add("ANTENNA", layout.antennas.size(),
        {{position, {"OFFSET", "POSITION"}},
         {text, {"MOUNT", "NAME", "STATION", "TYPE"}},
         {{.units = {"m"}}, {"DISH_DIAMETER"}},
         {boolean, {"FLAG_ROW"}}},
        [&](Table& table, std::size_t row) {
          const LocalAntenna& antenna = layout.antennas[row];
          const Vector3 offset = itrf_from_local(layout.site, antenna.position);
          table["POSITION"].put(row, {3},
                                {site[0] + offset[0], site[1] + offset[1], site[2] + offset[2]});
          table["NAME"].put(row, antenna.name);
          table["STATION"].put(row, antenna.name);
          table["TYPE"].put(row, "GROUND-BASED");
          // Without a beam or feed rotation, the feeds keep their angle on the sky.
          table["MOUNT"].put(row, schedule_.alt_az ? "ALT-AZ" : "EQUATORIAL");
          table["DISH_DIAMETER"].put(row, diameter);
        });
  }

  void add_feeds() {
    const bool circular = std::ranges::any_of(observation_.correlations, [](Correlation it) {
      return it >= Correlation::rr && it <= Correlation::lr;
    });
    const std::vector<std::string> receptors = {circular ? "R" : "X", circular ? "L" : "Y"};
    add("FEED", schedule_.array.antennas.size(),
        {{position, {"POSITION"}},
         {direction, {"BEAM_OFFSET"}},
         {array(text, 1), {"POLARIZATION_TYPE"}},
         {{ValueType::complex, 2}, {"POL_RESPONSE"}},
         {{.axes = 1, .units = {"rad"}}, {"RECEPTOR_ANGLE"}},
         {integer, {"ANTENNA_ID", "BEAM_ID", "FEED_ID", "NUM_RECEPTORS", "SPECTRAL_WINDOW_ID"}},
         {seconds, {"INTERVAL"}},
         {epoch, {"TIME"}}},
        [&](Table& table, std::size_t row) {
          table["ANTENNA_ID"].put(row, static_cast<double>(row));
          table["BEAM_ID"].put(row, -1);
          table["SPECTRAL_WINDOW_ID"].put(row, -1);
          table["NUM_RECEPTORS"].put(row, 2);
          table["TIME"].put(row, (start_ + end_) / 2);
          table["INTERVAL"].put(row, end_ - start_);
          table["BEAM_OFFSET"].put(row, {2, 2}, {0, 0, 0, 0});
          table["POL_RESPONSE"].put(row, {2, 2}, {1, 0, 0, 1});
          table["POLARIZATION_TYPE"].put(row, receptors);
          table["RECEPTOR_ANGLE"].put(row, {2}, {0, circular ? 0 : pi / 2});
        });
  }

  void add_field() {
    const std::vector<std::string> centres = {"DELAY_DIR", "PHASE_DIR", "REFERENCE_DIR"};
    add("FIELD", 1,
        {{direction, centres},
         {text, {"CODE", "NAME"}},
         {integer, {"NUM_POLY", "SOURCE_ID"}},
         {epoch, {"TIME"}},
         {boolean, {"FLAG_ROW"}}},
        [&](Table& table, std::size_t row) {
          const Direction centre = observation_.phase_centre.value();
          for (const std::string& name : centres)
            table[name].put(row, {2, 1}, {centre.ra, centre.dec});
          table["NAME"].put(row, "field");
          table["SOURCE_ID"].put(row, -1);
          table["TIME"].put(row, start_);
        });
  }

  void add_window() {
    constexpr double topocentric = 5;
    const std::vector<std::string> widths = {"CHAN_WIDTH", "EFFECTIVE_BW", "RESOLUTION"};
    add("SPECTRAL_WINDOW", 1,
        {{integer, {"FREQ_GROUP", "IF_CONV_CHAIN", "MEAS_FREQ_REF", "NET_SIDEBAND", "NUM_CHAN"}},
         {array(frequency, 1), {"CHAN_FREQ"}},
         {frequency, {"REF_FREQUENCY"}},
         {array(hertz, 1), widths},
         {hertz, {"TOTAL_BANDWIDTH"}},
         {text, {"FREQ_GROUP_NAME", "NAME"}},
         {boolean, {"FLAG_ROW"}}},
        [&](Table& table, std::size_t row) {
          const std::vector<double>& channels = observation_.frequencies;
          const auto count = static_cast<double>(channels.size());
          table["CHAN_FREQ"].put(row, {channels.size()}, channels);
          for (const std::string& name : widths) {
            table[name].put(row, {channels.size()},
                            std::vector(channels.size(), schedule_.channel_width));
          }
          table["REF_FREQUENCY"].put(row, (channels.front() + channels.back()) / 2);
          table["TOTAL_BANDWIDTH"].put(row, count * schedule_.channel_width);
          table["NUM_CHAN"].put(row, count);
          table["MEAS_FREQ_REF"].put(row, topocentric);
          table["NET_SIDEBAND"].put(row, 1);
          table["NAME"].put(row, "band");
        });
  }

  void add_polarisation() {
    add("POLARIZATION", 1,
        {{array(integer, 1), {"CORR_TYPE"}},
         {array(integer, 2), {"CORR_PRODUCT"}},
         {integer, {"NUM_CORR"}},
         {boolean, {"FLAG_ROW"}}},
        [&](Table& table, std::size_t row) {
          std::vector<double> types;
          std::vector<double> receptors;
          for (const Correlation correlation : observation_.correlations) {
            // From 5 on, they go through the products of receptors 0 and 1 in order.
            const auto index = std::ranges::find(by_corr_type, correlation) - by_corr_type.begin();
            const auto product = correlation <= Correlation::v ? 0 : index % 4;
            types.push_back(static_cast<double>(index + 1));
            receptors.insert(receptors.end(),
                             {product >= 2 ? 1.0 : 0.0, product % 2 == 1 ? 1.0 : 0.0});
          }
          table["CORR_TYPE"].put(row, {types.size()}, types);
          table["CORR_PRODUCT"].put(row, {2, types.size()}, receptors);
          table["NUM_CORR"].put(row, static_cast<double>(types.size()));
        });
    add("DATA_DESCRIPTION", 1,
        {{integer, {"POLARIZATION_ID", "SPECTRAL_WINDOW_ID"}}, {boolean, {"FLAG_ROW"}}});
  }

  void add_observation() {
    add("OBSERVATION", 1,
        {{array(epoch, 1, {2}), {"TIME_RANGE"}},
         {epoch, {"RELEASE_DATE"}},
         {array(text, 1), {"LOG", "SCHEDULE"}},
         {text, {"OBSERVER", "PROJECT", "SCHEDULE_TYPE", "TELESCOPE_NAME"}},
         {boolean, {"FLAG_ROW"}}},
        [&](Table& table, std::size_t row) {
          table["TIME_RANGE"].put(row, {2}, {start_, end_});
          table["TELESCOPE_NAME"].put(row, schedule_.array.name);
          table["OBSERVER"].put(row, "skymodel");
        });
  }

  void add_history(const std::string& message, const std::string& command_line) {
    Table table = Table::create(set_.folder() / "HISTORY",
                                {{array(text, 1), {"APP_PARAMS", "CLI_COMMAND"}},
                                 {text, {"APPLICATION", "MESSAGE", "ORIGIN", "PRIORITY"}},
                                 {integer, {"OBJECT_ID", "OBSERVATION_ID"}},
                                 {epoch, {"TIME"}}},
                                0);
    add_history_row(table, message, command_line);
    set_.adopt(std::move(table));
  }

  void add_empty_tables() {
    add("FLAG_CMD", 0,
        {{boolean, {"APPLIED"}},
         {text, {"COMMAND", "REASON", "TYPE"}},
         {integer, {"LEVEL", "SEVERITY"}},
         {seconds, {"INTERVAL"}},
         {epoch, {"TIME"}}});
    add("POINTING", 0,
        {{direction, {"DIRECTION", "TARGET"}},
         {integer, {"ANTENNA_ID", "NUM_POLY"}},
         {text, {"NAME"}},
         {seconds, {"INTERVAL"}},
         {epoch, {"TIME", "TIME_ORIGIN"}},
         {boolean, {"TRACKING"}}});
    add("PROCESSOR", 0,
        {{integer, {"MODE_ID", "TYPE_ID"}}, {text, {"SUB_TYPE", "TYPE"}}, {boolean, {"FLAG_ROW"}}});
    add("STATE", 0,
        {{{.units = {"K"}}, {"CAL", "LOAD"}},
         {boolean, {"FLAG_ROW", "REF", "SIG"}},
         {text, {"OBS_MODE"}},
         {integer, {"SUB_SCAN"}}});
  }

 private:
  void add(const std::string& name, std::size_t rows, const std::vector<NewColumns>& columns,
           const std::function<void(Table&, std::size_t)>& fill = {}) {
    Table table = Table::create(set_.folder() / name, columns, rows);
    for (std::size_t row = 0; fill && row < rows; ++row) fill(table, row);
    set_.adopt(std::move(table));
  }

  static double seconds_of(const Integration& integration) {
    return (integration.julian_date - modified_julian_epoch) * seconds_in_a_day;
  }

  Table& set_;
  const Schedule& schedule_;
  const Observation& observation_ = schedule_.observation;
  double start_ = seconds_of(schedule_.integrations.front()) - schedule_.interval / 2;
  double end_ = seconds_of(schedule_.integrations.back()) + schedule_.interval / 2;
};

}  // namespace

Table create_main_table(const std::filesystem::path& folder, const Schedule& schedule) {
  const Kinds kinds;
  const Observation& observation = schedule.observation;
  const CellShape cell = {observation.correlations.size(), observation.frequencies.size()};
  Table set = Table::create(
      folder,
      {{{ValueType::real, 1, {3}, {"m", "m", "m"}, "uvw", "J2000"}, {"UVW"}},
       {{ValueType::single, 1, {cell[0]}}, {"SIGMA", "WEIGHT"}},
       {{ValueType::boolean, 3}, {"FLAG_CATEGORY"}},
       {kinds.boolean, {"FLAG_ROW"}},
       {kinds.integer,
        {"ANTENNA1", "ANTENNA2", "ARRAY_ID", "DATA_DESC_ID", "FEED1", "FEED2", "FIELD_ID",
         "OBSERVATION_ID", "PROCESSOR_ID", "SCAN_NUMBER", "STATE_ID"}},
       {kinds.seconds, {"EXPOSURE", "INTERVAL"}},
       {kinds.epoch, {"TIME", "TIME_CENTROID"}},
       {{.type = ValueType::boolean, .axes = 2, .shape = cell, .tiled = true}, {"FLAG"}},
       {{.type = ValueType::complex, .axes = 2, .shape = cell, .units = {"Jy"}, .tiled = true},
        {"DATA"}}},
      schedule.rows());
  set.declare_measurement_set();
  set["FLAG_CATEGORY"].set_keyword("CATEGORY", {});
  // The standard has no keyword for it.
  if (observation.pol_convention == PolConvention::sum) set.set_keyword("pyuvdata_polconv", "sum");
  return set;
}

void add_subtables(Table& set, const Schedule& schedule, const std::string& message,
                   const std::string& command_line) {
  SubtableWriter writer(set, schedule);
  writer.add_antennas();
  writer.add_feeds();
  writer.add_field();
  writer.add_window();
  writer.add_polarisation();
  writer.add_observation();
  writer.add_history(message, command_line);
  writer.add_empty_tables();
}

}  // namespace skymodel::io::ms
