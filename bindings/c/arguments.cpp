#include "bindings/c/arguments.hpp"

#include "bindings/c/jones.hpp"
#include "core/base/limits.hpp"
#include "core/sky/polarisation.hpp"
#include "engine/options.hpp"

namespace skymodel::c {
namespace {

std::vector<Antenna> antennas_from(const skymodel_antenna* first, std::size_t count) {
  std::vector<Antenna> antennas;
  for (const skymodel_antenna& given : sized_array(first, count, "an antenna")) {
    if (given.reserved != 0) fail(ErrorKind::usage, "an antenna's reserved field must be 0");
    Antenna antenna = {given.name != nullptr ? given.name : "", std::to_array(given.position),
                       choice(given.mount, Mount::waveguide_left, "the mount"), given.diameter};
    if (const double* const angles = given.feed_angles)
      antenna.feed_angles = {angles[0], angles[1], angles[2], angles[3]};
    antennas.push_back(std::move(antenna));
  }
  return antennas;
}

/// Dense, if the strides are all zero.
template <typename T, std::size_t Rank>
View<T, Rank> view_from(T* first, const std::array<std::size_t, Rank>& shape,
                        const std::array<std::ptrdiff_t, Rank>& strides) {
  if (strides == std::array<std::ptrdiff_t, Rank>{}) return {first, shape};
  return {first, shape, strides};
}

/// Whether a type is SKYMODEL_DOUBLE, and not SKYMODEL_FLOAT.
bool is_double(int type, std::string_view name) {
  if (type == SKYMODEL_FLOAT || type == SKYMODEL_DOUBLE) return type == SKYMODEL_DOUBLE;
  fail(ErrorKind::usage, "{} is {}; it must be SKYMODEL_FLOAT or SKYMODEL_DOUBLE", name, type);
}

}  // namespace

Observation observation_from(const skymodel_observation* pointer) {
  const skymodel_observation given =
      sized(pointer, "the observation", offsetof(skymodel_observation, antennas));
  if (given.reserved != 0) fail(ErrorKind::usage, "the observation's reserved field must be 0");
  Observation observation = {
      .phase_centre = direction_from(given.phase_centre),
      .frequencies =
          copied(given.frequencies, given.channel_count, limits::channels, "frequencies"),
      .pol_convention = choice(given.pol_convention, PolConvention::sum, "the convention"),
      .tracking = choice(given.tracking, Tracking::unprojected, "the tracking"),
      .sign = choice(given.sign, PhaseSign::minus, "the sign"),
      .antennas = antennas_from(given.antennas, given.antenna_count),
      .jones = jones_terms_from(given.jones, given.jones_count)};
  if (given.gains != nullptr) observation.jones.push_back(gains_from(given.gains));
  if (given.channel_widths != nullptr) {
    observation.channel_widths.assign(given.channel_widths,
                                      given.channel_widths + given.channel_count);
  }
  if (given.correlation_count == 0 && given.correlations == nullptr) return observation;
  observation.correlations.clear();
  for (const int code :
       copied(given.correlations, given.correlation_count, limits::correlations, "correlations")) {
    observation.correlations.push_back(correlation_of_code(code));
  }
  return observation;
}

Options options_from(const skymodel_options* pointer) {
  if (pointer == nullptr) return {};
  const skymodel_options given = sized(pointer, "the options");
  if (given.threads > static_cast<std::size_t>(limits::threads)) {
    fail(ErrorKind::usage, "the thread count is {}; the limit is {}", given.threads,
         limits::threads);
  }
  Options options = {.threads = static_cast<int>(given.threads),
                     .time_smearing = given.time_smearing != 0,
                     .bandwidth_smearing = given.bandwidth_smearing != 0};
  if (given.device != nullptr) options.device = given.device;
  if (given.method != nullptr) options.method = method_named(given.method);
  if (given.accuracy != 0) options.accuracy = given.accuracy;
  if (given.memory != 0) options.memory = given.memory;
  if (given.expected_rows != 0) options.expected_rows = given.expected_rows;
  for (std::size_t row = 0; row < given.typical_rows; ++row) {
    const double* const uvw = &required(given.typical_uvw, "typical_uvw") + 3 * row;
    options.typical_uvw.push_back({uvw[0], uvw[1], uvw[2]});
  }
  if (given.progress != nullptr) {
    options.progress = [progress = given.progress, user = given.user](double done, double total) {
      if (progress(done, total, user) != 0) throw Cancelled();
    };
  }
  return options;
}

Image geometry_from(const skymodel_image& given) {
  if (given.width > limits::pixels / std::max<std::size_t>(given.height, 1)) {
    fail(ErrorKind::usage, "the image is {} x {}; the limit is {} pixels", given.width,
         given.height, limits::pixels);
  }
  return {.width = given.width,
          .height = given.height,
          .corner = {given.l, given.m, direction_from(given.origin)},
          .step_x = std::to_array(given.step_x),
          .step_y = std::to_array(given.step_y)};
}

VisibilityBlock block_from(const skymodel_block* pointer, const Axes& axes) {
  const skymodel_block given = sized(pointer, "the block", offsetof(skymodel_block, times));
  const std::size_t rest = axes.channels - std::min(axes.channels, given.first_channel);
  const std::array shape = {given.rows, given.channel_count != 0 ? given.channel_count : rest,
                            axes.correlations};
  VisibilityBlock block = {.uvw_to_metres = given.uvw_to_metres != 0 ? given.uvw_to_metres : 1,
                           .first_channel = given.first_channel};
  const auto set_uvw = [&](const auto* first) {
    block.uvw = view_from(first, {given.rows, 3}, std::to_array(given.uvw_strides));
  };
  const auto set_data = [&](auto* first) {
    block.data = view_from(first, shape, std::to_array(given.data_strides));
  };
  is_double(given.uvw_type, "uvw_type") ? set_uvw(static_cast<const double*>(given.uvw))
                                        : set_uvw(static_cast<const float*>(given.uvw));
  is_double(given.data_type, "data_type") ? set_data(static_cast<std::complex<double>*>(given.data))
                                          : set_data(static_cast<std::complex<float>*>(given.data));
  if (given.flags != nullptr) {
    block.flags = view_from(given.flags, shape, std::to_array(given.flag_strides));
  }
  if (given.weights != nullptr) {
    block.weights = view_from(given.weights, shape, std::to_array(given.weight_strides));
  }
  const auto set_column = [&](auto& column, const auto* first, std::ptrdiff_t stride) {
    if (first != nullptr) column = view_from(first, {given.rows}, std::array{stride});
  };
  set_column(block.intervals, given.intervals, given.interval_stride);
  set_column(block.times, given.times, given.time_stride);
  set_column(block.antenna1, given.antenna1, given.antenna1_stride);
  set_column(block.antenna2, given.antenna2, given.antenna2_stride);
  if (given.cuda_stream != nullptr) {
    std::memcpy(static_cast<void*>(&block.cuda_stream.emplace()), given.cuda_stream, sizeof(void*));
  }
  return block;
}

}  // namespace skymodel::c
