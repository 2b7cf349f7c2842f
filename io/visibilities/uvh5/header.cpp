#include "io/visibilities/uvh5/header.hpp"

#include <map>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/validate.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/conventions.hpp"
#include "io/visibilities/uvh5/rows.hpp"

namespace skymodel::io::uvh5 {
namespace {

using hdf5::Dataset;
using hdf5::Shape;

std::size_t read_count(hid_t file, const std::string& name, std::size_t limit) {
  const auto value = Dataset(file, "Header/" + name).scalar<std::int64_t>();
  if (value < 1 || static_cast<std::size_t>(value) > limit) {
    fail(ErrorKind::input, "Header/{} is {}; it must be from 1 to {}", name, value, limit);
  }
  return value;
}

void read_sample_type(const Dataset& visdata, Header& header) {
  const hid_t type = visdata.type();
  if (H5Tget_class(type) == H5T_COMPOUND && H5Tget_nmembers(type) == 2 &&
      H5Tget_member_index(type, "r") >= 0 && H5Tget_member_index(type, "i") >= 0) {
    const hdf5::Handle part(H5Tget_member_type(type, 0), "read the type of Data/visdata");
    const hdf5::Handle other(H5Tget_member_type(type, 1), "read the type of Data/visdata");
    const std::size_t bits = 8 * H5Tget_size(part);
    const bool floating = H5Tget_class(part) == H5T_FLOAT && (bits == 32 || bits == 64);
    header.integer = H5Tget_class(part) == H5T_INTEGER && bits <= 32;
    header.in_double = header.integer || bits == 64;
    header.description.sample_type =
        header.integer ? fmt::format("int{}", bits) : fmt::format("complex{}", 2 * bits);
    if ((floating || header.integer) && H5Tequal(part, other) > 0) return;
  }
  fail(ErrorKind::input, "{} must be a compound {{r, i}} of float32, float64 or int32",
       visdata_path);
}

std::vector<std::int64_t> read_list(hid_t file, const std::string& name, std::size_t size,
                                    std::string_view because) {
  const Dataset dataset(file, "Header/" + name);
  dataset.require_shape({size}, because);
  return dataset.values<std::int64_t>(size);
}

/// In a flex-pol file each window has a correlation of its own. Returns each channel's code.
std::vector<std::int64_t> read_flex_codes(hid_t file, std::size_t windows, std::size_t channels) {
  const auto ids = read_list(file, "spw_array", windows, "Nspws");
  const auto codes = read_list(file, "flex_spw_polarization_array", windows, "Nspws");
  std::map<std::int64_t, std::int64_t> code_of;
  for (std::size_t window = 0; window < windows; ++window) code_of[ids[window]] = codes[window];

  auto result = read_list(file, "flex_spw_id_array", channels, "Nfreqs");
  for (std::int64_t& value : result) {
    if (!code_of.contains(value)) {
      fail(ErrorKind::input, "Header/flex_spw_id_array has the window {}, and spw_array does not",
           value);
    }
    value = code_of[value];
  }
  return result;
}

/// One for each channel of each window on the window axis, which only the old 4-D shape has.
/// Only smearing needs them, so damage just leaves none.
std::vector<double> read_widths(hid_t file, std::size_t axis_windows, std::size_t channels) try {
  const auto stored = Dataset(file, "Header/channel_width").values<double>(axis_windows * channels);
  if (stored.size() != 1 && stored.size() != channels && stored.size() != axis_windows * channels) {
    return {};
  }
  std::vector<double> widths(axis_windows * channels);
  for (std::size_t index = 0; index < widths.size(); ++index) {
    widths[index] = std::abs(stored[index % stored.size()]);
  }
  return widths;
} catch (const Error&) {
  return {};
}

/// The same for the ids of their windows, which only a choice of windows needs.
std::vector<int> read_window_ids(hid_t file, std::size_t windows, std::size_t axis_windows,
                                 std::size_t channels) try {
  if (windows > axis_windows) {
    const auto ids = read_list(file, "flex_spw_id_array", channels, "Nfreqs");
    return {ids.begin(), ids.end()};
  }
  const auto listed = hdf5::exists(file, "Header/spw_array")
                          ? read_list(file, "spw_array", windows, "Nspws")
                          : std::vector<std::int64_t>();
  std::vector<int> ids;
  for (std::size_t window = 0; window < axis_windows; ++window) {
    ids.insert(ids.end(), channels, static_cast<int>(listed.empty() ? window : listed[window]));
  }
  return ids;
} catch (const Error&) {
  return {};
}

void read_setups(hid_t file, std::size_t axis_windows, std::size_t channels,
                 std::size_t correlations, Header& header) {
  const Dataset dataset(file, "Header/freq_array");
  dataset.require_shape(dataset.shape().size() == 1 && axis_windows == 1
                            ? Shape{channels}
                            : Shape{axis_windows, channels},
                        "Nfreqs");
  const auto frequencies = dataset.values<double>(limits::channels);
  at_place(dataset.path(), [&] { validate(Observation{.frequencies = frequencies}); });

  const auto widths = read_widths(file, axis_windows, channels);
  const auto windows = read_window_ids(file, header.description.windows, axis_windows, channels);

  const auto add_setup = [&](SetupPlace place, std::size_t count, const auto& codes) {
    const auto cut = [&](const auto& all, auto& part) {
      if (all.empty()) return;
      const auto* const first = &all[place.window * channels + place.first_channel];
      part.assign(first, first + count);
    };
    SpectralSetup& setup = header.description.setups.emplace_back();
    cut(frequencies, setup.frequencies);
    cut(widths, setup.widths);
    cut(windows, setup.windows);
    for (const std::int64_t code : codes) setup.labels.push_back(correlation_of_code(code));
    header.places.push_back(place);
  };

  if (!hdf5::exists(file, "Header/flex_spw_polarization_array")) {
    const auto codes = read_list(file, "polarization_array", correlations, "Npols");
    at_place("Header/polarization_array", [&] {
      for (std::size_t window = 0; window < axis_windows; ++window)
        add_setup({window, 0}, channels, codes);
    });
    return;
  }
  if (correlations != 1 || axis_windows != 1) {
    fail(ErrorKind::input, "Header/flex_spw_polarization_array needs Npols = 1, and it is {}",
         correlations);
  }
  const auto codes = read_flex_codes(file, header.description.windows, channels);
  at_place("Header/flex_spw_polarization_array", [&] {
    for (std::size_t first = 0, end = 0; first < channels; first = end) {
      while (end < channels && codes[end] == codes[first]) ++end;
      add_setup({0, first}, end - first, std::array{codes[first]});
    }
  });
}

void read_time_system(hid_t file, Header& header) {
  const std::string system = hdf5::optional_text(file, "Header/timesys");
  if (is_one_of(lower_case(trim(system)), {"", "utc"})) return;
  header.times_in_utc = false;
  header.description.names.time += fmt::format(" in UTC (Header/timesys is {})", quote(system));
}

/// Damage is noted and not thrown, since phased rows need none of this.
Site read_site(hid_t file) try {
  const std::string frame = lower_case(hdf5::optional_text(file, "Header/telescope_frame"));
  if (!frame.empty() && frame != "itrs") {
    fail(ErrorKind::input, "Header/telescope_frame is {}, not itrs", quote(frame));
  }
  const auto within = [&](const std::string& path, double limit) {
    const auto value = Dataset(file, path).scalar<double>();
    if (!(std::abs(value) <= limit)) {
      fail(ErrorKind::input, "{} is {}; it must be within {:g} of 0", path, value, limit);
    }
    return value;
  };
  std::vector<double> stated;
  OptionalColumn(file, "Header/dut1", 1).read(0, 1, stated);
  return {{within("Header/longitude", 360) * degree, within("Header/latitude", 90) * degree,
           within("Header/altitude", 1e5)},
          stated.front(),
          ""};
} catch (const Error& error) {
  return {.fault = error.what()};
}

}  // namespace

Header read_header(hid_t file, std::optional<XFeed> x_feed) {
  if (!hdf5::exists(file, "Header") || !hdf5::exists(file, visdata_path)) {
    fail(ErrorKind::input, "this HDF5 file is not UVH5: it needs Header and {}", visdata_path);
  }
  Header header;
  Description& description = header.description;
  description.format = "uvh5";
  const std::size_t rows = description.rows = read_count(file, "Nblts", limits::rows);
  const std::size_t channels = read_count(file, "Nfreqs", limits::channels);
  const std::size_t correlations = read_count(file, "Npols", limits::correlations);
  description.windows = read_count(file, "Nspws", limits::channels);

  // `version` and `flex_spw` are often absent, so the rank decides.
  const Dataset visdata(file, visdata_path);
  Shape shape = {rows, channels, correlations};
  std::size_t axis_windows = 1;
  if (visdata.shape().size() == 4) {
    if (visdata.shape()[1] != 1) axis_windows = description.windows;
    shape.insert(shape.begin() + 1, axis_windows);
  }
  for (const std::string& path : {visdata_path, flags_path, weights_path}) {
    Dataset(file, path).require_shape(shape, "Nblts, Nfreqs and Npols");
  }
  read_sample_type(visdata, header);
  description.unwritten = H5Dget_storage_size(visdata.id()) == 0;

  const Dataset uvw(file, "Header/uvw_array");
  uvw.require_shape({rows, 3}, "Nblts");
  uvw.require_stored();
  description.uvw_name = uvw.path();
  Dataset(file, "Header/ant_1_array").require_shape({rows}, "Nblts");
  Dataset(file, "Header/ant_2_array").require_shape({rows}, "Nblts");

  read_setups(file, axis_windows, channels, correlations, header);
  description.telescope = hdf5::optional_text(file, "Header/telescope_name");
  const Feeds feeds = read_feeds(file, x_feed, description);
  description.feeds = feeds.layout;
  description.shared_feed_angles = feeds.shared;
  for (SpectralSetup& setup : description.setups) {
    for (const Correlation label : setup.labels) {
      setup.correlations.push_back(meaning_of(label, feeds.x_points_east));
    }
  }
  description.names = {
      times_path, intervals_path, "Header/channel_width",
      description.windows > axis_windows ? "Header/flex_spw_id_array" : "Header/spw_array"};
  if_readable([&] { read_time_system(file, header); });
  description.site = read_site(file);
  read_antennas(file, feeds, header);

  description.fields = read_fields(file, rows);
  for (Field& field : description.fields) field.cells = field.rows * axis_windows * channels;
  description.units = hdf5::optional_text(file, "Header/vis_units");
  description.history = hdf5::optional_text(file, history_path);
  const std::string convention = hdf5::optional_text(file, "Header/pol_convention");
  description.convention =
      at_place("Header/pol_convention", [&] { return convention_named(convention); });
  return header;
}

Correlation meaning_of(Correlation label, bool x_points_east) {
  return with_cross_hands_swapped(x_points_east ? with_x_and_y_swapped(label) : label);
}

}  // namespace skymodel::io::uvh5
