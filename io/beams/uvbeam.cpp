#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "io/beams/beam_file.hpp"
#include "io/fits/fits_axes.hpp"
#include "io/text/parse.hpp"
#include "io/visibilities/conventions.hpp"

namespace skymodel::io {
namespace {

/// Where each of the two feeds is on the fourth axis, if it is there.
using FeedPlaces = std::array<std::optional<std::size_t>, 2>;

/// The axes after the two on the sky.
struct UvbeamShape {
  std::size_t planes, products, windows, vectors, parts;
};

/// From a card such as '[x, y]'.
std::vector<std::string> listed_in(const FitsFile& fits, const std::string& keyword) {
  const std::string text = lower_case(fits.text(keyword).value_or(""));
  const auto words = split_words(text, "[], '");
  return {words.begin(), words.end()};
}

std::optional<bool> read_x_orientation(const FitsFile& fits) {
  if (const auto name = fits.text("XORIENT")) return x_points_east_in(lower_case(*name));
  const std::vector<std::string> feeds = listed_in(fits, "FEEDLIST");
  const std::vector<std::string> angles = listed_in(fits, "FEEDANG");
  if (feeds.empty()) return {};
  if (is_one_of(feeds[0], {"e", "n"})) return feeds[0] == "e";
  if (angles.empty() || !is_one_of(feeds[0], {"x", "y"})) return {};
  const double northward = std::abs(std::cos(to_number(angles[0]).value_or(NAN)));
  if (northward < 0.01 || northward > 0.99) return (northward < 0.01) == (feeds[0] == "x");
  return {};
}

/// One of "xyrl" for each place on the fourth axis, "i" for Stokes I, or a space.
std::string read_feed_letters(const FitsFile& fits, const BeamFile& beam, std::size_t count) {
  std::string letters;
  if (beam.type == BeamFile::Type::power) {
    const double first = read_sample_axis(fits, 4, 1).first;
    const double step = fits.number("CDELT4").value_or(0);
    for (std::size_t index = 0; index < count; ++index) {
      const double code = first + static_cast<double>(index) * step;
      // AIPS's numbers for YY to I.
      letters += code >= -6 && code <= 1 ? "yx  lr i"[std::lround(code) + 6] : ' ';
    }
    return letters;
  }
  for (const std::string& name : listed_in(fits, "FEEDLIST")) {
    if (!is_one_of(name, {"x", "y", "r", "l", "e", "n"}))
      fail(ErrorKind::input, "FEEDLIST has {}, which is not x, y, r or l", quote(name));
    const bool is_x = (name == "e") == beam.x_points_east.value_or(false);
    letters += !is_one_of(name, {"e", "n"}) ? name[0] : is_x ? 'x' : 'y';
  }
  if (letters.size() == count) return letters;
  fail(ErrorKind::input, "FEEDLIST names {} feeds, but the array has {}", letters.size(), count);
}

/// Also sets the beam's feeds. The power of Stokes I serves for any feed.
FeedPlaces find_feeds(const std::string& letters, BeamFile& beam) {
  const std::string_view pair = letters.find_first_of("rl") == std::string::npos ? "xy" : "rl";
  FeedPlaces places;
  for (std::size_t feed = 0; feed < 2; ++feed) {
    const std::size_t place = std::min(letters.find(pair[feed]), letters.find('i'));
    if (place == std::string::npos) continue;
    places[feed] = place;
    beam.feeds += pair[feed];
  }
  if (contains(letters, "i")) beam.feeds = "i";
  if (!beam.feeds.empty()) return places;
  fail(ErrorKind::input, "the STOKES axis has no XX, YY, RR, LL or I");
}

void read_sky_axes(const FitsFile& fits, BeamFile& beam) {
  beam.x = read_sample_axis(fits, 1, degrees_per_unit(fits, 1) * degree);
  beam.y = read_sample_axis(fits, 2, degrees_per_unit(fits, 2) * degree);
  const double in_circle = 2 * pi / std::abs(beam.x.step);
  const double spare = static_cast<double>(beam.x.count) - in_circle;
  // The last azimuth may repeat the first.
  if (!(std::abs(spare) < 1e-3 || std::abs(spare - 1) < 1e-3)) {
    fail(ErrorKind::unsupported,
         "the azimuths go from {:g} to {:g} degrees, and must go once round the circle",
         beam.x.first / degree, beam.x.last() / degree);
  }
  beam.x.count = std::lround(in_circle);
  if (!(std::abs(beam.y.first) < 1e-9 && beam.y.step > 0)) {
    fail(ErrorKind::unsupported,
         "the zenith angles go from {:g} to {:g} degrees, and must rise from 0",
         beam.y.first / degree, beam.y.last() / degree);
  }
}

void require_plain_basis(FitsFile& fits, std::size_t area) {
  for (int hdu = 2; hdu <= fits.hdu_count(); ++hdu) {
    fits.select(hdu);
    if (lower_case(fits.text("EXTNAME").value_or("")) != "basisvec") continue;
    std::vector<double> basis(4 * area);
    read_finite_pixels(fits, 0, basis);
    for (std::size_t at = 0; at < basis.size(); ++at) {
      if (std::abs(basis[at] - (at / area % 3 == 0 ? 1 : 0)) < 1e-6) continue;
      fail(ErrorKind::unsupported,
           "BASISVEC is not the identity; give the field's parts along azimuth and zenith angle");
    }
  }
  fits.select(1);
}

/// `values` is [part][vector][product][pixel].
Jones matrix_at(const std::vector<double>& values, const UvbeamShape& shape,
                const FeedPlaces& feeds, bool power, std::size_t pixel) {
  const std::size_t area = values.size() / (shape.parts * shape.vectors * shape.products);
  const auto value = [&](std::size_t feed, std::size_t vector, std::size_t part) {
    if (!feeds[feed] || vector >= shape.vectors) return 0.0;
    return values[((part * shape.vectors + vector) * shape.products + *feeds[feed]) * area + pixel];
  };
  if (power) return {value(0, 0, 0) + value(0, 1, 0), 0, 0, value(1, 0, 0) + value(1, 1, 0)};
  const auto field = [&](std::size_t feed, std::size_t vector) {
    return std::complex(value(feed, vector, 0), -value(feed, vector, 1));
  };
  return {field(0, 0), field(0, 1), field(1, 0), field(1, 1)};
}

void divide_by_peak(std::vector<Jones>& samples, double frequency) {
  double peak = 0;
  for (const Jones& it : samples)
    peak = std::max({peak, std::norm(it.xx), std::norm(it.xy), std::norm(it.yx), std::norm(it.yy)});
  if (peak == 0) fail(ErrorKind::input, "the plane at {:.9g} MHz is all zero", frequency / 1e6);
  const double scale = 1 / std::sqrt(peak);
  for (Jones& it : samples) it = {scale * it.xx, scale * it.xy, scale * it.yx, scale * it.yy};
}

UvbeamShape read_uvbeam_shape(const FitsFile& fits, BeamFile& beam) {
  const std::string type = lower_case(fits.text("BTYPE").value_or(""));
  const std::string first_axis = axis_type(fits, 1);
  if (is_one_of(first_axis, {"pix_ind", "zenorth-x"})) {
    fail(ErrorKind::unsupported,
         "this UVBeam is in {} coordinates; put it on a grid of azimuth and zenith angle, with "
         "pyuvdata's UVBeam.interp",
         first_axis == "pix_ind" ? "HEALPix" : "orthoslant");
  }
  std::vector<long long> lengths = fits.image_shape();
  if (!is_one_of(type, {"efield", "power", "intensity"}) || first_axis != "azimuth" ||
      axis_type(fits, 2) != "zenangle" || axis_type(fits, 3) != "freq" || lengths.size() < 4 ||
      lengths.size() > 7 || std::ranges::count(lengths, 0) > 0) {
    fail(
        ErrorKind::input,
        "this is not a UVBeam, which has a BTYPE of efield or power and the axes AZIMUTH, ZENANGLE "
        "and FREQ; name eight FITS cubes in single quotes, as in 'beam_$(corr)_$(reim).fits'");
  }
  beam.type = type == "efield" ? BeamFile::Type::efield : BeamFile::Type::power;
  lengths.resize(7, 1);
  // pyuvdata writes the products of a real power beam along the axis that it labels IF.
  if (type != "efield" && lengths[3] == 1) std::swap(lengths[3], lengths[4]);
  const auto length = [&](int axis) { return static_cast<std::size_t>(lengths[axis - 1]); };
  const UvbeamShape shape = {length(3), length(4), length(5), length(6), length(7)};
  if (shape.windows > 1 || shape.products > 4 || shape.vectors > 2 || shape.parts > 2 ||
      (type == "efield" && shape.vectors * shape.parts != 4)) {
    fail(ErrorKind::unsupported,
         "there are {} products, {} windows, {} vectors and {} parts; an e-field must have 2 "
         "vectors and 2 parts, and any beam 1 window and up to 4 products",
         shape.products, shape.windows, shape.vectors, shape.parts);
  }
  return shape;
}

}  // namespace

BeamFile read_uvbeam(const std::filesystem::path& path, const WantedPlanes& wanted) {
  FitsFile fits(path);
  BeamFile beam = {.telescope = fits.text("TELESCOP").value_or(""),
                   .x_points_east = read_x_orientation(fits),
                   .mount = lower_case(fits.text("MNTSTA").value_or(""))};
  const UvbeamShape shape = read_uvbeam_shape(fits, beam);
  const bool power = beam.type == BeamFile::Type::power;
  read_sky_axes(fits, beam);
  const FeedPlaces feeds = find_feeds(read_feed_letters(fits, beam, shape.products), beam);
  const auto order = choose_planes(read_plane_frequencies(fits, 3), wanted, beam);
  const auto width = static_cast<std::size_t>(fits.image_shape().front());
  const std::size_t area = width * beam.y.count;
  if (!power) require_plain_basis(fits, area);

  const std::size_t images = shape.parts * shape.vectors * shape.products;
  std::vector<double> values(images * area);
  std::vector<Jones> samples(beam.x.count * beam.y.count);
  for (std::size_t plane = 0; plane < order.size(); ++plane) {
    for (std::size_t image = 0; image < images; ++image) {
      read_finite_pixels(fits, (image * shape.planes + order[plane]) * area,
                         {&values[image * area], area});
    }
    for (std::size_t at = 0; at < samples.size(); ++at) {
      const std::size_t pixel = at / beam.x.count * width + at % beam.x.count;
      samples[at] = matrix_at(values, shape, feeds, power, pixel);
    }
    divide_by_peak(samples, beam.frequencies[plane]);
    add_plane(plane, samples, beam);
  }
  return beam;
}

}  // namespace skymodel::io
