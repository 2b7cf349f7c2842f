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
  Degridder(const UvwGrid<Real>& grid, const PreparedObservation& observation,
            const Layering& layering, const Ellipse& envelope, const Cores& cores)
      : Base(observation.planes, layering, cores),
        grid_(grid),
        reach_(grid.design.reach),
        envelope_(envelope),
        width_(observation.channels[layering.first_channel].width),
        per_metre_(per_metre_of(observation, layering)),
        thinning_(std::span(per_metre_).first(layering.channels), grid.design.thinning_tolerance) {}

  bool accepts(const Baseline& row) const override { return reach_.admit(row); }

 private:
  class Worker : public Base::Worker {
   public:
    explicit Worker(const Degridder& plan)
        : plan_(plan),
          nodes_(plan.per_metre_.size()),
          at_nodes_(2 * nodes_.size()),
          spectrum_(2 * nodes_.size()) {
      rules_.reserve(plan.channels_);
    }

    void finish(std::size_t /*index*/, const Baseline& row, Real* planes) override {
      const std::size_t count = choose_nodes(row);
      for (int layer = 0; layer < plan_.layers_; ++layer) {
        std::fill_n(at_nodes_.data(), 2 * (count + pack_size), 0);
        plan_.reach_.visit_lines(row, plan_.width_, [&](const GridLine& line) {
          plan_.grid_.visit_walks(layer, line, {nodes_.data(), count}, [&](const auto& walk) {
            plan_.kernels_.degrid(walk, at_nodes_.data());
          });
        });
        fill_in(layer, planes);
      }
      const double fading = std::pow(SkyBox::along(plan_.envelope_.major, row), 2) +
                            std::pow(SkyBox::along(plan_.envelope_.minor, row), 2);
      for (int layer = 0; layer < plan_.layers_;
           layer += plan_.rank_, planes += 2 * plan_.padded_channels_) {
        plan_.kernels_.turn(planes, plan_.per_metre_.data(), plan_.channels_,
                            plan_.reach_.box.centre_path(row), fading);
      }
    }

   private:
    std::size_t choose_nodes(const Baseline& row) {
      rules_.clear();
      double* end = nodes_.data();
      plan_.thinning_.visit_rules(plan_.reach_.spread_of_lines(row), [&](const Rule& rule) {
        rules_.push_back(&rule);
        end = std::ranges::copy(rule.nodes, end).out;
      });
      return end - nodes_.data();
    }

    void fill_in(int layer, Real* planes) {
      const Real* values = at_nodes_.data();
      for (const Rule* const rule : rules_) {
        if (rule->thins()) {
          plan_.kernels_.fill({rule->nodes.size(), rule->channels, rule->curves.data()}, values,
                              spectrum_.data());
        }
        plan_.weigh(layer, rule->first, rule->channels, rule->thins() ? spectrum_.data() : values,
                    planes);
        values += 2 * rule->nodes.size();
      }
    }

    const Degridder& plan_;
    std::vector<const Rule*> rules_;
    std::vector<double> nodes_;
    AlignedArray<Real> at_nodes_;
    AlignedArray<Real> spectrum_;
  };

  std::unique_ptr<typename Base::Worker> make_worker() const override {
    return std::make_unique<Worker>(*this);
  }

  void sort(const VisibilityBlock& block, std::span<std::size_t> rows) const override {
    grid_.sort(block, rows);
  }

  const UvwGrid<Real>& grid_;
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
      : grid_(design, layers, room, slabs.slab_of(design)),
        room_(room),
        cores_(cores),
        slabs_(slabs) {}

  bool transform_sky(const SkyRows& sky, std::size_t first_pair, Progress& progress) override {
    if (!transform_) transform_.emplace(grid_, sky.scratch_size(), cores_, slabs_);
    for (const WPlanePair<Real>& pair : grid_.hold(first_pair)) {
      if (!progress.advance(0)) return false;
      sky.is_zero(pair.layer) ? grid_.drop(pair.layer) : transform_->transform_sky(sky, pair);
    }
    if (first_pair + room_ >= grid_.pairs()) transform_.reset();
    return true;
  }

  std::unique_ptr<RowSum> degridder(const PreparedObservation& observation,
                                    const Layering& layering,
                                    const Ellipse& envelope) const override {
    return std::make_unique<Degridder<Real>>(grid_, observation, layering, envelope, cores_);
  }

 private:
  UvwGrid<Real> grid_;
  std::size_t room_;
  Cores cores_;
  Decomposition slabs_;
  std::optional<PairTransform<Real>> transform_;  ///< Kept until the last sweep.
};

/// A grid, with the one degridder that it needs.
struct PointGrid : RowSum {
  void take(Work& work) const override { degridder->take(work); }

  std::unique_ptr<Grid> grid;
  std::unique_ptr<RowSum> degridder;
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
  const PointSky sky(sources, part, false, pack_size, cores.threads);
  auto sum = std::make_unique<PointGrid>();
  sum->grid = Grid::make(plan.design, static_cast<int>(sky.amplitudes.size()), plan.room,
                         plan.in_float, cores);
  if (!sum->grid->transform_sky(*point_rows(sky, plan.design, cores.isa), 0, progress))
    return nullptr;
  sum->degridder = sum->grid->degridder(sources, sky.layering, sky.envelope);
  return sum;
}

}  // namespace skymodel::cpu
