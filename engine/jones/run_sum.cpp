// How many frequencies a term needs depends on the source: one in a far sidelobe needs many. So a
// sample of the sources chooses the nodes, every source is tested as its table is filled, and those
// that fail go round again with more nodes, on a shorter run, or to the direct sum.

#include "engine/jones/run_sum.hpp"

#include <map>
#include <numbers>

#include "core/base/memory_budget.hpp"
#include "core/base/vector3.hpp"
#include "core/methods/blocks.hpp"
#include "core/methods/clusters.hpp"
#include "core/methods/expansion.hpp"
#include "cpu/jones/jones_sum.hpp"
#include "engine/jones/table_costs.hpp"

namespace skymodel {
namespace {

// Shares of the accuracy. The term's own errors have the last eighth.
constexpr double for_nodes = 1.0 / 4;
constexpr double for_kernel = 1.0 / 4;
constexpr double for_uneven_channels = 1.0 / 8;

double length_of(const Vector3& vector) {
  return std::sqrt(dot(vector, vector));
}

double length_of(const Baseline& row) {
  return length_of(Vector3{row.u, row.v, row.w});
}

/// Sources that one kernel can take together.
struct SourceGroup {
  JonesKind kind;
  ShapeKind shape;
  bool bends;  ///< Their spectra are lists with an entry inside the run.
  /// Their places among the sources that ApparentFluxes saw.
  SourceIndices places = {};
};

/// From the error of so many nodes, as if the source's flux were a wave along the run.
int nodes_needed(int nodes, double error, double size, double allowed) {
  if (error <= allowed) return nodes;
  const double half_rate = std::pow(std::tgamma(nodes + 1) * error / (2 * size), 1.0 / nodes);
  while (!(error <= allowed) && nodes <= TableCosts::most_nodes) error *= half_rate / ++nodes;
  return nodes;
}

/// For the sources that are in band on one run.
template <typename Real>
class RunSum {
 public:
  RunSum(const TableSetup& setup, const Sources& sources, const SourceIndices& members,
         const ApparentFluxes& fluxes, const TimeStep& step, TableWorkspace& workspace,
         Progress& progress)
      : setup_(setup),
        sources_(sources),
        members_(members),
        fluxes_(fluxes),
        step_(step),
        maker_(std::get<BatchMaker<Real>>(workspace)),
        progress_(progress),
        accuracy_(setup.options.accuracy),
        most_together_(std::is_same_v<Real, float> ? fluxes.most_in_float() : SIZE_MAX) {}

  void add(const ChannelRun& run) {
    const std::vector<SourceGroup> groups = grouped(run);
    std::vector<JonesRow> even;
    std::vector<JonesRow> others;
    std::ranges::partition_copy(step_.rows, std::back_inserter(even), std::back_inserter(others),
                                even_enough(run));
    for (const SourceGroup& group : groups) {
      const double spare = for_nodes * accuracy_ * fluxes_.spread / 2;
      if (!even.empty()) add(run, group, even, spare / static_cast<double>(groups.size()));
      if (!others.empty()) add_directly(run, group, others);
    }
  }

 private:
  std::vector<SourceGroup> grouped(const ChannelRun& run) const {
    std::vector<SourceGroup> groups;
    for (std::uint32_t place = 0; place < members_.size(); ++place) {
      const Stokes& weights = sources_.brightness[members_[place]].weights;
      const JonesKind plain = setup_.properties.scalar ? JonesKind::scalar : JonesKind::matrix;
      const JonesKind kind = is_polarised(weights) ? JonesKind::polarised : plain;
      const ShapeKind shape = sources_.batch_of(members_[place]).shape;
      const bool bends = sources_.brightness[members_[place]].bends_between(
          sources_.channels[run.lowest].frequency, sources_.channels[run.highest].frequency,
          sources_.terms.data());
      auto group = std::ranges::find_if(groups, [&](const SourceGroup& it) {
        return it.kind == kind && it.shape == shape && it.bends == bends;
      });
      if (group == groups.end()) group = groups.insert(group, {kind, shape, bends});
      group->places.push_back(place);
    }
    return groups;
  }

  /// Whether a row is too short to show that the channels or their widths are uneven.
  auto even_enough(const ChannelRun& run) const {
    double reach = 0;
    for (const std::uint32_t member : members_) {
      const auto [l, m, n] = sources_.sources[member].direction;
      reach = std::max(reach, length_of(std::array{l, m, n}));
    }
    const double width = sources_.channels[run.first].width;
    return [=, allowed = for_uneven_channels * accuracy_](const JonesRow& row) {
      const double path = reach * length_of(row.baseline);
      const double by_width = std::min(1.1, std::pow(pi * path * width, 2) / 3);
      return 2 * pi * path * run.unevenness + by_width * run.width_spread <= allowed;
    };
  }

  const StokesPlanes& planes_for(const SourceGroup& group) const {
    return group.kind == JonesKind::scalar ? setup_.intensity : setup_.all_planes;
  }

  /// `spare` is what the errors beyond each source's own allowance may add up to.
  void add(const ChannelRun& run, SourceGroup group, std::span<const JonesRow> rows, double spare) {
    const auto planes = static_cast<std::size_t>(planes_for(group).count);
    if (planes == 0) return;
    const TableCosts costs = {
        group.kind, planes, run.count,
        static_cast<double>(step_.term.antennas.size()) / static_cast<double>(rows.size())};
    const Method method = setup_.options.method;
    const bool smooth = !needs_direct_sum(group.shape) && !group.bends;
    const auto pays = [&](double delay_seconds) {
      return method == Method::delay ||
             delay_seconds < costs.direct(static_cast<double>(group.places.size()));
    };
    for (int nodes = 3; smooth && method != Method::direct && run.count > 1; ++nodes) {
      const auto count = static_cast<double>(group.places.size());
      if (!pays(costs.delay(count, nodes)) || !progress_.advance(0)) break;
      nodes = nodes_for(run, group, nodes, costs);
      if (nodes > TableCosts::most_nodes) {
        if (run.count / 4 < TableCosts::most_nodes || !pays(2 * costs.delay(count, nodes))) break;
        const std::size_t half = run.count / 2;
        add(run_of(sources_, {run.first, half}), group, rows, spare);
        return add(run_of(sources_, {run.first + half, run.count - half}), group, rows, spare);
      }
      if (!pays(costs.delay(count, nodes)) || !add_by_delay(run, group, rows, nodes, spare)) break;
      if (group.places.empty()) return;
    }
    add_directly(run, group, rows);
  }

  /// The cheapest number from `nodes` up, going by a sample. Over the most if none serves half.
  int nodes_for(const ChannelRun& run, const SourceGroup& group, int nodes,
                const TableCosts& costs) {
    constexpr std::size_t most_sampled = 48;
    const std::size_t stride = divide_up(group.places.size(), most_sampled);
    SourceIndices sample;
    for (std::size_t at = 0; at < group.places.size(); at += stride)
      sample.push_back(group.places[at]);
    const auto count = static_cast<double>(group.places.size());

    while (nodes <= TableCosts::most_nodes) {
      const std::vector<double> errors = make_checked(run, group.kind, sample, nodes).second;
      std::vector<int> needs;
      for (const std::uint32_t place : sample) {
        needs.push_back(nodes_needed(nodes, errors[needs.size()], fluxes_.size(place),
                                     fluxes_.allowed(place, accuracy_, for_nodes)));
      }
      std::pair<double, int> best = {INFINITY, TableCosts::most_nodes + 1};
      for (int tried = nodes; tried <= TableCosts::most_nodes; ++tried) {
        const auto failing = std::ranges::count_if(needs, [&](int it) { return it > tried; });
        const double left =
            count * static_cast<double>(failing) / static_cast<double>(needs.size());
        if (2 * left > count) continue;
        const double later =
            failing == 0 ? 0 : std::min(costs.delay(left, tried + 2), costs.direct(left));
        best = std::min(best, {costs.delay(count, tried) + later, tried});
      }
      if (best.second == nodes) break;
      // A few nodes say little of what very many would do.
      nodes = std::min(best.second, 2 * nodes + 2);
    }
    return nodes;
  }

  const JonesBatch<Real>& make(JonesKind kind, std::span<const std::uint32_t> places,
                               std::span<const Channel> nodes, BatchCheck* check = nullptr) {
    SourceIndices members;
    for (const std::uint32_t place : places) members.push_back(members_[place]);
    return maker_.make({step_.term, fluxes_.tolerance(accuracy_), sources_, members,
                        SkyPoints::of(sources_, members, setup_.observation), kind, nodes},
                       check);
  }

  /// The batch, and each source's error.
  std::pair<JonesBatch<Real>, std::vector<double>> make_checked(
      const ChannelRun& run, JonesKind kind, std::span<const std::uint32_t> places, int nodes) {
    const Chebyshev chebyshev(nodes);
    const RunAxis axis(sources_, run, false);
    nodes_ = axis.channels_at(chebyshev);
    BatchCheck check = {{sources_.channels[run.lowest], sources_.channels[run.highest]},
                        std::vector<double>(2 * nodes_.size()),
                        {}};
    for (std::size_t end = 0; end < 2; ++end) {
      chebyshev.cardinals(axis.place_of(check.ends[end]),
                          std::span(check.weights).subspan(end * nodes, nodes));
    }
    for (const std::uint32_t place : places)
      check.taper_paths.push_back(taper_path(sources_.sources[members_[place]], run, nodes));
    const JonesBatch<Real> batch = make(kind, places, nodes_, &check);
    return {batch, std::move(check.errors)};
  }

  /// A path whose phase is as hard to interpolate as the source's tapers are on the worst row.
  double taper_path(const Source& source, const ChannelRun& run, int nodes) const {
    const EarthRotation& earth = sources_.earth;
    const auto [l, m, n] = source.direction;
    const double sweep = step_.longest_sweep *
                         length_of(std::array{earth.about_v, earth.about_w, 0.0}) *
                         length_of(std::array{l, m, n + earth.n_offset});
    // Of exp(-s^2), s^n times the nth derivative is at most (s sqrt(2n / e))^n, and is greatest
    // near s = sqrt(n / e).
    const double worst = std::sqrt(nodes / std::numbers::e);
    const double resolved =
        std::sqrt(std::numbers::ln2) * step_.longest * sources_.channels[run.highest].per_metre *
        std::max(length_of(source.ellipse.major), length_of(source.ellipse.minor));
    return sweep / 2 + std::min(resolved, worst) * std::numbers::sqrt2 * worst /
                           (2 * pi * sources_.channels[run.lowest].per_metre);
  }

  /// Calls `take` with equal shares of the group, of about `wanted` if the memory allows.
  void for_each_batch(const SourceGroup& group, std::size_t nodes, std::size_t wanted,
                      const std::function<void(std::span<const std::uint32_t>)>& take) const {
    const std::size_t bytes = nodes * bytes_per_node(group);
    const std::size_t most =
        std::min({std::max(wanted, setup_.device->preferred_bytes() / bytes),
                  PlanMemory{setup_.options.memory}.thread_scratch() / bytes, most_together_});
    const std::size_t count = group.places.size();
    const std::size_t size =
        round_up(divide_up(count, divide_up(count, std::max(most, pack_size))), pack_size);
    for (std::size_t first = 0; first < count && progress_.advance(0); first += size)
      take(std::span(group.places).subspan(first, std::min(size, count - first)));
  }

  std::size_t bytes_per_node(const SourceGroup& group) const {
    return (step_.term.antennas.size() * jones_numbers(group.kind) + 4) * sizeof(Real);
  }

  /// Leaves in the group the sources that the nodes do not serve. False if no kernel will do.
  bool add_by_delay(const ChannelRun& run, SourceGroup& group, std::span<const JonesRow> rows,
                    int nodes, double& spare) {
    const std::size_t cells = TableCosts::cells_for(run.count);
    const auto kernel = setup_.kernel_for(
        static_cast<double>(cells) / static_cast<double>(run.count),
        for_kernel * accuracy_ * (fluxes_.sum > 0 ? fluxes_.spread / fluxes_.sum : 1));
    if (!kernel) return false;
    const std::size_t carrier = run.count / 2;
    JonesDelay delay = {cells,    carrier, run.per_metre(static_cast<double>(carrier)),
                        run.step, *kernel, std::vector<double>(run.count * nodes)};
    const Chebyshev chebyshev(nodes);
    const RunAxis axis(sources_, run, false);
    for (std::size_t channel = 0; channel < run.count; ++channel) {
      const auto weights = std::span(delay.weights).subspan(channel * nodes, nodes);
      chebyshev.cardinals(axis.place_of(sources_.channels[run.first + channel]), weights);
    }

    const VisibilityBlock block = with_channels(step_.block, run);
    const auto direction_of = [&](std::uint32_t place) {
      return sources_.sources[members_[place]].direction;
    };
    group.places = compact_clusters(group.places, direction_of, pack_size, pack_size).members;
    SourceIndices left;
    for_each_batch(group, nodes, 16 * cells, [&](std::span<const std::uint32_t> places) {
      const auto [batch, errors] = make_checked(run, group.kind, places, nodes);
      std::size_t served = 0;
      for (std::size_t index = 0; index < places.size(); ++index) {
        const double excess = errors[index] - fluxes_.allowed(places[index], accuracy_, for_nodes);
        if (excess <= spare / 16) {
          spare -= std::max(excess, 0.0);
          served += 1;
        } else {
          maker_.drop(index);
          left.push_back(places[index]);
        }
      }
      if (served > 0)
        setup_.device->add(batch, {rows, block, planes_for(group), &delay, progress_});
      std::ignore = progress_.advance(rows.size() * run.count * served);
    });
    group.places = std::move(left);
    return true;
  }

  void add_directly(const ChannelRun& run, const SourceGroup& group,
                    std::span<const JonesRow> rows) {
    if (planes_for(group).count == 0) return;
    constexpr std::size_t worth_storing = 256;  // Sources, for each pass over the samples.
    const std::size_t padded = std::clamp(group.places.size(), pack_size, worth_storing);
    const std::size_t together = std::clamp<std::size_t>(
        setup_.device->preferred_bytes() / (padded * bytes_per_node(group)), 8, 64);
    const bool smooth = group.shape == ShapeKind::point || group.shape == ShapeKind::gaussian;
    for (std::size_t first = run.first; first < run.end(); first += together) {
      const std::size_t count = std::min(together, run.end() - first);
      const VisibilityBlock block = with_channels(step_.block, {first, count});
      for_each_batch(group, count, worth_storing, [&](std::span<const std::uint32_t> places) {
        JonesTask task = {rows, block, planes_for(group), nullptr, progress_};
        if (!smooth) {
          task.shape = [&](const Baseline& row, std::size_t index, const Channel& channel) {
            if (index >= places.size()) return std::complex<double>();
            const std::uint32_t source = members_[places[index]];
            const double scale = channel.per_metre;
            return sources_.shape_factor(sources_.batch_of(source), source,
                                         {row.u * scale, row.v * scale, row.w * scale});
          };
        }
        (smooth ? setup_.device : setup_.host)
            ->add(make(group.kind, places, std::span(sources_.channels).subspan(first, count)),
                  task);
        std::ignore = progress_.advance(rows.size() * count * places.size());
      });
    }
  }

  const TableSetup& setup_;
  const Sources& sources_;
  const SourceIndices& members_;
  const ApparentFluxes& fluxes_;
  const TimeStep& step_;
  BatchMaker<Real>& maker_;
  Progress& progress_;
  double accuracy_;
  std::size_t most_together_;
  std::vector<Channel> nodes_;  ///< Of the latest batch.
};

}  // namespace

TableSetup::TableSetup(Observation observed, Options chosen, std::shared_ptr<const JonesSum> sum,
                       const cpu::Cores& on_host)
    : observation(std::move(observed)),
      options(std::move(chosen)),
      properties(observation.jones.front()->properties()),
      device(std::move(sum)),
      host(cpu::make_jones_sum(on_host)),
      cores(on_host),
      intensity(planes_of(JonesKind::scalar, observation)),
      all_planes(planes_of(JonesKind::matrix, observation)) {}

std::shared_ptr<const SpreadingKernel> TableSetup::kernel_for(double oversampling,
                                                              double tolerance) const {
  if (!(tolerance > 0)) return nullptr;
  // Rounded down, so that a few designs serve every time.
  const std::pair key = {std::min(std::floor(2 * oversampling) / 2, 4.0), std::ilogb(tolerance)};
  return kernels_.get(key, [&]() -> decltype(kernels_)::Entry {
    for (const int terms : {8, 12}) {
      if (auto kernel = SpreadingKernel::design(key.first, std::ldexp(1, key.second), terms, true))
        return {std::make_shared<SpreadingKernel>(*std::move(kernel)), 0};
    }
    return {};
  });
}

TimeStep::TimeStep(const TableSetup& setup, double time, const VisibilityBlock& of)
    : block(of), term{*setup.observation.jones.front(), time, {}} {
  std::map<std::int32_t, std::uint32_t> places;
  const auto place_of = [&](std::int32_t antenna) {
    if (setup.properties.same_for_all_antennas && !places.empty()) return 0U;
    const auto [found, added] = places.try_emplace(antenna, places.size());
    if (added) term.antennas.push_back(antenna);
    return found->second;
  };
  for (std::size_t row = 0; row < shape_of(block)[0]; ++row) {
    const Baseline baseline = baseline_of(block, row);
    rows.push_back({baseline, row, place_of(baseline.antenna1), place_of(baseline.antenna2)});
    longest = std::max(longest, length_of(baseline));
    longest_sweep = std::max(longest_sweep, baseline.interval * length_of(baseline));
  }
  // Neighbouring rows then share their antennas' tables.
  std::ranges::sort(rows, {}, [](const JonesRow& row) {
    return std::tuple(row.first / 6, row.second, row.first, row.place);
  });
}

void add_run(const TableSetup& setup, const Sources& sources, const SourceIndices& members,
             const ChannelRun& run, const TimeStep& step, TableWorkspace& workspace,
             Progress& progress) {
  const SkyPoints points = SkyPoints::of(sources, members, setup.observation);
  const ApparentFluxes fluxes(step.term, points, sources.channels[run.lowest],
                              sources.channels[run.highest], setup.cores.threads);
  const double wavelengths = step.longest * sources.channels[run.lowest].per_metre;
  if (fluxes.float_suffices(setup.options.accuracy, points, wavelengths))
    return RunSum<float>(setup, sources, members, fluxes, step, workspace, progress).add(run);
  RunSum<double>(setup, sources, members, fluxes, step, workspace, progress).add(run);
}

}  // namespace skymodel
