#include "core/methods/clusters.hpp"

#include <algorithm>

#include "core/base/arithmetic.hpp"

namespace skymodel {
namespace {

struct Placed {
  Cosines direction;
  std::uint32_t member;
};

void split_cluster(std::span<Placed> all, std::size_t first, std::size_t last, std::size_t size,
                   std::size_t granule, std::vector<Cluster>& into) {
  const auto own = all.subspan(first, last - first);
  const Cluster box = {DirectionBox::around(own, [](const Placed& it) { return it.direction; }),
                       first, last};
  if (own.size() <= size) return into.push_back(box);
  const auto axis = box.half_size.l > box.half_size.m ? &Cosines::l : &Cosines::m;
  const std::size_t parts = divide_up(own.size(), size);
  const std::size_t left = round_up(own.size() * (parts / 2) / parts, granule);
  std::ranges::nth_element(own, own.begin() + static_cast<std::ptrdiff_t>(left), {},
                           [axis](const Placed& each) { return each.direction.*axis; });
  split_cluster(all, first, first + left, size, granule, into);
  split_cluster(all, first + left, last, size, granule, into);
}

}  // namespace

ClusterOrder compact_clusters(const SourceIndices& members,
                              const std::function<Cosines(std::uint32_t)>& direction_of,
                              std::size_t size, std::size_t granule) {
  std::vector<Placed> all;
  all.reserve(members.size());
  for (const std::uint32_t member : members) all.push_back({direction_of(member), member});
  ClusterOrder order = {members, {}};
  split_cluster(all, 0, all.size(), size, granule, order.clusters);
  std::ranges::transform(all, order.members.begin(), &Placed::member);
  return order;
}

}  // namespace skymodel
