#include "cpu/grid/grid.hpp"

#include <algorithm>

#include "cpu/grid/pair_transform.hpp"
#include "cpu/grid/thinning.hpp"
#include "cpu/layered_sum.hpp"
#include "cpu/methods.hpp"

namespace skymodel::cpu {
namespace {

std::vector<double> per_metre_of(const PreparedObservation& observation, const Layering& layering) {
  std::vector<double> per_metre(layering.channels + pack_size);
  for (std::size_t channel = 0; channel < layering.channels; ++channel) {
    per_metre[channel] = observation.channels[layering.first_channel + channel].per_metre;
  }
  return per_metre;
}

template <typename Real>
class Degridder : public LayeredSum<Real> {
  using Base = LayeredSum<Real>;
  using Rule = Thinning<Real>::Rule;

 public:
  Degridder(std::shared_ptr<const UvwGrid<Real>> grid, const PreparedObservation& observation,
            const Layering& layering, const Ellipse& envelope, const Cores& cores)
      : Base(observation.planes, layering, cores),
        grid_(std::move(grid)),
        reach_(grid_->design.reach),
        envelope_(envelope),
        width_(observation.channels[layering.first_channel].width),
        per_metre_(per_metre_of(observation, layering)),
        thinning_(std::span(per_metre_).first(layering.channels),
                  grid_->design.thinning_tolerance) {}

  bool accepts(const Baseline& row) const override { return reach_.admit(row); }

 private:
  /// One thread's memory.
  struct Scratch {
    std::vector<const Rule*> rules;
    std::vector<double> nodes;
    AlignedArray<Real> at_nodes;
    AlignedArray<Real> spectrum;
  };

  Base::Worker make_worker() const override {
    const std::size_t size = per_metre_.size();
    Scratch own = {{},
                   std::vector<double>(size),
                   AlignedArray<Real>(2 * size * this->layers_),
                   AlignedArray<Real>(2 * (size + fill_granule))};
    own.rules.reserve(this->channels_);
    return [this, own = std::move(own)](auto tile, std::size_t index, Real* planes) mutable {
      degrid(tile[index], own, planes);
    };
  }

  void degrid(const Baseline& row, Scratch& own, Real* planes) const {
    own.rules.clear();
    double* end = own.nodes.data();
    thinning_.visit_rules(reach_.spread_of_lines(row), [&](const Rule& rule) {
      own.rules.push_back(&rule);
      end = std::ranges::copy(rule.nodes, end).out;
    });
    const std::span nodes(own.nodes.data(), end);
    const std::size_t layer_size = 2 * round_up(nodes.size(), pack_size);
    std::fill_n(own.at_nodes.data(), this->layers_ * layer_size, 0);
    reach_.visit_lines(row, width_, [&](const GridLine& line) {
      grid_->visit_walks(line, nodes, [&](const auto& walk) {
        this->kernels_.degrid(walk, own.at_nodes.data(), layer_size);
      });
    });
    for (int layer = 0; layer < this->layers_; ++layer)
      fill_in(layer, &own.at_nodes[layer * layer_size], own, planes);
    double fading = std::pow(SkyBox::along(envelope_.major, row), 2) +
                    std::pow(SkyBox::along(envelope_.minor, row), 2);
    if (grid_->design.gaussian_kernel) fading = -fading;
    for (int layer = 0; layer < this->layers_;
         layer += this->rank_, planes += 2 * this->padded_channels_) {
      this->kernels_.turn(planes, per_metre_.data(), this->channels_, reach_.box.centre_path(row),
                          fading);
    }
  }

  void fill_in(int layer, const Real* values, Scratch& own, Real* planes) const {
    Real* const spectrum = own.spectrum.data();
    for (const Rule* const rule : own.rules) {
      if (rule->thins()) {
        this->kernels_.fill({rule->nodes.size(), rule->channels, rule->curves.data()}, values,
                            spectrum);
      }
      this->weigh(layer, rule->first, rule->channels, rule->thins() ? spectrum : values, planes);
      values += 2 * rule->nodes.size();
    }
  }

  void sort(const VisibilityBlock& block, std::span<std::size_t> rows) const override {
    grid_->sort(block, rows);
  }

  std::shared_ptr<const UvwGrid<Real>> grid_;
  const GridReach& reach_;
  Ellipse envelope_;
  double width_;
  std::vector<double> per_metre_;  ///< Padded.
  Thinning<Real> thinning_;
};

template <typename Real>
class GridIn : public Grid {
 public:
  GridIn(const GridDesign& design, int layers, std::size_t room, const Cores& cores,
         const Decomposition& slabs)
      : grid_(std::make_shared<UvwGrid<Real>>(design, layers, room, slabs.slab_of(design))),
        room_(room),
        cores_(cores),
        slabs_(slabs) {}

  bool transform_sky(const SkyRows& sky, std::size_t first_pair, Progress& progress) override {
    if (!transform_) transform_.emplace(*grid_, sky.scratch_size, cores_, slabs_);
    for (const WPlanePair<Real>& pair : grid_->hold(first_pair)) {
      if (!progress.advance(0)) return false;
      sky.is_zero(pair.layer) ? grid_->drop(pair.layer) : transform_->transform_sky(sky, pair);
    }
    if (first_pair + room_ >= grid_->pairs()) transform_.reset();
    return true;
  }

  std::unique_ptr<RowSum> degridder(const PreparedObservation& observation,
                                    const Layering& layering,
                                    const Ellipse& envelope) const override {
    return std::make_unique<Degridder<Real>>(grid_, observation, layering, envelope, cores_);
  }

 private:
  std::shared_ptr<UvwGrid<Real>> grid_;  ///< A degridder may outlive this.
  std::size_t room_;
  Cores cores_;
  Decomposition slabs_;
  std::optional<PairTransform<Real>> transform_;  ///< Kept until the last sweep.
};

}  // namespace

std::unique_ptr<Grid> Grid::make(const GridDesign& design, int layers, std::size_t room,
                                 bool in_float, const Cores& cores, const Decomposition& slabs) {
  if (in_float) return std::make_unique<GridIn<float>>(design, layers, room, cores, slabs);
  return std::make_unique<GridIn<double>>(design, layers, room, cores, slabs);
}

std::unique_ptr<RowSum> make_grid(const Sources& sources, const Part& part, const Cores& cores,
                                  Progress& progress) {
  const GridPlan& plan = part.grid.value();
  const auto transformed = [&](const SkyRows& rows, const Layering& layering,
                               const Ellipse& envelope) {
    const auto grid = Grid::make(plan.design, static_cast<int>(layering.totals.size()), plan.room,
                                 plan.in_float, cores);
    return grid->transform_sky(rows, 0, progress) ? grid->degridder(sources, layering, envelope)
                                                  : nullptr;
  };
  if (plan.design.gaussian_kernel) {
    const GaussianSky sky(sources, part, cores.threads);
    return transformed(gaussian_rows(sky, plan.design, cores.isa), sky.layering,
                       plan.design.kernel_ellipse());
  }
  const PointSky sky(sources, part, false, pack_size, cores.threads);
  return transformed(point_rows(sky, plan.design, cores.isa), sky.layering, sky.envelope);
}

}  // namespace skymodel::cpu
