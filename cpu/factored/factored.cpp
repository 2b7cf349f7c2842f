#include "cpu/factored/factored.hpp"

#include "cpu/layered_engine.hpp"

namespace skymodel::cpu {
namespace {

template <typename Real>
class Factored : public LayeredEngine<Real> {
  using Base = LayeredEngine<Real>;

 public:
  Factored(const Sources& sources, const Expansion& expansion, const Cores& cores)
      : Base(sources.planes, expansion.layering(sources), cores),
        run_(expansion.run),
        limits_(expansion.limits),
        bundles_(sources, expansion) {}

  bool accepts(const Baseline& row) const override { return limits_.admit(row); }

 private:
  class Worker : public Base::Worker {
   public:
    explicit Worker(const Factored& plan)
        : plan_(plan),
          sources_(plan.bundles_.view()),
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
    const BundleView<Real>& sources_;
    AlignedArray<Real> amplitudes_;
    AlignedArray<Real> sums_;
    AlignedArray<Real> layers_;
  };

  std::unique_ptr<typename Base::Worker> make_worker() const override {
    return std::make_unique<Worker>(*this);
  }

  ChannelRun run_;
  RowLimits limits_;
  Bundles<Real> bundles_;
};

}  // namespace

std::unique_ptr<Engine> make_factored(const Sources& sources, const Expansion& expansion,
                                      bool in_float, const Cores& cores) {
  if (in_float) return std::make_unique<Factored<float>>(sources, expansion, cores);
  return std::make_unique<Factored<double>>(sources, expansion, cores);
}

}  // namespace skymodel::cpu
