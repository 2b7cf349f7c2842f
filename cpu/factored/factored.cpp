#include "cpu/layered_sum.hpp"
#include "cpu/methods.hpp"

namespace skymodel::cpu {
namespace {

template <typename Real>
class Factored : public LayeredSum<Real> {
  using Base = LayeredSum<Real>;

 public:
  Factored(const Sources& sources, const Expansion& expansion, const LayerFluxes& fluxes,
           const Cores& cores)
      : Base(sources.planes, expansion.layering(sources, fluxes), cores, expansion.limits),
        run_(expansion.run),
        packed_(sources, expansion, fluxes) {}

 private:
  Base::Worker make_worker() const override {
    const std::size_t size = 2 * this->padded_channels_ * this->layers_;
    return [this, amplitudes = AlignedArray<Real>(stage_size * this->layers_),
            sums = AlignedArray<Real>(size), layers = AlignedArray<Real>(size)](
               std::span<const Baseline> tile, std::size_t index, Real* planes) mutable {
      const std::size_t padded = this->padded_channels_;
      const bool flat = this->rank_ == 1;  // Then the layers are the planes.
      this->kernels_.factored(
          packed_.view(), tile[index],
          {run_, amplitudes.data(), sums.data(), flat ? planes : layers.data(), padded});
      for (int layer = 0; !flat && layer < this->layers_; ++layer) {
        this->weigh(layer, 0, run_.count, &layers[2 * padded * layer], planes);
      }
    };
  }

  ChannelRun run_;
  PackedSources<Real> packed_;
};

}  // namespace

std::unique_ptr<RowSum> make_factored(const Sources& sources, const Part& part,
                                      const Cores& cores) {
  const LayerFluxes fluxes(sources, part.expansion);
  if (part.in_float)
    return std::make_unique<Factored<float>>(sources, part.expansion, fluxes, cores);
  return std::make_unique<Factored<double>>(sources, part.expansion, fluxes, cores);
}

}  // namespace skymodel::cpu
