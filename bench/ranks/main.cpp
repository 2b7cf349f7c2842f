// The parts of bench/ranks.py that need C++.

#include <cstdio>

#include <mpi.h>

#include "bench/ranks/probes.hpp"
#include "bench/workloads.hpp"
#include "core/base/fail.hpp"
#include "core/sky/geometry.hpp"
#include "io/sky/writers.hpp"

namespace skymodel::bench {
namespace {

void print_sky(std::size_t components) {
  Workload workload = make_workload("hi", components);
  for (Component& component : workload.model.components) {
    component.position.origin = workload.observation.phase_centre;
    component.position = {.origin = direction_of(component.position)};
  }
  io::write_list(workload.model, [](std::string_view line) { fmt::print("{}\n", line); });
}

std::string probe(Place place, const std::vector<std::string>& words) {
  if (words == std::vector<std::string>{"ping-pong"} && place.ranks > 1) {
    return time_ping_pong(place);
  }
  if (words == std::vector<std::string>{"collectives"}) return time_collectives(place);
  if (words.size() == 3 && words[0] == "transforms") {
    return time_transforms(place, std::stoi(words[1]), std::stoi(words[2]));
  }
  fail(ErrorKind::usage,
       "usage: bench-ranks sky COMPONENTS | ping-pong | collectives | transforms SIDE PLANES");
}

}  // namespace
}  // namespace skymodel::bench

int main(int argc, char** argv) try {
  using namespace skymodel::bench;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 2 && words[0] == "sky") {
    print_sky(std::stoul(words[1]));
    return 0;
  }
  MPI_Init(nullptr, nullptr);
  Place place;
  MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place.ranks);
  const std::string result = probe(place, words);
  if (place.rank == 0) std::puts(result.c_str());
  MPI_Finalize();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
