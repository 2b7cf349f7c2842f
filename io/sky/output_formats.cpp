#include "io/sky/output_formats.hpp"

#include <algorithm>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/sky/polarisation.hpp"

namespace skymodel::io {
namespace {

enum Feature : unsigned {
  gaussians = 1U << 0,
  round_shapes = 1U << 1,
  shapelets = 1U << 2,
  polarisation = 1U << 3,
  curved_spectra = 1U << 4,  ///< Two terms.
  any_series = 1U << 5,
  faraday_rotation = 1U << 6,
  power_law_lists = 1U << 7,
  pyradiosky_lists = 1U << 8,
  patches = 1U << 9,
  absolute_gaussians = 1U << 10,
  everything = ~0U,
};

constexpr auto output_formats = std::to_array<OutputFormat>({
    {"table",
     "a text table",
     {".cc", ".csv"},
     Positions::either,
     everything & ~(shapelets | power_law_lists | pyradiosky_lists),
     write_table,
     nullptr,
     false,
     require_writable_in_table},
    {"list",
     "a list",
     {".txt", ".skymodel"},
     Positions::absolute,
     everything & ~(shapelets | power_law_lists | pyradiosky_lists),
     write_list,
     nullptr,
     false,
     require_writable_in_list},
    {"hyperdrive",
     "hyperdrive's YAML",
     {".yaml", ".yml"},
     Positions::absolute,
     gaussians | shapelets | polarisation | curved_spectra | power_law_lists | patches,
     write_hyperdrive},
    {"skyh5",
     "skyh5",
     {".skyh5"},
     Positions::absolute,
     polarisation | pyradiosky_lists | patches,
     nullptr,
     write_skyh5},
    {"fits",
     "a FITS table",
     {".fits"},
     Positions::absolute,
     gaussians | polarisation,
     nullptr,
     write_fits_table},
    {"difmap",
     "a Difmap model",
     {".mod"},
     Positions::offsets,
     gaussians | round_shapes,
     write_difmap,
     nullptr,
     false,
     nullptr,
     difmap_centre_line},
    {"ds9", "an overlay", {".reg"}, Positions::absolute, everything, write_ds9},
});

/// What no format but an overlay can hold, or empty.
std::string_view unwritable_in(const Spectrum& spectrum) {
  if (spectrum.band_start > 0 || std::isfinite(spectrum.band_end)) return "steps in frequency";
  const bool own_terms = spectrum.polarised_terms || (spectrum.parameter != StokesParameter::i &&
                                                      !significant_terms(spectrum).empty());
  return own_terms ? "a spectrum of Q, U or V that is not that of I" : "";
}

}  // namespace

void OutputFormat::require_writable(const Component& component) const {
  const Spectrum& spectrum = component.spectrum;
  const auto require = [&](bool is_absent, unsigned feature, std::string_view what,
                           std::string_view remedy =
                               "write another format, or use the model as it is") {
    if (is_absent || (holds & feature) == feature) return;
    fail(ErrorKind::unsupported, "{} cannot hold {}; {}", noun, what, remedy);
  };
  if (write_lines != nullptr && component.name.find_first_of("\r\n") != std::string::npos) {
    fail(ErrorKind::unsupported, "{} cannot hold a name with a line break; rename it", noun);
  }
  if (require_more != nullptr) require_more(component);
  const ShapeKind kind = component.shape.kind;
  require(kind != ShapeKind::gaussian, gaussians, "a Gaussian");
  require(kind != ShapeKind::disk, round_shapes, "a disk");
  require(kind != ShapeKind::sphere, round_shapes, "a sphere");
  require(kind != ShapeKind::ring, round_shapes, "a ring");
  require(kind != ShapeKind::shapelet, shapelets, "a shapelet");
  require(unwritable_in(spectrum).empty(), everything, unwritable_in(spectrum),
          "use the model as it is");
  if (spectrum.list) {
    constexpr std::array features = {power_law_lists, everything, everything, pyradiosky_lists,
                                     pyradiosky_lists};
    constexpr std::array kinds = {"power laws", "straight lines", "steps", "a spline", "nothing"};
    const auto rule = static_cast<std::size_t>(spectrum.list->interpolation);
    require(false, features.at(rule),
            fmt::format("a listed spectrum, with {} between its fluxes", kinds.at(rule)));
  }
  const std::size_t terms = significant_terms(spectrum).size();
  require(terms == 0 || spectrum.law != SpectralLaw::polynomial, any_series,
          "a polynomial spectrum");
  require(terms < 2, curved_spectra, "a curved spectrum");
  require(terms < 3, any_series, "a spectrum of more than two terms");
  require(!is_polarised(component.flux), polarisation, "Q, U or V");
  require(!is_faraday_rotated(component), faraday_rotation, "a rotation measure");
  require(component.patch.empty(), patches, "the patch " + quote(component.patch),
          "give --drop-patches");
}

bool OutputFormat::moves_shape(const Shape& shape) const {
  if (shape.kind == ShapeKind::point || holds == everything) return false;
  if (shape.kind == ShapeKind::shapelet) return !shape.absolute;
  return shape.absolute ? (holds & absolute_gaussians) == 0 : shape.projected;
}

const OutputFormat& output_format(std::string_view name, const std::filesystem::path& output) {
  const std::string extension = lower_case(output.extension().string());
  for (const OutputFormat& format : output_formats) {
    const bool by_extension =
        !extension.empty() && std::ranges::count(format.extensions, extension) > 0;
    if (name.empty() ? by_extension : format.name == name) return format;
  }
  fail(ErrorKind::usage,
       "{}: name the output .cc or .csv for a text table, .txt or .skymodel for a WSClean list, or "
       ".yaml, .skyh5, .fits, .mod or .reg, or give --output-format",
       output.string());
}

std::vector<std::string> output_format_names() {
  std::vector<std::string> names(output_formats.size());
  std::ranges::transform(output_formats, names.begin(), &OutputFormat::name);
  return names;
}

}  // namespace skymodel::io
