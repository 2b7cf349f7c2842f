// Takes the place of this folder in a build without nvcc.

#include "core/fail.hpp"
#include "cuda/cuda.hpp"

namespace skymodel::cuda {

Survey survey() {
  return {.obstacle = "this build of skymodel was made without CUDA"};
}

std::string describe(int card) {
  fail(ErrorKind::device, "cuda:{}: {}", card, survey().obstacle);
}

std::string fft_obstacle() {
  return survey().obstacle;
}

std::unique_ptr<Engine> checked_engine(const Sources&, const Layout&, double,
                                       const std::vector<int>&) {
  fail(ErrorKind::device, "{}", survey().obstacle);
}

std::unique_ptr<Engine> checked_engine(const ImageSky&, const GridChoice&,
                                       const std::vector<int>&) {
  fail(ErrorKind::device, "{}", survey().obstacle);
}

void require_known_image(int card) {
  describe(card);
}

void add_adjoint(const AdjointJob&, const RowFeed&, int card, int, Progress&) {
  describe(card);
}

void in_new_stream(int, const std::function<void(void*)>&) {
  fail(ErrorKind::device, "{}", survey().obstacle);
}

}  // namespace skymodel::cuda
