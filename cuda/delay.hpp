#pragma once

#include <map>

#include "core/delay_design.hpp"
#include "cuda/fft.hpp"
#include "cuda/kernels/delay.hpp"
#include "cuda/layers.hpp"

namespace skymodel::cuda {

/// A plan's transforms on one card, by size and by whether they are in float.
using Ffts = std::map<std::pair<int, bool>, Fft>;

/// The delay method for one expansion. Pieces must lie within its run.
class Delay : public Summation {
 public:
  Delay(const Sources& sources, const Expansion& expansion, const DelayDesign& design,
        bool in_float, int card, Ffts& ffts);

  void fit(std::size_t work_bytes) override;
  void enqueue(const Piece& piece, const Stream& stream) const override;

 private:
  int card_;
  Ffts& ffts_;
  const Fft* fft_ = nullptr;
  DelayView axis_;
  LayerView layers_ = {};
  std::optional<Buffer> tables_;
};

}  // namespace skymodel::cuda
