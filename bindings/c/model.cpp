#include <cmath>

#include "bindings/c/arguments.hpp"
#include "core/base/limits.hpp"

namespace skymodel::c {
namespace {

double band_end_from(double given) {
  return given == 0 ? INFINITY : given;
}

Component component_from(const skymodel_component& given) {
  if (given.shape == SKYMODEL_POINT && (given.major != 0 || given.minor != 0)) {
    fail(ErrorKind::usage, "a point has no width; give a shape, such as SKYMODEL_GAUSSIAN");
  }
  return {
      .position = {given.l, given.m, direction_from(given.origin)},
      .flux = {given.flux[0], given.flux[1], given.flux[2], given.flux[3]},
      .spectrum = {.law = choice(given.law, SpectralLaw::polynomial, "the law"),
                   .reference_frequency = given.reference_frequency,
                   .terms = copied(given.terms, given.term_count, limits::spectral_terms, "terms"),
                   .parameter = choice(given.parameter, StokesParameter::v, "the parameter"),
                   .rotation_measure = given.rotation_measure,
                   .band_start = given.band_start,
                   .band_end = band_end_from(given.band_end)},
      .shape = {choice(given.shape, ShapeKind::ring, "the shape"), given.major, given.minor,
                given.position_angle, given.absolute_shape != 0}};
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
        .sky.components.push_back(c::component_from(c::sized(component, "the component")));
  });
}

int skymodel_model_add_image(skymodel_model* model, const skymodel_image* image) {
  return c::guarded([&] {
    c::required(model, "the model")
        .sky.images.push_back(c::image_from(c::sized(image, "the image")));
  });
}
