#include <numeric>

#include "cuda/cuda.hpp"
#include "tests/cuda/problems.hpp"

namespace skymodel::test {
namespace {

auto as_users_get(Method method) {
  return [=](const Problem& problem, double accuracy) {
    // Kept, or pinning memory for each of hundreds of plans would be most of the run.
    static const auto lanes = cuda::Workspace::of(0, {});
    return on_cards(problem, method, accuracy, {0}, {});
  };
}

std::unique_ptr<Engine> on_every_card(const Problem& problem, double accuracy) {
  std::vector<int> cards(cuda::survey().cards);
  std::iota(cards.begin(), cards.end(), 0);
  return cuda::make_direct(problem.sources(), accuracy, cards, small_pieces);
}

}  // namespace

const char* const tested_device = "cuda";

std::vector<Variant> fast_variants() {
  const auto obstacle = [] { return cuda::survey().obstacle; };
  return {{"gpu", as_users_get(Method::direct), obstacle},
          {"gpu_factored", as_users_get(Method::factored), obstacle},
          {"gpu_delay", as_users_get(Method::delay), obstacle},
          {"gpu_grid", as_users_get(Method::grid), obstacle},
          {"every_gpu", on_every_card, obstacle}};
}

}  // namespace skymodel::test
