#pragma once

#include "core/methods/grid/grid_design.hpp"
#include "cuda/grid/sky_kernel.hpp"
#include "cuda/runtime/fft.hpp"
#include "cuda/terms/layer_tables.hpp"

namespace skymodel::cuda {

/// The cells of a design on one GPU: every pair of some layers, or `room` pairs of one.
class UvwGrid {
 public:
  UvwGrid(const GridDesign& design, int layers, std::size_t room, bool in_float, int gpu);

  const UvwGridView& view() const { return view_; }

  /// Gives the room to the pairs from `first` on, with their cells at zero.
  void hold(std::size_t first, const Stream& stream);

  /// Those that are held.
  std::vector<PairView> pairs_of(int layer) const;

 private:
  GridAxis w_;
  int rows_;
  UvwGridView view_;
  Buffer cells_;
  Tables tables_;
};

/// The two-dimensional FFT between a sky and a pair of planes, as on the CPU, in a stream of its
/// own. It waits for that stream as it ends.
class PairTransform {
 public:
  PairTransform(const GridDesign& design, bool in_float, int gpu);
  PairTransform(const PairTransform&) = delete;
  PairTransform& operator=(const PairTransform&) = delete;
  ~PairTransform() { stream_.drain(); }

  using Step = std::function<void(const Lines&)>;

  /// `give` queues the setting of some rows.
  void transform_sky(const Step& give, const PairView& pair) const;
  /// The transpose, in double. `take` queues the use of some rows.
  void gather(const PairView& pair, const Step& take) const;

  const Stream& stream() const { return stream_; }

 private:
  enum class Of { rows, columns };
  void transform(Of of, const Step& before, const Step& after) const;

  Stream stream_;
  Buffer between_;
  Buffer work_;
  std::shared_ptr<const Fft> along_u_;
  std::shared_ptr<const Fft> along_v_;
  Lines lines_;
  Tables tables_;
};

/// Fills in `view`, whose pointers hold once `tables` are uploaded.
void describe_frame(const Image& image, const PixelFrame& frame, const GridDesign& design,
                    FrameView& view, Tables& tables);

}  // namespace skymodel::cuda
