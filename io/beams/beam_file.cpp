#include "io/beams/beam_file.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <numeric>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "io/fits/fits_axes.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

/// Matrices in the planes that are kept. Each takes about 200 bytes while a beam is set up.
constexpr std::size_t most_beam_samples = 100'000'000;

}  // namespace

bool is_cube_pattern(std::string_view name) {
  return contains(name, "$(");
}

bool is_beam_file(const std::filesystem::path& path) {
  std::error_code missing;
  if (!is_regular_file(path, missing)) return is_cube_pattern(path.string());
  std::string head(2880, ' ');
  std::ifstream(path, std::ios::binary).read(head.data(), std::ssize(head));
  if (!head.starts_with(FitsFile::magic)) return false;
  head = lower_case(head);
  const auto has_card = [&](std::string_view keyword, std::string_view value) {
    return contains(head, fmt::format("{:8}= '{}", keyword, value));
  };
  // One cube of eight counts, so that the error says how to name them all.
  return has_card("ctype1", "px ") || has_card("ctype1", "l ") ||
         (has_card("coordsys", "") && (has_card("btype", "efield") || has_card("btype", "power")));
}

std::string axis_type(const FitsFile& fits, int axis) {
  return lower_case(trim(fits.text(fmt::format("CTYPE{}", axis)).value_or("")));
}

SampleAxis read_sample_axis(const FitsFile& fits, int axis, double unit) {
  const auto card = [&](std::string_view name) {
    const auto value = fits.number(fmt::format("{}{}", name, axis));
    if (!value) fail(ErrorKind::input, "the header has no {}{}", name, axis);
    return *value;
  };
  const auto count = static_cast<std::size_t>(fits.image_shape().at(axis - 1));
  const double offset = 1 - card("CRPIX");
  const double step = count > 1 || offset != 0 ? unit * card("CDELT") : 0;
  const SampleAxis it = {unit * card("CRVAL") + offset * step, step, count};
  if (count == 0 || !std::isfinite(it.last()) || (count > 1 && !(std::abs(step) > 1e-12)))
    fail(ErrorKind::input, "axis {} has no extent; check NAXIS{} and CDELT{}", axis, axis, axis);
  return it;
}

std::vector<double> read_plane_frequencies(const FitsFile& fits, int axis) {
  const bool listed = fits.number("GFREQ1").has_value();
  const SampleAxis regular =
      listed ? SampleAxis{.count = static_cast<std::size_t>(fits.image_shape().at(axis - 1))}
             : read_sample_axis(fits, axis, hertz_per_unit(fits, axis));
  std::vector<double> frequencies;
  for (std::size_t plane = 0; plane < regular.count; ++plane) {
    const auto frequency = listed ? fits.number(fmt::format("GFREQ{}", plane + 1))
                                  : regular.first + static_cast<double>(plane) * regular.step;
    if (!frequency) fail(ErrorKind::input, "the header has GFREQ1 but no GFREQ{}", plane + 1);
    if (!(*frequency > 0 && *frequency <= limits::frequency_hz))
      fail(ErrorKind::input, "plane {} has a frequency of {:g} Hz", plane + 1, *frequency);
    frequencies.push_back(*frequency);
  }
  return frequencies;
}

void read_finite_pixels(const FitsFile& fits, std::size_t first, std::span<double> pixels) {
  fits.read_pixels(first, pixels);
  const auto bad = std::ranges::find_if(pixels, [](double it) { return !(std::abs(it) < 1e30); });
  if (bad == pixels.end()) return;
  fail(ErrorKind::input, "value {} of the array is {:g}; set blank pixels to zero",
       first + (bad - pixels.begin()) + 1, *bad);
}

std::vector<std::size_t> choose_planes(const std::vector<double>& frequencies,
                                       const WantedPlanes& wanted, BeamFile& beam) {
  std::vector<std::size_t> order(frequencies.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t plane) { return frequencies[plane]; });
  std::vector<double>& sorted = beam.frequencies;
  for (const std::size_t plane : order) sorted.push_back(frequencies[plane]);
  if (sorted.empty()) fail(ErrorKind::input, "there are no planes");
  if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end())
    fail(ErrorKind::input, "two planes are at {:.9g} MHz", *twice / 1e6);
  if (beam.x.count < 2 || beam.y.count < 2)
    fail(ErrorKind::input, "a beam needs at least two samples along each of its axes on the sky");

  if (wanted.highest > 0) {
    const std::size_t below = std::ranges::upper_bound(sorted, wanted.lowest) - sorted.begin();
    const std::size_t above = std::ranges::lower_bound(sorted, wanted.highest) - sorted.begin();
    beam.kept.first = below - std::min(below, wanted.margin + 1);
    beam.kept.count = std::min(above + wanted.margin + 1, sorted.size()) - beam.kept.first;
  }
  const std::size_t size = std::max<std::size_t>(beam.kept.count, 1) * beam.x.count * beam.y.count;
  if (size > most_beam_samples) {
    fail(ErrorKind::unsupported,
         "the planes for this band have {} samples, and the limit is {}; use fewer planes or "
         "coarser pixels",
         size, most_beam_samples);
  }
  if (beam.kept.count > 0) beam.samples.reserve(size);
  for (const char feed : beam.feeds) beam.contents.add(feed);
  beam.contents.add({beam.x.first, beam.x.step, beam.y.first, beam.y.step,
                     static_cast<double>(beam.x.count), static_cast<double>(beam.type)});
  return order;
}

void add_plane(std::size_t plane, const std::vector<Jones>& samples, BeamFile& beam) {
  beam.contents.add(beam.frequencies[plane]);
  for (const Jones& it : samples) {
    for (const auto value : {it.xx, it.xy, it.yx, it.yy})
      beam.contents.add({value.real(), value.imag()});
  }
  if (plane >= beam.kept.first && plane < beam.kept.end())
    beam.samples.insert(beam.samples.end(), samples.begin(), samples.end());
}

}  // namespace skymodel::io
