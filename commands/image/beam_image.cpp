#include "commands/image/beam_image.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "commands/image/image_output.hpp"
#include "core/base/fail.hpp"
#include "core/base/stopwatch.hpp"
#include "core/base/units.hpp"
#include "core/sky/image.hpp"
#include "io/beams/array.hpp"
#include "io/beams/beams.hpp"
#include "pipeline/checks/warning_log.hpp"
#include "pipeline/files.hpp"

namespace skymodel::commands {
namespace {

/// The selected channel that is nearest the middle of the band, and its setup.
std::pair<double, std::size_t> middle_channel(const io::Selection& selection) {
  const double middle = (selection.lowest_frequency + selection.highest_frequency) / 2;
  std::pair<double, std::size_t> best = {INFINITY, 0};
  for (std::size_t setup = 0; setup < selection.setups.size(); ++setup) {
    if (selection.setups[setup].rows == 0) continue;
    for (const double it : selection.selected(setup, &io::SpectralSetup::frequencies)) {
      if (std::abs(it - middle) < std::abs(best.first - middle)) best = {it, setup};
    }
  }
  return best;
}

/// The median of the selected times, and an even sample of the antennas that have selected rows.
JonesTerm::Request middle_request(const io::Selection& selection, double frequency) {
  constexpr std::size_t most_antennas = 64;
  const auto unlisted = static_cast<std::int32_t>(selection.description.antennas.size());
  std::set<double> times;
  std::set<std::int32_t> antennas;
  selection.visit_rows_without_uvw([&](const io::RowLabel& row, std::size_t /*number*/) {
    if (io::is_plausible_time(row.time)) times.insert(row.time);
    for (const std::int32_t it : {row.antenna1, row.antenna2})
      antennas.insert(it < 0 ? unlisted : std::min(it, unlisted));
  });
  if (times.empty()) fail(ErrorKind::input, "a beam needs the rows' times, and the file has none");
  JonesTerm::Request request = {.time = *std::next(times.begin(), std::ssize(times) / 2),
                                .frequencies = {frequency},
                                .tolerance = 1e-6};
  const std::size_t step = divide_up(antennas.size(), most_antennas);
  for (std::size_t index = 0; const std::int32_t antenna : antennas) {
    if (index++ % step == 0) request.antennas.push_back(antenna);
  }
  return request;
}

/// A beam's response to an unpolarised source of 1 Jy.
class BeamPower {
 public:
  BeamPower(std::shared_ptr<const JonesTerm> term, JonesTerm::Request request)
      : term_(std::move(term)), request_(std::move(request)) {
    if (term_->properties().same_for_all_antennas) request_.antennas.resize(1);
  }

  /// At direction cosines about a centre.
  std::vector<double> at(const Direction& centre, const std::vector<Position>& places) {
    const Triad triad = triad_at(centre);
    request_.directions.clear();
    for (const Position& it : places) {
      const double n = std::sqrt(std::max(1 - it.l * it.l - it.m * it.m, 0.0));
      request_.directions.push_back(
          normalised(plus(plus(plus({}, it.l, triad.east), it.m, triad.north), n, triad.centre)));
    }
    const JonesTerm::Table table = buffer_.evaluate(*term_, request_);
    std::vector<double> powers(places.size());
    for (std::size_t antenna = 0; antenna < table.shape[0]; ++antenna) {
      for (std::size_t index = 0; index < powers.size(); ++index) {
        const auto [xx, xy, yx, yy] = matrix_in(table, antenna, 0, index);
        powers[index] += (std::norm(xx) + std::norm(xy) + std::norm(yx) + std::norm(yy)) /
                         static_cast<double>(2 * table.shape[0]);
      }
    }
    return powers;
  }

  /// As a direction cosine. It is 1 if the power never falls so far.
  double half_power_radius(const Direction& pointing) {
    const double half = at(pointing, {{}}).front() / 2;
    std::vector<Position> ring(16);
    double radius = milliarcsecond;
    while (radius < 1) {
      for (std::size_t index = 0; index < ring.size(); ++index) {
        const auto place = std::polar(radius, pi / 8 * static_cast<double>(index));
        ring[index] = {place.real(), place.imag()};
      }
      const std::vector<double> powers = at(pointing, ring);
      if (std::reduce(powers.begin(), powers.end()) < 16 * half) break;
      radius *= 1.1;
    }
    return std::min(radius, 1.0);
  }

 private:
  std::shared_ptr<const JonesTerm> term_;
  JonesTerm::Request request_;
  JonesBuffer buffer_;
};

}  // namespace

BeamImageSummary write_beam_image(const std::filesystem::path& input, const ImageRequest& request,
                                  const io::FileOptions& options) {
  const Stopwatch stopwatch;
  is_png(options.output);
  if (request.centre || request.stokes != StokesParameter::i || request.robust || request.psf ||
      !(request.weighting + request.channel_range + request.uv_range).empty()) {
    fail(ErrorKind::usage,
         "--centre, --stokes, --weight, --robust, --psf, --channel-range and --uv-range are for an "
         "image of the data, and not for --show-beam");
  }
  io::require_distinct(options.output, {input});
  const auto file = io::open_visibility_file(input, {.column = options.data_column,
                                                     .with_antennas = true,
                                                     .wait = options.wait,
                                                     .x_feed = options.x_feed});
  const io::Description& description = file->description();
  require_one_field(options, description);
  const io::Selection selection(*file, options);
  const io::Field& field = *selection.fields.front();
  const auto [frequency, setup] = middle_channel(selection);
  const JonesTerm::Request middle =
      at_place(input.string(), [&, at = frequency] { return middle_request(selection, at); });

  const io::Beams beams(options, *file);
  BeamPower power(product_of(beams.terms_for(field, description.setups[setup], {frequency})),
                  middle);
  const Pointing pointing = io::pointing_of(field, description, options);
  const Direction centre =
      io::is_drifting(field)
          ? io::pointing_of(field, description, {.pointing = "zenith"}).direction()
          : field.centre.value();
  Framing framing = {request.size > 0 ? request.size : 512, request.scale};
  if (framing.scale == 0) {
    // That reaches past the first sidelobe of a dish.
    const Direction axis = pointing.direction_at(middle.time);
    const double reach = separation(centre, axis) + 5 * power.half_power_radius(axis);
    framing.scale = 2 * std::min(reach, 1.0) / static_cast<double>(framing.size);
  }

  ImageOutput output(options, framing);
  output.start({.caption = {.source = source_text(input, {}),
                            .content = fmt::format("Beam {}, {:.6g} MHz, {} UTC", beams.name(),
                                                   frequency / 1e6, io::iso_time(middle.time)),
                            .centre = field.centre},
                .time = middle.time,
                .beam_frequency = frequency},
               selection);
  const Image frame = framing.image();
  std::vector<Position> row(framing.size);
  for (std::size_t y = 0; y < framing.size; ++y) {
    for (std::size_t x = 0; x < framing.size; ++x)
      row[x] = position_of(frame, static_cast<double>(x), static_cast<double>(y));
    std::vector<double> pixels = power.at(centre, row);
    output.add_rows(y, pixels, 1);
  }

  BeamImageSummary summary = {{.framing = framing}, beams.name(), frequency, middle.time};
  io::WarningLog log(options);
  log.warn(beams.warnings(selection.fields));
  log.check();
  output.finish(summary.image);
  log.copy_to(summary.image);
  summary.image.seconds_total = stopwatch.seconds();
  return summary;
}

}  // namespace skymodel::commands
