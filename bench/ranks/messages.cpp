#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/format.h>
#include <mpi.h>

#include "bench/ranks/probes.hpp"

namespace skymodel::bench {
namespace {

int repeats_for(int bytes) {
  return std::clamp((64 << 20) / bytes, 2, 2000);
}

/// The line between the first rank and the last. The others' calls do nothing.
class Line {
 public:
  static constexpr int most_bytes = 16 << 20;

  explicit Line(Place place)
      : calls_(place.rank == 0),
        peer_(calls_                          ? place.ranks - 1
              : place.rank == place.ranks - 1 ? 0
                                              : MPI_PROC_NULL) {}

  /// `count` messages out, and one back.
  void round_trip(int bytes, int count = 1) {
    for (int index = 0; index < count; ++index) calls_ ? send(bytes) : receive(bytes);
    calls_ ? receive(bytes) : send(bytes);
  }

  /// The median time for which the caller is busy sending a byte, less that of the clock.
  double overhead() {
    std::vector<double> times(2000);
    for (double& time : times) {
      if (!calls_) receive(1);
      const double before = MPI_Wtime();
      const double start = MPI_Wtime();
      send(1);
      time = MPI_Wtime() - start - (start - before);
      if (calls_) receive(1);
    }
    std::ranges::sort(times);
    return times[times.size() / 2];
  }

 private:
  void send(int bytes) { MPI_Send(buffer_.data(), bytes, MPI_BYTE, peer_, 0, MPI_COMM_WORLD); }
  void receive(int bytes) {
    MPI_Recv(buffer_.data(), bytes, MPI_BYTE, peer_, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  bool calls_;
  int peer_;
  std::vector<char> buffer_ = std::vector<char>(most_bytes, 1);
};

}  // namespace

double time_together(int repeats, const std::function<void()>& work) {
  double best = INFINITY;
  for (int trial = 0; trial < 5; ++trial) {
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = MPI_Wtime();
    for (int repeat = 0; repeat < repeats; ++repeat) work();
    double seconds = (MPI_Wtime() - start) / repeats;
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    best = std::min(best, seconds);
  }
  return best;
}

std::string time_ping_pong(Place place) {
  Line line(place);
  std::vector<std::string> one_way;
  for (int bytes = 1; bytes <= Line::most_bytes; bytes *= 4) {
    const double seconds = time_together(repeats_for(bytes), [&] { line.round_trip(bytes); }) / 2;
    one_way.push_back(fmt::format("[{}, {}]", bytes, seconds));
  }
  constexpr int burst = 1000;
  const double gap = time_together(10, [&] { line.round_trip(1, burst); }) / burst;
  return fmt::format(R"({{"one_way": [{}], "overhead": {}, "gap": {}}})", fmt::join(one_way, ", "),
                     line.overhead(), gap);
}

std::string time_collectives(Place place) {
  std::vector<std::string> rows;
  for (const int bytes : {3'000, 300'000, 30'000'000}) {
    std::vector<char> out(bytes, 1);
    std::vector<char> in(bytes);
    const double broadcast = time_together(
        repeats_for(bytes), [&] { MPI_Bcast(out.data(), bytes, MPI_BYTE, 0, MPI_COMM_WORLD); });
    const int part = bytes / place.ranks;
    const double all_to_all = time_together(repeats_for(bytes), [&] {
      MPI_Alltoall(out.data(), part, MPI_BYTE, in.data(), part, MPI_BYTE, MPI_COMM_WORLD);
    });
    rows.push_back(fmt::format("[{}, {}, {}]", bytes, broadcast, all_to_all));
  }
  return fmt::format(R"({{"rows": [{}]}})", fmt::join(rows, ", "));
}

}  // namespace skymodel::bench
