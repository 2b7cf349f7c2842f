// Takes the place of this folder in a build without nvcc.

#include "core/base/fail.hpp"
#include "cuda/cuda.hpp"

namespace skymodel::cuda {

Inventory inventory() {
  return {.why_unavailable = "this build of skymodel was made without CUDA"};
}

std::string describe(int gpu) {
  fail(ErrorKind::device, "cuda:{}: {}", gpu, inventory().why_unavailable);
}

Speed speed_of(int) {
  return {};
}

std::string why_no_cufft() {
  return inventory().why_unavailable;
}

std::string versions() {
  return inventory().why_unavailable;
}

std::unique_ptr<Engine> make_engine(const Sources&, const Plan&, double, const std::vector<int>&) {
  fail(ErrorKind::device, "{}", inventory().why_unavailable);
}

std::unique_ptr<Engine> make_engine(const ImageSky&, const GridPlan&, const std::vector<int>&) {
  fail(ErrorKind::device, "{}", inventory().why_unavailable);
}

std::shared_ptr<const JonesSum> make_jones_sum(const Observation&, const std::vector<int>&) {
  fail(ErrorKind::device, "{}", inventory().why_unavailable);
}

std::unique_ptr<air::Slab> make_air(const air::Shape&, std::span<const float>, int) {
  fail(ErrorKind::device, "{}", inventory().why_unavailable);
}

void test_once(int gpu, const std::string&, const std::function<void()>&) {
  describe(gpu);
}

std::shared_ptr<void> keep_gpus_ready() {
  return {};
}

void add_adjoint(const AdjointJob&, const RowSource&, int gpu, int, Progress&) {
  describe(gpu);
}

std::shared_ptr<void> pinned_memory(int, std::size_t) {
  return {};
}

void in_new_stream(int, const std::function<void(void*)>&) {
  fail(ErrorKind::device, "{}", inventory().why_unavailable);
}

}  // namespace skymodel::cuda
