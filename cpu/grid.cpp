#include "cpu/grid.hpp"

#include "cpu/lattice.hpp"
#include "cpu/layered_engine.hpp"
#include "cpu/tap_tables.hpp"

namespace skymodel::cpu {
namespace {

template <typename Real>
class Grid : public LayeredEngine<Real> {
  using Base = LayeredEngine<Real>;

 public:
  Grid(const Sources& sources, const Expansion& expansion, GridDesign design, const Cores& cores)
      : Base(sources, expansion, cores),
        design_(std::move(design)),
        lattice_(tabulate_lattice<Real>(sources, expansion, design_, cores)),
        taps_{taps_along(0), taps_along(1), taps_along(2)},
        per_metre_(this->padded_channels_) {
    for (std::size_t channel = 0; channel < expansion.run.count; ++channel) {
      per_metre_[channel] = sources.channels[expansion.run.first + channel].per_metre;
    }
  }

  bool accepts(const Baseline& row) const override { return design_.accepts(row); }

 private:
  Taps<Real> taps_along(int axis) const {
    const LatticeAxis& along = design_.axes[axis];
    return {along.width, along.terms, axis == 0 ? 2 : 1,
            [&](int tap, int power) { return along.coefficients[tap * along.terms + power]; }};
  }

  LatticeWalk<Real> walk_of(const Baseline& row) const {
    const Triple metres = design_.box.sheared(row);
    const auto row_size = static_cast<std::ptrdiff_t>(2 * design_.side(0));
    LatticeWalk<Real> walk = {.cells = lattice_.data(),
                              .row_size = row_size,
                              .plane_size = row_size * static_cast<std::ptrdiff_t>(design_.side(1)),
                              .centre_path = design_.box.centre_path(row),
                              .mirrored = metres[1] < 0,
                              .per_metre = per_metre_.data(),
                              .channels = this->expansion_.run.count};
    for (int axis = 0; axis < 3; ++axis) {
      const LatticeAxis& along = design_.axes[axis];
      walk.taps[axis] = taps_[axis].table();
      walk.start[axis] = -along.origin / along.spacing;
      walk.slope[axis] = (walk.mirrored ? -metres[axis] : metres[axis]) / along.spacing;
    }
    return walk;
  }

  class Worker : public Base::Worker {
   public:
    explicit Worker(const Grid& plan) : plan_(plan), spectrum_(2 * plan.padded_channels_) {}

    void finish(std::size_t /*index*/, const Baseline& row, Real* planes) override {
      LatticeWalk<Real> walk = plan_.walk_of(row);
      for (int layer = 0; layer < plan_.layers_; ++layer) {
        plan_.kernels_.degrid(walk, spectrum_.data());
        plan_.weigh(layer, 0, walk.channels, spectrum_.data(), planes);
        walk.cells += walk.plane_size * std::ssize(plan_.design_.axes[2].points);
      }
    }

   private:
    const Grid& plan_;
    AlignedArray<Real> spectrum_;
  };

  std::unique_ptr<typename Base::Worker> make_worker() const override {
    return std::make_unique<Worker>(*this);
  }

  GridDesign design_;
  AlignedArray<Real> lattice_;
  std::array<Taps<Real>, 3> taps_;
  std::vector<double> per_metre_;
};

}  // namespace

std::unique_ptr<Engine> make_grid(const Sources& sources, const Expansion& expansion,
                                  const GridDesign& design, bool in_float, const Cores& cores) {
  if (in_float) return std::make_unique<Grid<float>>(sources, expansion, design, cores);
  return std::make_unique<Grid<double>>(sources, expansion, design, cores);
}

}  // namespace skymodel::cpu
