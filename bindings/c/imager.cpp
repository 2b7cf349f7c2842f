#include "skymodel/imager.hpp"

#include "bindings/c/arguments.hpp"

struct skymodel_imager {
  skymodel::Imager imager;
  skymodel::c::Axes axes;
  std::array<std::size_t, 2> shape;
};

namespace skymodel::c {
namespace {

int add_to_image(const skymodel_imager* handle, decltype(&Imager::add_dirty) add,
                 const skymodel_block* block, double* pixels, double* weight) {
  return guarded([&] {
    const auto& [imager, axes, shape] = required(handle, "the imager");
    double& total = required(weight, "the weight's address");
    total += (imager.*add)(block_from(block, axes), {&required(pixels, "pixels"), shape});
  });
}

}  // namespace
}  // namespace skymodel::c

namespace c = skymodel::c;

int skymodel_imager_create(skymodel_imager** imager, const skymodel_image* geometry,
                           const skymodel_observation* observation,
                           const skymodel_options* options) {
  return c::guarded([&] {
    c::required(imager, "the imager's address") = nullptr;
    const skymodel::Image image = c::geometry_from(c::sized(geometry, "the geometry"));
    const skymodel::Observation observed = c::observation_from(observation);
    *imager = new skymodel_imager{{image, observed, c::options_from(options)},
                                  c::Axes(observed),
                                  {image.height, image.width}};
  });
}

void skymodel_imager_destroy(skymodel_imager* imager) {
  delete imager;
}

int skymodel_imager_add_dirty(const skymodel_imager* imager, const skymodel_block* block,
                              double* pixels, double* weight) {
  return c::add_to_image(imager, &skymodel::Imager::add_dirty, block, pixels, weight);
}

int skymodel_imager_add_psf(const skymodel_imager* imager, const skymodel_block* block,
                            double* pixels, double* weight) {
  return c::add_to_image(imager, &skymodel::Imager::add_psf, block, pixels, weight);
}
