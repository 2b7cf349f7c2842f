#include <algorithm>
#include <barrier>
#include <optional>
#include <utility>

#include <omp.h>

#include "core/base/each_isa.hpp"
#include "cpu/air/air.hpp"

namespace skymodel::cpu {
namespace {

SKYMODEL_FOR_EACH_ISA void step_air_row(air::Shape shape, int y, const float* now, float* next) {
  constexpr int stretch = 32;
  constexpr int cache_line = 16;
  for (int z = 0; z < shape.layers; ++z) {
    const std::ptrdiff_t first = shape.index(0, 0, y, z);
    // Whole vectors go along the line as if it had no ends, and the ends are then done again.
    air::Offsets inside = shape.offsets(0, y, z);
    inside.west = -1;
    inside.east = 1;
    const std::ptrdiff_t ahead = shape.index(0, 0, y, std::min(z + 1, shape.layers - 1));
    int start = 0;
    for (; start + stretch <= shape.columns; start += stretch) {
      // Five quantities share a page, and the processor does not foresee that pattern by itself.
      for (int at = 0; at < air::quantities * stretch; at += cache_line) {
        const std::ptrdiff_t later = ahead + std::ptrdiff_t{air::quantities} * start + at;
        __builtin_prefetch(now + later + inside.north);
        __builtin_prefetch(next + later, 1);
      }
#pragma omp simd
      for (int x = start; x < start + stretch; ++x)
        air::step_cell(now + first + x, inside, next + first + x);
    }
#pragma omp simd
    for (int x = start; x < shape.columns; ++x)
      air::step_cell(now + first + x, inside, next + first + x);
    for (const int x : {0, shape.columns - 1})
      air::step_cell(now + first + x, shape.offsets(x, y, z), next + first + x);
  }
}

class ThreadedAir : public air::Slab {
 public:
  ThreadedAir(const air::Shape& shape, std::vector<float> values, int threads)
      : shape_(shape),
        now_(std::move(values)),
        next_(now_.size()),
        threads_(static_cast<int>(
            std::clamp<std::size_t>(shape.cells() / cells_worth_a_thread, 1, threads))) {}

  void step() override {
    if (++queued_ == most_queued) take_queued_steps();
  }

  std::span<const float> read(int first_row, int rows) override {
    take_queued_steps();
    return {&now_[shape_.index(0, 0, first_row, 0)], rows * shape_.row_size()};
  }

  void write(int row, std::span<const float> values) override {
    take_queued_steps();
    std::ranges::copy(values, &now_[shape_.index(0, 0, row, 0)]);
  }

 private:
  /// Between steps the threads sleep at a barrier of their own. OpenMP's spins, and on a busy
  /// machine that costs a slice of time for each step.
  void take_queued_steps() {
    if (queued_ == 0) return;
    std::optional<std::barrier<>> barrier;
#pragma omp parallel num_threads(threads_)
    {
#pragma omp single
      barrier.emplace(omp_get_num_threads());
      float* now = now_.data();
      float* next = next_.data();
      for (int step = 0; step < queued_; ++step) {
#pragma omp for schedule(static) nowait
        for (int y = 0; y < shape_.rows; ++y) step_air_row(shape_, y, now, next);
        barrier->arrive_and_wait();
        std::swap(now, next);
      }
    }
    if (std::exchange(queued_, 0) % 2 == 1) now_.swap(next_);
  }

  static constexpr int most_queued = 64;
  /// With fewer, the threads spend longer meeting after each step than working.
  static constexpr std::size_t cells_worth_a_thread = 65536;

  air::Shape shape_;
  std::vector<float> now_, next_;
  int threads_;
  int queued_ = 0;
};

}  // namespace

std::unique_ptr<air::Slab> make_air(const air::Shape& shape, std::vector<float> values,
                                    int threads) {
  return std::make_unique<ThreadedAir>(shape, std::move(values), threads);
}

}  // namespace skymodel::cpu
