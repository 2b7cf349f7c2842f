#include "pipeline/horizon/horizon.hpp"

#include <algorithm>

#include "core/methods/blocks.hpp"
#include "engine/plan_cache.hpp"

namespace skymodel::io {

std::vector<Component> components_at(const ComponentIndices& indices, const SkyModel& model) {
  std::vector<Component> components;
  components.reserve(indices.size());
  for (const std::size_t index : indices) components.push_back(model.components[index]);
  return components;
}

/// Predicts each group of components for the rows that see it, and adds them up.
class Horizon::Plan {
 public:
  Plan(Horizon& horizon, const Problem& problem, const Field& field, MakeJobPredictor make)
      : horizon_(horizon),
        field_(field),
        model_(problem.model),
        observation_(problem.observation),
        options_(problem.options),
        make_(std::move(make)),
        plans_(plan_bytes(problem) + (std::size_t{4} << 20)) {
    if (!model_.images.empty())
      images_ = make_({{.images = model_.images}, observation_, options_});
    options_.typical_uvw.clear();
  }

  void predict(const VisibilityBlock& block) {
    const auto [rows, channels, correlations] = shape_of(block);
    // In double, so that the result is rounded once however many groups there are.
    std::vector<std::complex<double>> sums(rows * channels * correlations);
    if (images_) add(*images_, rows_where(block, [](std::int32_t) { return true; }), block, sums);
    for (const auto& group : horizon_.groups_at(block.times.value()(0), field_)) {
      const std::vector<std::size_t> chosen = rows_where(block, [&](std::int32_t antenna) {
        return group.first[horizon_.verticals_.index_of(antenna)];
      });
      if (chosen.size() < rows) {
        for (const std::size_t index : group.second) horizon_.record_.has_set[index] = 1;
      }
      if (!chosen.empty()) add(*plan_for(group.second, chosen.size()), chosen, block, sums);
    }

    const std::complex<double>* sum = sums.data();
    const auto store = [&]<typename Sample>(const View<Sample, 3>& data) {
      for (std::size_t row = 0; row < data.shape[0]; ++row) {
        for (std::size_t channel = 0; channel < data.shape[1]; ++channel) {
          for (std::size_t correlation = 0; correlation < data.shape[2]; ++correlation)
            data(row, channel, correlation) = static_cast<Sample>(*sum++);
        }
      }
    };
    std::visit(store, block.data);
  }

 private:
  /// Those where both antennas pass the test.
  static std::vector<std::size_t> rows_where(const VisibilityBlock& block, const auto& test) {
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < shape_of(block)[0]; ++row) {
      const Baseline baseline = baseline_of(block, row);
      if (test(baseline.antenna1) && test(baseline.antenna2)) rows.push_back(row);
    }
    return rows;
  }

  std::shared_ptr<const JobPredictor> plan_for(const ComponentIndices& indices, std::size_t rows) {
    return plans_.get(indices, [&]() -> decltype(plans_)::Entry {
      const SkyModel part = {components_at(indices, model_)};
      Problem problem = {part, observation_, options_};
      problem.options.expected_rows = rows;
      return {std::make_shared<const JobPredictor>(make_(problem)), plan_bytes(problem)};
    });
  }

  void add(const JobPredictor& plan, const std::vector<std::size_t>& rows,
           const VisibilityBlock& block, std::vector<std::complex<double>>& sums) {
    horizon_.record_.ever_seen = true;
    std::vector<Baseline> baselines;
    baselines.reserve(rows.size());
    for (const std::size_t row : rows) baselines.push_back(baseline_of(block, row));
    auto shape = shape_of(block);
    shape[0] = rows.size();
    const std::size_t width = shape[1] * shape[2];
    std::vector<std::complex<double>> part(rows.size() * width);
    const View<const double, 1> times(block.times.value().data, {rows.size()}, {0});
    plan.predict(with_baselines({.data = View<std::complex<double>, 3>(part.data(), shape),
                                 .first_channel = block.first_channel,
                                 .times = times},
                                baselines));
    for (std::size_t index = 0; index < rows.size(); ++index) {
      std::complex<double>* const sum = &sums[rows[index] * width];
      std::transform(sum, sum + width, &part[index * width], sum, std::plus());
    }
  }

  Horizon& horizon_;
  const Field& field_;
  SkyModel model_;
  Observation observation_;
  Options options_;
  MakeJobPredictor make_;
  std::optional<JobPredictor> images_;
  PlanCache<ComponentIndices, JobPredictor> plans_;
};

Horizon::Horizon(const SkyModel& model, const Selection& selection)
    : model_(model),
      verticals_(selection),
      sine_(std::sin(selection.horizon.value())),
      record_{std::vector<std::uint8_t>(model.components.size())} {}

JobPredictor Horizon::plan(const Problem& problem, const Field& field,
                           const MakeJobPredictor& make) {
  // A plan for the whole model chooses the device, and says what the job will cost at most.
  JobPredictor whole = make(problem);
  whole.predict = {};
  Problem on_device = problem;
  on_device.options.device = whole.device;
  whole.predict =
      std::bind_front(&Plan::predict, std::make_shared<Plan>(*this, on_device, field, make));
  return whole;
}

const std::vector<Vector3>& Horizon::directions_in(const Field& field) {
  if (std::exchange(field_, &field) == &field) return directions_;
  time_.reset();
  directions_.clear();
  for (const Component& it : model_.components)
    directions_.push_back(vector_towards(it.position, field));
  return directions_;
}

const Horizon::Groups& Horizon::groups_at(double time, const Field& field) {
  const std::vector<Vector3>& directions = directions_in(field);
  if (std::exchange(time_, time) == time) return groups_;
  const std::vector<Vector3> zeniths = verticals_.zeniths_at(time, field);
  groups_.clear();
  std::vector<bool> sees(zeniths.size());
  for (std::size_t index = 0; index < directions.size(); ++index) {
    for (std::size_t antenna = 0; antenna < zeniths.size(); ++antenna)
      sees[antenna] = !(sine_of_elevation(directions[index], zeniths[antenna]) < sine_);
    groups_[sees].push_back(index);
  }
  return groups_;
}

ComponentIndices Horizon::seen_by(std::int32_t antenna1, std::int32_t antenna2, double time,
                                  const Field& field) {
  const std::vector<Vector3>& directions = directions_in(field);
  const std::vector<Vector3> zeniths = verticals_.zeniths_at(time, field);
  ComponentIndices seen;
  for (std::size_t index = 0; index < directions.size(); ++index) {
    const auto has_set_at = [&](std::int32_t antenna) {
      return sine_of_elevation(directions[index], zeniths[verticals_.index_of(antenna)]) < sine_;
    };
    if (!has_set_at(antenna1) && !has_set_at(antenna2)) seen.push_back(index);
  }
  return seen;
}

}  // namespace skymodel::io
