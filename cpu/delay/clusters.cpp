#include "cpu/delay/clusters.hpp"

#include <algorithm>
#include <bit>
#include <random>
#include <span>

#include "core/base/arithmetic.hpp"

namespace skymodel::cpu {
namespace {

/// A cluster's cells are summed in the working precision. Equal addends round the same way time
/// after time, so a model of many equal fluxes gets smaller clusters.
std::size_t cluster_size_for(const Sources& sources, const Expansion& expansion) {
  constexpr std::size_t largest = 4096;
  constexpr std::size_t most_alike = 512;
  std::vector<std::size_t> alike(1 << 10);  // By the leading bits of the mantissa.
  for (const std::uint32_t member : expansion.members) {
    const Stokes flux =
        sources.brightness[member].in_band(expansion.nodes.front(), sources.terms.data());
    alike[std::bit_cast<std::uint64_t>(flux.i + flux.q + flux.u + flux.v) >> 42 & 1023] += 1;
  }
  const std::size_t size = most_alike * expansion.members.size() / std::ranges::max(alike);
  return std::min(size / stage_size * stage_size, largest);
}

struct Placed {
  Cosines direction;
  std::uint32_t member;
};

Cluster box_around(std::span<const Placed> all, std::size_t first, std::size_t last) {
  Cluster box = {first, last, {}, {}};
  for (const auto axis : {&Cosines::l, &Cosines::m, &Cosines::n_minus_1}) {
    double least = INFINITY;
    double most = -least;
    for (const Placed& each : all.subspan(first, last - first)) {
      least = std::min(least, each.direction.*axis);
      most = std::max(most, each.direction.*axis);
    }
    box.centre.*axis = (least + most) / 2;
    box.half_size.*axis = (most - least) / 2;
  }
  return box;
}

void split(std::span<Placed> all, const Cluster& box, std::size_t size,
           std::vector<Cluster>& into) {
  const std::size_t count = box.last - box.first;
  if (count <= size) return into.push_back(box);
  const auto axis = box.half_size.l > box.half_size.m ? &Cosines::l : &Cosines::m;
  const std::size_t parts = divide_up(count, size);
  const std::size_t left = round_up(count * (parts / 2) / parts, stage_size);
  const auto own = all.subspan(box.first, count);
  std::ranges::nth_element(own, own.begin() + static_cast<std::ptrdiff_t>(left), {},
                           [axis](const Placed& each) { return each.direction.*axis; });
  split(all, box_around(all, box.first, box.first + left), size, into);
  split(all, box_around(all, box.first + left, box.last), size, into);
}

}  // namespace

ClusterOrder sort_into_clusters(const Sources& sources, const Expansion& expansion) {
  std::vector<Placed> all;
  all.reserve(expansion.members.size());
  for (const std::uint32_t member : expansion.members) {
    all.push_back({sources.sources[member].direction, member});
  }
  ClusterOrder order = {expansion.members, {}};
  split(all, box_around(all, 0, all.size()), cluster_size_for(sources, expansion), order.clusters);

  // In any order but a random one, neighbours would wait on one cell, and fluxes that cancel would
  // first add up.
  std::mt19937_64 random;
  std::ranges::transform(all, order.members.begin(), &Placed::member);
  for (const Cluster& cluster : order.clusters) {
    std::ranges::shuffle(
        std::span(order.members).subspan(cluster.first, cluster.last - cluster.first), random);
  }
  return order;
}

}  // namespace skymodel::cpu
