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
  class Worker : public Base::Worker {
   public:
    explicit Worker(const Factored& plan)
        : plan_(plan),
          sources_(plan.packed_.view()),
          amplitudes_(stage_size * sources_.layers),
          sums_(2 * plan.padded_channels_ * sources_.layers),
          layers_(sums_) {}

    void finish(std::size_t /*index*/, const Baseline& row, Real* planes) override {
      const ChannelRun& run = plan_.run_;
      const std::size_t padded = plan_.padded_channels_;
      const bool flat = sources_.rank == 1;  // Then the layers are the planes.
      plan_.kernels_.factored(
          sources_, row,
          {run, amplitudes_.data(), sums_.data(), flat ? planes : layers_.data(), padded});
      for (int layer = 0; !flat && layer < sources_.layers; ++layer) {
        plan_.weigh(layer, 0, run.count, &layers_[2 * padded * layer], planes);
      }
    }

   private:
    const Factored& plan_;
    const PackedView<Real>& sources_;
    AlignedArray<Real> amplitudes_;
    AlignedArray<Real> sums_;
    AlignedArray<Real> layers_;
  };

  std::unique_ptr<typename Base::Worker> make_worker() const override {
    return std::make_unique<Worker>(*this);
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
