#include "io/sky/frames.hpp"

#include <cmath>
#include <complex>

#include "core/base/fail.hpp"
#include "core/base/text.hpp"
#include "core/base/units.hpp"
#include "core/sky/geometry.hpp"
#include "core/sky/polarisation.hpp"
#include "core/sky/spectrum.hpp"
#include "core/telescope/astrometry.hpp"
#include "io/fits/wcs.hpp"
#include "io/sky/image/components.hpp"
#include "io/text/parse.hpp"

namespace skymodel::io {
namespace {

ConvertedDirection converted_by(const auto& convert, const Direction& given) {
  const Direction direction = convert(given);
  return {direction, position_angle(direction, convert(direction_of({0, arcsecond, given})))};
}

/// East and north, when north has moved to this position angle.
void turn_vector(double& east, double& north, double angle) {
  const PlaneVector vector = turned({east, north}, -angle);
  east = vector[0];
  north = vector[1];
}

void turn_polarisation(double& q, double& u, double angle) {
  turn_vector(u, q, 2 * angle);
}

/// Polynomials add, so those of Q and U mix as the fluxes do. Other laws must be the same for both.
void turn_terms(Spectrum& spectrum, const Stokes& flux, double angle) {
  using enum StokesParameter;
  if (spectrum.law != SpectralLaw::polynomial) {
    if (terms_of(spectrum, q) == terms_of(spectrum, u)) return;
    fail(ErrorKind::unsupported,
         "Q and U have different spectra, and so cannot be turned to another frame; give the model "
         "in the data's");
  }
  if (!spectrum.polarised_terms && spectrum.parameter != q && spectrum.parameter != u) return;
  std::array<std::vector<double>, 4> all;
  for (const StokesParameter parameter : {i, q, u, v}) {
    std::vector<double>& terms = all.at(static_cast<std::size_t>(parameter));
    terms = terms_of(spectrum, parameter);
    if (spectrum.polarised_terms || parameter == spectrum.parameter) continue;
    const double leading = value_of(flux, spectrum.parameter);
    for (double& term : terms) term *= leading == 0 ? 0 : value_of(flux, parameter) / leading;
  }
  all[1].resize(std::max(all[1].size(), all[2].size()));
  all[2].resize(all[1].size());
  for (std::size_t k = 0; k < all[1].size(); ++k) turn_polarisation(all[1][k], all[2][k], angle);
  spectrum.parameter = i;
  spectrum.terms = all[0];
  spectrum.polarised_terms =
      std::make_shared<Spectrum::PolarisedTerms>(Spectrum::PolarisedTerms{all[1], all[2], all[3]});
}

bool has_linear_polarisation(const Component& component) {
  const auto is_linear = [](const Stokes& it) { return it.q != 0 || it.u != 0; };
  const Spectrum& spectrum = component.spectrum;
  return is_linear(component.flux) || spectrum.parameter != StokesParameter::i ||
         spectrum.polarised_terms ||
         (spectrum.list && std::ranges::any_of(spectrum.list->fluxes, is_linear));
}

/// Offsets turn about their origin, as a whole.
void move_to(Component& component, const ConvertedDirection& place) {
  component.position.origin = place.direction;
  turn_vector(component.position.l, component.position.m, place.north);
  if (component.shape.kind != ShapeKind::point) component.shape.position_angle += place.north;
  if (!has_linear_polarisation(component)) return;
  Spectrum& spectrum = component.spectrum;
  turn_terms(spectrum, component.flux, place.north);
  turn_polarisation(component.flux.q, component.flux.u, place.north);
  if (!spectrum.list) return;
  FluxList list = *spectrum.list;
  for (Stokes& flux : list.fluxes) turn_polarisation(flux.q, flux.u, place.north);
  spectrum.list = std::make_shared<const FluxList>(std::move(list));
}

}  // namespace

SkyFrame to_sky_frame(std::string_view name, std::optional<double> equinox) {
  const std::string lower = lower_case(trim(name));
  const auto is_at = [&](double year) { return std::abs(equinox.value_or(year) - year) < 1e-3; };
  if (is_one_of(lower, {"g", "galactic"})) return SkyFrame::galactic;
  if (lower == "icrs" ||
      (is_one_of(lower, {"", "fk5", "eq_fk5", "j2000", "c", "q", "celestial", "equatorial"}) &&
       is_at(2000)))
    return SkyFrame::j2000;
  if (is_one_of(lower, {"", "fk4", "eq_fk4", "b1950"}) && is_at(1950)) return SkyFrame::b1950;
  fail(ErrorKind::unsupported,
       "its positions {}{}; transform them to ICRS, to FK5 at J2000 or to FK4 at B1950",
       name.empty() ? "are" : "are in the frame " + quote(name),
       equinox ? fmt::format(" at the equinox {:.6g}", *equinox) : "");
}

std::optional<double> to_equinox(std::string_view text) {
  if (text.empty()) return {};
  if (text.starts_with('J') || text.starts_with('B')) text.remove_prefix(1);
  return to_number(text).value_or(NAN);
}

ConvertedDirection from_galactic(double longitude, double latitude) {
  return converted_by(j2000_from_galactic, {longitude, latitude});
}

void set_position(Component& component, double longitude, double latitude, SkyFrame frame) {
  component.position = {
      .origin =
          Direction{longitude, latitude, frame == SkyFrame::b1950 ? Frame::b1950 : Frame::j2000}};
  // What is off the sky stays so, to be refused.
  if (frame != SkyFrame::galactic || !(std::abs(latitude) <= pi / 2)) return;
  if (component.shape.kind != ShapeKind::point || has_linear_polarisation(component))
    return move_to(component, from_galactic(longitude, latitude));
  component.position.origin = j2000_from_galactic({longitude, latitude});
}

void note_frame(ModelFile& model, SkyFrame frame) {
  if (frame == SkyFrame::galactic) model.conversion = "from Galactic to J2000";
}

void convert_frame(ModelFile& model, Frame frame) {
  bool any = false;
  visit_origins(model.sky,
                [&](const std::optional<Direction>& it) { any |= it && it->frame != frame; });
  if (!any) return;
  const auto place_of = [frame](const Direction& origin) {
    return converted_by([frame](const Direction& it) { return in_frame(it, frame); }, origin);
  };
  const auto has_q_or_u = [](const Image& it) {
    return !it.coefficients[1].empty() || !it.coefficients[2].empty();
  };
  if (model.map || std::ranges::any_of(model.sky.images, has_q_or_u)) turn_into_points(model);

  for (Component& component : model.sky.components) {
    const std::optional<Direction>& origin = component.position.origin;
    if (origin && origin->frame != frame) move_to(component, place_of(*origin));
  }
  if (model.grid) {
    ImageGeometry& grid = *model.grid;
    const auto [origin, north] = place_of(grid.origin);
    grid.origin = origin;
    for (PlaneVector* vector : {&grid.step_x, &grid.step_y, &grid.slant})
      *vector = turned(*vector, -north);
    for (Image& image : model.sky.images) {
      image.corner = grid.position_of(0, 0);
      image.step_x = grid.step_x;
      image.step_y = grid.step_y;
    }
  }
  model.conversion = fmt::format("from {} to {}",
                                 !model.conversion.empty() ? "Galactic"
                                 : frame == Frame::j2000   ? "B1950"
                                                           : "J2000",
                                 to_string(frame));
}

}  // namespace skymodel::io
