#include <algorithm>
#include <complex>
#include <memory>
#include <stdexcept>

#include <fftw3-mpi.h>
#include <fmt/format.h>

#include "bench/ranks/probes.hpp"
#include "core/base/units.hpp"

namespace skymodel::bench {
namespace {

using Cell = std::complex<float>;
using Plan = std::unique_ptr<fftwf_plan_s, decltype(&fftwf_destroy_plan)>;

/// Rows of a plane, before and after. The input is one point, so the output is one wave.
class Rows {
 public:
  Rows(std::ptrdiff_t side, std::ptrdiff_t first, std::ptrdiff_t count, std::ptrdiff_t room)
      : side_(side), first_(first), count_(count), in_(allocate(room)), out_(allocate(room)) {}

  fftwf_complex* in() const { return reinterpret_cast<fftwf_complex*>(in_.get()); }
  fftwf_complex* out() const { return reinterpret_cast<fftwf_complex*>(out_.get()); }

  void fill() {
    std::fill_n(in_.get(), count_ * side_, 0);
    if (first_ <= y && y < first_ + count_) in_.get()[(y - first_) * side_ + x] = 1;
  }

  void check(bool transposed = false) const {
    for (std::ptrdiff_t cell = 0; cell < count_ * side_; cell += 997) {
      const std::ptrdiff_t row = first_ + cell / side_;
      const std::ptrdiff_t column = cell % side_;
      const std::ptrdiff_t steps = transposed ? row * x + column * y : row * y + column * x;
      const double phase = 2 * pi * static_cast<double>(steps) / static_cast<double>(side_);
      if (std::abs(out_.get()[cell] - Cell(std::polar(1.0, phase))) < 1e-5) continue;
      throw std::runtime_error("a transform is wrong");
    }
  }

 private:
  static constexpr std::ptrdiff_t x = 3;
  static constexpr std::ptrdiff_t y = 11;

  static std::shared_ptr<Cell> allocate(std::ptrdiff_t cells) {
    return {reinterpret_cast<Cell*>(fftwf_alloc_complex(cells)), fftwf_free};
  }

  std::ptrdiff_t side_;
  std::ptrdiff_t first_;
  std::ptrdiff_t count_;
  std::shared_ptr<Cell> in_;
  std::shared_ptr<Cell> out_;
};

/// Timed plans, since the estimated ones for two dimensions differ more than the ways do.
constexpr unsigned planning = FFTW_MEASURE;

Plan whole_plan(int side, const Rows& plane) {
  return {fftwf_plan_dft_2d(side, side, plane.in(), plane.out(), FFTW_BACKWARD, planning),
          fftwf_destroy_plan};
}

Rows whole_plane(std::ptrdiff_t side) {
  return {side, 0, side, side * side};
}

double gathered(Place place, int side, int planes) {
  const int count = side / place.ranks;
  const int cells = count * side;
  Rows own(side, std::ptrdiff_t{place.rank} * count, count, cells);
  const Rows plane = whole_plane(place.rank == 0 ? side : 1);
  const Plan plan = whole_plan(place.rank == 0 ? side : 1, plane);
  const double seconds = time_together(planes, [&] {
    own.fill();
    MPI_Gather(own.in(), cells, MPI_COMPLEX, plane.in(), cells, MPI_COMPLEX, 0, MPI_COMM_WORLD);
    fftwf_execute(plan.get());
    MPI_Scatter(plane.out(), cells, MPI_COMPLEX, own.out(), cells, MPI_COMPLEX, 0, MPI_COMM_WORLD);
  });
  own.check();
  return seconds;
}

double whole_planes(Place place, int side, int planes) {
  Rows plane = whole_plane(side);
  const Plan plan = whole_plan(side, plane);
  const double seconds = time_together(planes / place.ranks, [&] {
    plane.fill();
    fftwf_execute(plan.get());
  });
  plane.check();
  return seconds / place.ranks;
}

double slabs(int side, int planes, bool transposed) {
  std::ptrdiff_t count = 0;
  std::ptrdiff_t first = 0;
  const std::ptrdiff_t room = fftwf_mpi_local_size_2d(side, side, MPI_COMM_WORLD, &count, &first);
  Rows own(side, first, count, room);
  const Plan plan(
      fftwf_mpi_plan_dft_2d(side, side, own.in(), own.out(), MPI_COMM_WORLD, FFTW_BACKWARD,
                            planning | (transposed ? FFTW_MPI_TRANSPOSED_OUT : 0)),
      fftwf_destroy_plan);
  const double seconds = time_together(planes, [&] {
    own.fill();
    fftwf_execute(plan.get());
  });
  own.check(transposed);
  return seconds;
}

}  // namespace

std::string time_transforms(Place place, int side, int planes) {
  if (side < 16 || side % place.ranks != 0 || planes < 1 || planes % place.ranks != 0) {
    throw std::runtime_error("the ranks must divide the planes and the side, which is 16 or more");
  }
  fftwf_mpi_init();
  fftwf_set_timelimit(30);
  const double gathering = gathered(place, side, planes);
  const double whole = whole_planes(place, side, planes);
  const double transposed = slabs(side, planes, true);
  return fmt::format(R"({{"gathered": {}, "planes": {}, "slabs": {}, "slabs, turned back": {}}})",
                     gathering, whole, transposed, slabs(side, planes, false));
}

}  // namespace skymodel::bench
