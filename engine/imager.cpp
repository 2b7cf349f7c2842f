#include "skymodel/imager.hpp"

#include "engine/imaging_plan.hpp"

namespace skymodel {

class Imager::Plan : public ImagingPlan {
  using ImagingPlan::ImagingPlan;
};

Imager::Imager(const Image& geometry, const Observation& observation, const Options& options)
    : plan_(std::make_unique<Plan>(geometry, observation, options)) {}

Imager::Imager(Imager&& other) noexcept = default;
Imager& Imager::operator=(Imager&& other) noexcept = default;
Imager::~Imager() = default;

double Imager::add_dirty(const VisibilityBlock& block, const View<double, 2>& pixels) const {
  return plan_->add(block, false, pixels);
}

double Imager::add_psf(const VisibilityBlock& block, const View<double, 2>& pixels) const {
  return plan_->add(block, true, pixels);
}

}  // namespace skymodel
