#include <cmath>
#include <span>

#include "bindings/c/arguments.hpp"
#include "core/base/limits.hpp"

namespace skymodel::c {
namespace {

double band_end_from(double given) {
  return given == 0 ? INFINITY : given;
}

std::shared_ptr<const FluxList> list_from(const skymodel_component& given) {
  if (given.listed_count == 0) return {};
  FluxList list = {copied(given.listed_frequencies, given.listed_count, limits::listed_fluxes,
                          "listed frequencies"),
                   {},
                   choice(given.interpolation, Interpolation::none, "the interpolation")};
  const double* flux = &required(given.listed_fluxes, "the listed fluxes");
  for (; list.fluxes.size() < given.listed_count; flux += 4)
    list.fluxes.push_back({flux[0], flux[1], flux[2], flux[3]});
  return std::make_shared<const FluxList>(std::move(list));
}

std::shared_ptr<const Spectrum::PolarisedTerms> polarised_terms_from(
    const skymodel_component& given) {
  if (given.polarised_terms == nullptr) return {};
  const auto of = [&](std::size_t parameter) {
    return copied(given.polarised_terms + parameter * given.term_count, given.term_count,
                  limits::spectral_terms, "terms");
  };
  return std::make_shared<const Spectrum::PolarisedTerms>(
      Spectrum::PolarisedTerms{of(0), of(1), of(2)});
}

std::shared_ptr<const std::vector<ShapeletTerm>> shapelet_from(const skymodel_component& given) {
  if (given.shapelet_term_count == 0) return {};
  std::vector<ShapeletTerm> terms;
  for (const auto [n1, n2, value] : std::span(
           &required(given.shapelet_terms, "the shapelet's terms"), given.shapelet_term_count))
    terms.push_back({n1, n2, value});
  return std::make_shared<const std::vector<ShapeletTerm>>(std::move(terms));
}

Component component_from(const skymodel_component& given) {
  if (given.shape == SKYMODEL_POINT && (given.major != 0 || given.minor != 0)) {
    fail(ErrorKind::usage, "a point has no width; give a shape, such as SKYMODEL_GAUSSIAN");
  }
  return {
      .position = {given.l, given.m, direction_from(given.origin)},
      .flux = {given.flux[0], given.flux[1], given.flux[2], given.flux[3]},
      .spectrum = {.law = choice(given.law, SpectralLaw::list, "the law"),
                   .reference_frequency = given.reference_frequency,
                   .terms = copied(given.terms, given.term_count, limits::spectral_terms, "terms"),
                   .parameter = choice(given.parameter, StokesParameter::v, "the parameter"),
                   .rotation_measure = given.rotation_measure,
                   .band_start = given.band_start,
                   .band_end = band_end_from(given.band_end),
                   .list = list_from(given),
                   .polarised_terms = polarised_terms_from(given)},
      .shape = {choice(given.shape, ShapeKind::shapelet, "the shape"), given.major, given.minor,
                given.position_angle, given.absolute_shape != 0, given.projected_shape != 0,
                shapelet_from(given)}};
}

Image image_from(const skymodel_image& given) {
  Image image = geometry_from(given);
  if (given.powers > limits::spectral_terms + 1) {
    fail(ErrorKind::usage, "the image has {} powers; the limit is {}", given.powers,
         limits::spectral_terms + 1);
  }
  image.reference_frequency = given.reference_frequency;
  image.frequency_scale = given.frequency_scale;
  image.band_start = given.band_start;
  image.band_end = band_end_from(given.band_end);
  const std::size_t pixels = given.width * given.height;
  for (std::size_t parameter = 0; parameter < image.coefficients.size(); ++parameter) {
    const float* plane = given.pixels[parameter];
    if (plane == nullptr) continue;
    for (std::size_t power = 0; power < std::max<std::size_t>(given.powers, 1); ++power) {
      image.coefficients[parameter].push_back(
          std::make_shared<const std::vector<float>>(plane, plane + pixels));
      plane += pixels;
    }
  }
  return image;
}

}  // namespace
}  // namespace skymodel::c

namespace c = skymodel::c;

int skymodel_model_create(skymodel_model** model) {
  return c::guarded([&] {
    c::required(model, "the model's address") = nullptr;
    *model = new skymodel_model();
  });
}

void skymodel_model_destroy(skymodel_model* model) {
  delete model;
}

int skymodel_model_add_component(skymodel_model* model, const skymodel_component* component) {
  return c::guarded([&] {
    c::required(model, "the model")
        .sky.components.push_back(c::component_from(
            c::sized(component, "the component", offsetof(skymodel_component, shapelet_terms))));
  });
}

int skymodel_model_add_image(skymodel_model* model, const skymodel_image* image) {
  return c::guarded([&] {
    c::required(model, "the model")
        .sky.images.push_back(c::image_from(c::sized(image, "the image")));
  });
}
