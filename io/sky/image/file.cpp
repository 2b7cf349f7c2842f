#include "io/sky/image/file.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/base/fail.hpp"
#include "core/base/limits.hpp"
#include "core/base/text.hpp"
#include "io/fits/fits_axes.hpp"
#include "io/fits/wcs.hpp"
#include "io/hash.hpp"
#include "io/sky/casa/image.hpp"
#include "io/sky/component_parts.hpp"
#include "io/sky/readers.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

constexpr double most_planes_in_file = 1 << 16;

bool has_pixels(const FitsFile& fits) {
  const auto shape = fits.image_shape();
  return shape.size() >= 2 && std::ranges::min(shape) > 0;
}

/// Selects the first HDU that has pixels, and returns its number.
int select_image(FitsFile& fits) {
  for (int hdu = 1; hdu <= fits.hdu_count(); ++hdu) {
    fits.select(hdu);
    const auto name = fits.text("EXTNAME");
    if (fits.text("GROUPS") == "T" || name == "AIPS UV" || name == "UV_DATA") {
      fail(ErrorKind::input,
           "this FITS file holds visibilities, and no model; check the order of the files");
    }
    if (has_pixels(fits)) return hdu;
  }
  fail(ErrorKind::unsupported,
       "this FITS file has no image and no AIPS CC table; if it is a catalogue, leave out "
       "--model-format");
}

std::size_t count_planes(const std::vector<long long>& shape) {
  double planes = 1;
  for (const long long length : std::span(shape).subspan(2)) planes *= static_cast<double>(length);
  const double pixels = static_cast<double>(shape[0]) * static_cast<double>(shape[1]);
  if (pixels > limits::pixels || planes > most_planes_in_file) {
    fail(ErrorKind::unsupported,
         "the image is {} pixels, and the limit is {} planes of {} pixels; split it up",
         fmt::join(shape, " x "), most_planes_in_file, limits::pixels);
  }
  return static_cast<std::size_t>(planes);
}

/// AIPS adds the frame, as in FREQ-LSR. Other endings mean that the axis is not linear.
bool is_linear_frequency(std::string_view type) {
  return is_one_of(type, {"FREQ", "FREQUENCY", "FREQ-OBS", "FREQ-HEL", "FREQ-LSR"});
}

/// Labels the planes by one axis, along which they are `stride` apart.
void read_axis(const FitsFile& fits, int axis, std::size_t length, std::size_t stride,
               ImageFile& image) {
  std::vector<ImagePlane>& planes = image.planes;
  const std::string type = fits.text(fmt::format("CTYPE{}", axis)).value_or("");
  const bool is_stokes = type == "STOKES";
  if (!is_stokes && !is_linear_frequency(type)) {
    if (length == 1) return;
    fail(ErrorKind::unsupported,
         "axis {} is {} and has {} planes; only a linear FREQ axis and a STOKES axis may have "
         "several, so convert it, or export one plane",
         axis, quote(type), length);
  }
  const double value = reference_value(fits, axis, "");
  const Wcs wcs(fits);
  const double step = wcs.own_step(axis).value_or(is_stokes ? 1 : 0);
  const double pixel = wcs.reference_pixel(axis, length, step, image.warnings);
  if (step == 0 && length > 1) {
    fail(ErrorKind::input, "the {} axis has {} planes and no step; restore CDELT{} in the header",
         type, length, axis);
  }
  const double hertz = is_stokes ? 1 : hertz_per_unit(fits, axis);
  for (std::size_t index = 0; index < planes.size(); ++index) {
    const std::size_t along = index / stride % length;
    const double coordinate = value + (static_cast<double>(along + 1) - pixel) * step;
    ImagePlane& plane = planes[index];
    if (is_stokes) {
      plane.correlation = correlation_of(coordinate);
      continue;
    }
    plane.frequency = coordinate * hertz;
    plane.bandwidth = std::abs(step) * hertz;
    const bool unstated = plane.frequency == 0 && length == 1;
    if (!unstated && !(plane.frequency > 0 && plane.frequency <= limits::frequency_hz)) {
      fail(ErrorKind::input, "axis {} puts a plane at {} Hz; it must be above 0 and at most {:g}",
           axis, plane.frequency, limits::frequency_hz);
    }
  }
}

/// Only their names tell Taylor terms from fluxes: CASA's ".tt1", and ASKAPsoft's ".taylor.1".
int taylor_term_of(const std::filesystem::path& path) {
  const std::string name = (path / "").parent_path().filename().string();
  std::string_view previous;
  for (const std::string_view part : split_words(name, ".")) {
    const std::string_view digits = previous == "taylor"     ? part
                                    : part.starts_with("tt") ? part.substr(2)
                                                             : "";
    if (digits.size() == 1 && is_digit(digits.front())) return digits.front() - '0';
    previous = part;
  }
  return 0;
}

void read_planes(const FitsFile& fits, std::vector<long long> shape, ImageFile& image) {
  image.planes.assign(count_planes(shape),
                      {.correlation = correlation_on_card(fits, image.warnings),
                       .frequency = frequency_on_card(fits),
                       .term = taylor_term_of(image.path)});
  // A header may describe axes beyond NAXIS. AIPS allows seven.
  shape.resize(std::max<std::size_t>(shape.size(), 7), 1);
  std::size_t stride = 1;
  for (int axis = 3; axis <= std::ssize(shape); ++axis) {
    read_axis(fits, axis, shape[axis - 1], stride, image);
    stride *= shape[axis - 1];
  }
}

/// Any number in a unit is a factor, but for the power in "pixel-1".
bool has_factor(std::string unit) {
  if (const std::size_t power = unit.rfind("-1"); power != std::string::npos && power > 0) {
    unit.erase(power, 2);
  }
  return std::ranges::any_of(unit, is_digit);
}

/// Returns whether the unit may be per beam, which WSClean writes for some of its models too.
bool read_unit(const FitsFile& fits, const ModelOptions& options, ImageFile& image) {
  std::optional<std::string> stated = fits.text("BUNIT");
  const bool is_known =
      stated && (to_brightness_unit(*stated) || contains(lower_case(*stated), "jy"));
  if (!is_known && !options.map_unit.empty()) stated = options.map_unit;
  if (const auto unit = to_brightness_unit(stated.value_or(""));
      unit && unit->kind != BrightnessUnit::Kind::flux) {
    image.brightness = unit;
    for (ImagePlane& plane : image.planes) {
      if (!unit->needs_frequency()) break;
      if (plane.term > 0)
        fail(ErrorKind::unsupported, "a Taylor term cannot be in kelvin; convert it to Jy/pixel");
      plane.frequency = reference_frequency(plane.frequency, options, "an image in kelvin");
    }
    return false;
  }
  if (!stated)
    image.warnings.push_back(
        warning("assumed-unit", "the image has no BUNIT, so it is taken as Jy/pixel"));
  std::string unit = lower_case(stated.value_or("Jy"));
  const bool scaled = has_factor(unit);
  std::erase_if(unit, [](char c) { return !is_letter(c); });
  if (scaled && contains(unit, "jy")) {
    fail(ErrorKind::unsupported,
         "BUNIT is {}, and skymodel applies no number in a unit; scale the pixels to Jy/pixel",
         quote(*stated));
  }
  if (stated && stated->starts_with("mJ")) {
    image.jansky = 1e-3F;
    unit.erase(0, 1);
  }
  if (is_one_of(unit, {"jy", "jypix", "jypixel", "pixjy", "pixeljy"})) return !stated;
  if (unit == "jybeam" || unit == "beamjy") return true;
  fail(ErrorKind::unsupported,
       "BUNIT is {}; convert the image to Jy/pixel, Jy/sr or K, or give --map-unit",
       quote(*stated));
}

bool looks_restored(const FitsFile& fits, const std::vector<ImagePlane>& planes) {
  const auto any = [&](bool PixelStatistics::*quality) {
    return std::ranges::any_of(planes, [&](const ImagePlane& it) { return it.pixels.*quality; });
  };
  const bool any_flux =
      std::ranges::any_of(planes, [](const ImagePlane& it) { return it.pixels.non_zero > 0; });
  const bool convolved =
      any(&PixelStatistics::mostly_bright) || (any_flux && !any(&PixelStatistics::sharp));
  return any(&PixelStatistics::noisy) || (fits.number("BMAJ") > 0 && convolved);
}

std::uint32_t hash_of_plane(const ImageFile& image, const ImagePlane& plane,
                            const std::vector<float>& pixels) {
  const ImageGeometry& grid = image.geometry;
  Hash hash;
  hash.add({static_cast<double>(plane.correlation), grid.origin.ra, grid.origin.dec, grid.step_x[0],
            grid.step_x[1], grid.step_y[0], grid.step_y[1]});
  if (plane.term > 0) hash.add(plane.term);
  for (std::size_t y = 0; y < grid.height; ++y) {
    for (std::size_t x = 0; x < grid.width; ++x) {
      const float value = pixels[y * grid.width + x];
      if (value == 0 || std::isnan(value)) continue;
      hash.add(static_cast<double>(x) - grid.origin_x);
      hash.add(static_cast<double>(y) - grid.origin_y);
      hash.add(value * image.jansky);
    }
  }
  return hash.short_value();
}

/// An all-sky image is blank beyond the horizon, where nothing is missing.
std::size_t count_blanks_on_sky(const ImageGeometry& grid, const std::vector<float>& pixels) {
  std::size_t blanks = 0;
  for (std::size_t y = 0; y < grid.height; ++y) {
    for (std::size_t x = 0; x < grid.width; ++x) {
      if (!std::isnan(pixels[y * grid.width + x])) continue;
      const Position at = grid.position_of(static_cast<double>(x), static_cast<double>(y));
      blanks += at.l * at.l + at.m * at.m < 1 ? 1 : 0;
    }
  }
  return blanks;
}

/// `hdu` must be selected.
ImageFile inspect_image(const FitsFile& fits, const std::filesystem::path& path, int hdu,
                        const ModelOptions& options) {
  ImageFile image = {path, hdu};
  const auto shape = fits.image_shape();
  read_planes(fits, shape, image);
  image.geometry = read_geometry(fits, shape[0], shape[1], image.warnings);
  const bool per_beam = read_unit(fits, options, image);

  image.is_galactic = is_galactic(fits);
  for (const ImagePlane& plane : image.planes) {
    if (!image.is_galactic ||
        (plane.correlation != Correlation::q && plane.correlation != Correlation::u))
      continue;
    fail(ErrorKind::unsupported,
         "its Q and U are measured from Galactic north; regrid it to RA and Dec, and turn them");
  }

  const bool has_zero_weight = fits.number("WSCIMGWG") == 0;
  std::vector<float> pixels(image.geometry.pixels());
  std::size_t blanks = 0;
  for (ImagePlane& plane : image.planes) {
    image.read_plane(fits, &plane - image.planes.data(), pixels);
    plane.pixels = statistics_of(pixels, image.geometry.width);
    plane.hash = hash_of_plane(image, plane, pixels);
    plane.has_no_data =
        plane.pixels.blank == pixels.size() || (has_zero_weight && plane.pixels.non_zero == 0);
    if (!plane.has_no_data && plane.pixels.blank > 0) {
      blanks += count_blanks_on_sky(image.geometry, pixels);
    }
  }
  if (image.planes.size() == 1) {
    scale_pixels(pixels, image.jansky);
    image.sole_plane = shared_plane(std::move(pixels));
  }

  if (blanks > 0) {
    image.warnings.push_back(
        warning("blank-pixels", "{} of its pixels are blank, and are taken as 0", blanks));
  }
  if (per_beam && looks_restored(fits, image.planes)) {
    image.warnings.push_back(warning(
        "restored-image",
        "it looks like a restored, dirty or residual image in Jy/beam, and not a model. Its pixels "
        "are taken as Jy each, which would count every source many times over; give the model "
        "image"));
  }
  return image;
}

}  // namespace

void ImageFile::read_plane(const FitsFile& fits, std::size_t index, std::span<float> pixels) const {
  fits.read_pixels(index * pixels.size(), pixels);
  if (!brightness) return;
  const double per_steradian = brightness->janskys(planes[index].frequency, 1);
  for (std::size_t y = 0; y < geometry.height; ++y) {
    for (std::size_t x = 0; x < geometry.width; ++x) {
      float& pixel = pixels[y * geometry.width + x];
      if (pixel != 0)
        pixel = static_cast<float>(
            pixel * per_steradian *
            geometry.solid_angle(static_cast<double>(x), static_cast<double>(y)));
    }
  }
}

std::unique_ptr<FitsFile> open_image(const std::filesystem::path& path) {
  return is_directory(path) ? std::make_unique<FitsFile>(read_casa_image(path))
                            : std::make_unique<FitsFile>(path);
}

std::vector<ImageFile> inspect_images(const std::filesystem::path& path,
                                      const ModelOptions& options) {
  const auto file = open_image(path);
  FitsFile& fits = *file;
  const int first = select_image(fits);
  std::vector<ImageFile> images;
  images.push_back(inspect_image(fits, path, first, options));
  std::vector<std::string> unread;
  for (int hdu = first + 1; hdu <= fits.hdu_count(); ++hdu) {
    fits.select(hdu);
    if (!has_pixels(fits)) continue;
    if (is_eht_imaging(fits) && fits.text("STOKES")) {
      ImageFile& image = images.emplace_back(inspect_image(fits, path, hdu, options));
      std::erase_if(image.warnings, [&](const Warning& it) {
        return std::ranges::count(images.front().warnings, it) > 0;
      });
      continue;
    }
    const auto name = fits.text("EXTNAME");
    unread.push_back(name ? fmt::format("HDU {} {}", hdu, quote(*name))
                          : fmt::format("HDU {}", hdu));
  }
  Warnings& warnings = images.front().warnings;
  if (!unread.empty()) {
    warnings.push_back(
        warning("further-images",
                "only its first image is read, and not {}; save any that belong to the model as "
                "files of their own",
                fmt::join(unread, ", ")));
  }
  warn_if_beam_corrected(path, warnings);
  return images;
}

}  // namespace skymodel::io
