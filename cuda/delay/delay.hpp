#pragma once

#include <map>

#include "core/methods/delay_design.hpp"
#include "cuda/delay/kernel.hpp"
#include "cuda/runtime/fft.hpp"
#include "cuda/terms/layer_tables.hpp"

namespace skymodel::cuda {

/// A plan's transforms on one GPU, by size and by whether they are in float.
using Ffts = std::map<std::pair<int, bool>, Fft>;

/// The delay method for one expansion. Chunks must lie within its run.
class Delay : public ChunkSum {
 public:
  Delay(const Sources& sources, const Expansion& expansion, const DelayDesign& design,
        bool in_float, int gpu, Ffts& ffts);

  void fit(std::size_t work_bytes) override;
  void enqueue(const Chunk& chunk, const Stream& stream) const override;

 private:
  int gpu_;
  Ffts& ffts_;
  const Fft* fft_ = nullptr;
  SpreadingKernel kernel_;
  DelayView axis_;
  LayerView layers_ = {};
  std::optional<Buffer> tables_;
};

}  // namespace skymodel::cuda
