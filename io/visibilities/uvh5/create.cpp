#include "io/visibilities/uvh5/create.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/units.hpp"
#include "io/hdf5/filters.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/uvh5/output.hpp"

namespace skymodel::io::uvh5 {
namespace {

using hdf5::Dataset;
using hdf5::Handle;

class HeaderWriter {
 public:
  explicit HeaderWriter(hid_t file) : file_(file) {}

  void text(const std::string& name, const std::string& value) const {
    hdf5::put_strings(file_, "Header/" + name, {value}, {});
  }
  void count(const std::string& name, std::size_t value) const {
    hdf5::put<std::int64_t>(file_, "Header/" + name, {static_cast<std::int64_t>(value)}, {});
  }
  void number(const std::string& name, double value) const {
    hdf5::put<double>(file_, "Header/" + name, {value}, {});
  }
  template <typename T>
  void list(const std::string& name, const std::vector<T>& values) const {
    hdf5::put(file_, "Header/" + name, values, {values.size()});
  }

  /// Writes value_of(row) for every row, without holding them all.
  template <typename T, std::size_t Width = 1, typename ValueOf>
  void column(const std::string& name, std::size_t rows, ValueOf value_of) const {
    const Dataset dataset(file_, "Header/" + name, hdf5::memory_type<T>(),
                          Width == 1 ? hdf5::Shape{rows} : hdf5::Shape{rows, Width});
    constexpr std::size_t step = 1 << 15;
    std::vector<T> values;
    for (std::size_t first = 0; first < rows; first += step) {
      const std::size_t count = std::min(step, rows - first);
      values.clear();
      for (std::size_t row = first; row < first + count; ++row) {
        const std::array<T, Width> entry = {value_of(row)};
        values.insert(values.end(), entry.begin(), entry.end());
      }
      dataset.write_rows(first, count, values);
    }
  }

 private:
  hid_t file_;
};

void write_telescope(hid_t file, const Array& array) {
  const HeaderWriter header(file);
  const std::size_t antennas = array.antennas.size();
  header.text("telescope_name", array.name);
  header.text("instrument", "skymodel");
  header.text("telescope_frame", "itrs");
  header.number("latitude", array.site.latitude / degree);
  header.number("longitude", array.site.longitude / degree);
  header.number("altitude", array.site.altitude);
  header.count("Nants_telescope", antennas);
  header.count("Nants_data", antennas);
  header.column<std::int64_t>("antenna_numbers", antennas,
                              [](std::size_t index) { return static_cast<std::int64_t>(index); });
  header.column<double, 3>("antenna_positions", antennas, [&](std::size_t index) {
    return itrf_from_local(array.site, array.antennas[index].position);
  });
  std::vector<std::string> names(antennas);
  std::ranges::transform(array.antennas, names.begin(), &LocalAntenna::name);
  hdf5::put_strings(file, "Header/antenna_names", names, {antennas});
}

void write_setup(const HeaderWriter& header, const Schedule& schedule) {
  const Observation& observation = schedule.observation;
  const std::size_t channels = observation.frequencies.size();
  header.count("Nspws", 1);
  header.count("Nfreqs", channels);
  header.list<std::int64_t>("spw_array", {0});
  header.list("flex_spw_id_array", std::vector<std::int64_t>(channels));
  header.list("freq_array", observation.frequencies);
  header.list("channel_width", std::vector(channels, schedule.channel_width));

  std::vector<std::int64_t> codes(observation.correlations.size());
  std::ranges::transform(observation.correlations, codes.begin(), code_of);
  header.count("Npols", codes.size());
  header.list("polarization_array", codes);
  header.text("vis_units", "Jy");
  header.text("pol_convention", observation.pol_convention == PolConvention::sum ? "sum" : "avg");
}

void write_rows(const HeaderWriter& header, const Schedule& schedule) {
  const std::size_t rows = schedule.rows();
  const std::size_t baselines = schedule.baselines();
  header.count("Nblts", rows);
  header.count("Nbls", baselines);
  header.count("Ntimes", schedule.integrations.size());
  header.column<double, 3>("uvw_array", rows, [&](std::size_t row) { return schedule.uvw(row); });
  header.column<std::int64_t>(
      "ant_1_array", rows, [&](std::size_t row) { return schedule.pairs[row % baselines].first; });
  header.column<std::int64_t>(
      "ant_2_array", rows, [&](std::size_t row) { return schedule.pairs[row % baselines].second; });
  header.column<double>("integration_time", rows, [&](std::size_t) { return schedule.interval; });
  header.column<std::int64_t>("phase_center_id_array", rows, [](std::size_t) { return 0; });

  const auto by_time = [&](const std::string& name, double Integration::*member) {
    header.column<double>(name, rows, [&](std::size_t row) {
      return schedule.integrations[row / baselines].*member;
    });
  };
  by_time("time_array", &Integration::julian_date);
  by_time("phase_center_app_ra", &Integration::apparent_ra);
  by_time("phase_center_app_dec", &Integration::apparent_dec);
  by_time("phase_center_frame_pa", &Integration::frame_angle);
}

void write_centre(const HeaderWriter& header, const Direction& centre) {
  const std::string entry = "phase_center_catalog/0/cat_";
  header.count("Nphase", 1);
  header.text(entry + "name", "field");
  header.text(entry + "type", "sidereal");
  header.text(entry + "frame", "icrs");
  header.number(entry + "epoch", 2000);
  header.number(entry + "lon", centre.ra);
  header.number(entry + "lat", centre.dec);
}

/// Whole rows to a chunk, compressed with LZF as pyuvdata does.
template <typename T>
void write_constant(hid_t file, const std::string& path, hid_t type, const hdf5::Shape& shape,
                    T value) {
  constexpr std::size_t chunk_samples = 1 << 16;
  const std::size_t step =
      std::clamp<std::size_t>(chunk_samples / (shape[1] * shape[2]), 1, shape[0]);
  const hdf5::Shape chunk = {step, shape[1], shape[2]};
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE), "set up HDF5");
  H5Pset_chunk(creation, 3, chunk.data());
  H5Pset_filter(creation, hdf5::lzf_filter, H5Z_FLAG_OPTIONAL, 0, nullptr);

  Dataset dataset(file, path, type, shape, creation);
  const std::vector<T> values(step * shape[1] * shape[2], value);
  for (std::size_t first = 0; first < shape[0]; first += step) {
    dataset.write({first, 0, 0}, {std::min<hsize_t>(step, shape[0] - first), shape[1], shape[2]},
                  type, values.data());
  }
  dataset.close();
}

Handle boolean_type() {
  Handle type(H5Tenum_create(H5T_NATIVE_INT8), "set up HDF5");
  for (const std::int8_t value : {std::int8_t{0}, std::int8_t{1}}) {
    H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value);
  }
  return type;
}

}  // namespace

std::unique_ptr<BlockSink> create(const Schedule& schedule, const std::vector<std::string>& history,
                                  const Destination& destination) {
  const hdf5::Lock lock;
  const hdf5::Shape shape = {schedule.rows(), schedule.observation.frequencies.size(),
                             schedule.observation.correlations.size()};
  const double bytes = hdf5::bytes_in(shape, sizeof(std::complex<float>));
  auto output =
      std::make_unique<Output>(destination, static_cast<std::uintmax_t>(std::min(bytes, 1e19)),
                               std::vector<SetupPlace>(1), "", history);
  at_place(destination.path.string(), [&] {
    const hid_t file = output->file();
    const HeaderWriter header(file);
    header.text("version", "1.2");
    write_telescope(file, schedule.array);
    if (const std::size_t count = schedule.array.antennas.size(); schedule.alt_az)
      hdf5::put_strings(file, "Header/mount_type", std::vector<std::string>(count, "alt-az"),
                        {count});
    write_setup(header, schedule);
    write_rows(header, schedule);
    write_centre(header, schedule.observation.phase_centre.value());
    write_constant(file, flags_path, boolean_type(), shape, std::int8_t{0});
    write_constant(file, weights_path, H5T_NATIVE_FLOAT, shape, 1.0F);
    output->set_visdata(
        {file, Output::visdata_draft, hdf5::memory_type<std::complex<float>>(), shape});
  });
  return output;
}

}  // namespace skymodel::io::uvh5
