#include "io/sky/casa/image.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/limits.hpp"
#include "core/base/units.hpp"
#include "io/sky/casa/records.hpp"
#include "io/sky/formats.hpp"
#include "io/text/parse.hpp"
#include "io/text/quantities.hpp"
#include "io/text/unit_names.hpp"

namespace skymodel::io {
namespace {

/// One of the image's coordinates, such as "coords/stokes1/".
struct CasaCoordinate {
  std::vector<double> numbers(std::string_view name, std::size_t least = 1) const {
    return number_field(record, prefix + std::string(name), least);
  }
  std::string text(std::string_view name, std::size_t index = 0) const {
    return text_field(record, prefix + std::string(name), index);
  }

  const ms::Record& record;
  std::string prefix;
};

/// CASA counts pixels from 0.
void set_axis(FitsImage& image, int axis, const std::string& type, double value, double pixel,
              double step) {
  image.texts[fmt::format("CTYPE{}", axis)] = type;
  image.numbers[fmt::format("CRVAL{}", axis)] = value;
  image.numbers[fmt::format("CRPIX{}", axis)] = pixel + 1;
  image.numbers[fmt::format("CDELT{}", axis)] = step;
}

void describe_direction(const CasaCoordinate& direction, FitsImage& image) {
  const std::string system = direction.text("system");
  const std::array<std::string, 2> types = system == "GALACTIC"
                                               ? std::array<std::string, 2>{"GLON-", "GLAT-"}
                                               : std::array<std::string, 2>{"RA---", "DEC--"};
  if (system != "GALACTIC")
    image.texts["RADESYS"] = system == "J2000" ? "FK5" : system == "B1950" ? "FK4" : system;
  const std::vector<double> slant = direction.numbers("projection_parameters", 0);
  for (int axis = 0; axis < 2; ++axis) {
    const auto unit = to_angular_size("1" + direction.text("units", axis));
    if (!unit)
      fail(ErrorKind::unsupported, "its directions are in {}, which is no angle",
           quote(direction.text("units", axis)));
    set_axis(image, axis + 1, types.at(axis) + direction.text("projection"),
             direction.numbers("crval", 2)[axis] * *unit / degree,
             direction.numbers("crpix", 2)[axis],
             direction.numbers("cdelt", 2)[axis] * *unit / degree);
    for (int other = 0; other < 2; ++other)
      image.numbers[fmt::format("PC{}_{}", axis + 1, other + 1)] =
          direction.numbers("pc", 4)[2 * axis + other];
    if (axis < std::ssize(slant) && slant[axis] != 0)
      image.numbers[fmt::format("PV2_{}", axis + 1)] = slant[axis];
  }
  image.numbers["LONPOLE"] = direction.numbers("longpole").front();
}

/// FITS can describe only values that are evenly spaced.
void set_listed_axis(FitsImage& image, int axis, const std::string& type,
                     const std::vector<double>& values) {
  const double step = values.size() > 1 ? values[1] - values[0] : type == "STOKES" ? 1 : 0;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (std::abs(values[0] + static_cast<double>(index) * step - values[index]) <=
        1e-6 * std::abs(step))
      continue;
    fail(ErrorKind::unsupported,
         "the planes of its {} axis are not evenly spaced; save each as an image of its own", type);
  }
  set_axis(image, axis, type, values[0], 0, step);
}

void describe_stokes(const CasaCoordinate& stokes, int axis, FitsImage& image) {
  // In the order of FITS's codes, from -8.
  constexpr auto names = std::to_array<std::string_view>(
      {"YX", "XY", "YY", "XX", "LR", "RL", "LL", "RR", "", "I", "Q", "U", "V"});
  std::vector<double> codes;
  do {
    codes.push_back(static_cast<double>(
        std::ranges::find(names, stokes.text("stokes", codes.size())) - names.begin() - 8));
  } while (!stokes.text("stokes", codes.size()).empty());
  set_listed_axis(image, axis, "STOKES", codes);
}

void describe_frequency(const CasaCoordinate& spectral, int axis, FitsImage& image) {
  image.texts[fmt::format("CUNIT{}", axis)] = spectral.text("unit");
  if (const auto listed = spectral.numbers("tabular/worldvalues", 0); !listed.empty())
    return set_listed_axis(image, axis, "FREQ", listed);
  const std::string part = spectral.numbers("wcs/crval", 0).empty() ? "tabular/" : "wcs/";
  const auto value = [&](const char* name) { return spectral.numbers(part + name).front(); };
  set_axis(image, axis, "FREQ", value("crval"), value("crpix"), value("cdelt") * value("pc"));
}

void describe_axes(const ms::Record& keywords, FitsImage& image) {
  for (std::size_t index = 0; index < image.shape.size(); ++index) {
    const std::vector<double> axes =
        number_field(keywords, fmt::format("coords/pixelmap{}", index), 0);
    if (axes.empty() || !(axes.front() >= 0 && axes.front() < 16)) continue;
    const auto coordinate = [&](const char* kind) {
      return CasaCoordinate{keywords, fmt::format("coords/{}{}/", kind, index)};
    };
    const int axis = static_cast<int>(axes.front()) + 1;
    if (!coordinate("stokes").text("stokes").empty())
      describe_stokes(coordinate("stokes"), axis, image);
    if (!coordinate("spectral").text("system").empty())
      describe_frequency(coordinate("spectral"), axis, image);
    if (!coordinate("direction").text("system").empty() && axes == std::vector{0.0, 1.0})
      describe_direction(coordinate("direction"), image);
  }
}

}  // namespace

bool is_casa_image(const FileHead& head) {
  return is_casa_table(head.path, "Image");
}

FitsImage read_casa_image(const std::filesystem::path& folder) {
  return with_casacore([&] {
    const ms::Record keywords = ms::read_keywords(folder);
    FitsImage image = {ms::first_cell_shape(folder, "map")};
    double pixels = 1;
    for (const long long length : image.shape) pixels *= static_cast<double>(length);
    if (pixels > limits::pixels) {
      fail(ErrorKind::unsupported,
           "it has {} pixels, and the limit for a CASA image is {}; export it as FITS", pixels,
           limits::pixels);
    }
    describe_axes(keywords, image);
    image.texts["BUNIT"] = text_field(keywords, "units");
    // Only its presence matters, as a sign of a restored image.
    if (keywords.numbers.contains("imageinfo/restoringbeam/major/value")) image.numbers["BMAJ"] = 1;
    image.pixels = ms::read_first_cell(folder, "map");
    const std::string mask = text_field(keywords, "Image_defaultmask");
    if (mask.empty()) return image;
    const std::filesystem::path mask_folder = folder / std::filesystem::path(mask).filename();
    if (ms::first_cell_shape(mask_folder, "PagedArray") != image.shape)
      fail(cause::damaged, "its mask has another shape than its pixels");
    std::ranges::transform(image.pixels, ms::read_first_cell(mask_folder, "PagedArray"),
                           image.pixels.begin(),
                           [](float pixel, float good) { return good != 0 ? pixel : NAN; });
    return image;
  });
}

}  // namespace skymodel::io
