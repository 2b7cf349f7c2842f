#include <algorithm>
#include <span>

#include "cuda/delay/kernel.hpp"
#include "cuda/methods.hpp"
#include "cuda/terms/layer_tables.hpp"

namespace skymodel::cuda {
namespace {

DelayView axis_of(const Sources& sources, const Expansion& expansion, const DelayDesign& design) {
  const ChannelRun& run = expansion.run;
  const std::size_t carrier = DelayDesign::carrier(run);
  DelayView axis = {};
  axis.first_channel = run.first;
  axis.carrier_channel = static_cast<int>(carrier);
  axis.cells = static_cast<int>(design.cells);
  axis.carrier = design.carrier_per_metre(run);
  axis.step = design.step(run);
  const auto box = DirectionBox::around(
      expansion.members, [&](std::uint32_t member) { return sources.sources[member].direction; });
  axis.centre = box.centre;
  axis.half_size = box.half_size;
  axis.wing = design.kernel.width() / 2;
  return axis;
}

void describe_comb(const Comb& comb, std::size_t cells, std::span<const Channel> channels,
                   bool in_float, CombView& view, Tables& tables) {
  view = {comb.cell_metres, comb.kernel.width()};
  std::vector<double> offsets;
  std::vector<std::int32_t> first_taps;
  std::vector<double> weights(view.taps * channels.size());
  for (std::size_t channel = 0; channel < channels.size(); ++channel) {
    const Comb::Taps taps = comb.taps_for(channels[channel].per_metre, cells);
    offsets.push_back(channels[channel].per_metre - comb.carrier);
    first_taps.push_back(taps.first);
    for (int tap = 0; tap < view.taps; ++tap)
      weights[tap * channels.size() + channel] = taps.weights[tap];
  }
  tables.add(view.corrections, comb.corrections(cells));
  tables.add(view.offsets, offsets);
  tables.add(view.first_taps, first_taps);
  in_float ? tables.add(view.weights, std::vector<float>(weights.begin(), weights.end()))
           : tables.add(view.weights, weights);
}

/// Puts a batch's fluxes into the finest unit in which no cell can overflow, and returns that unit.
double quantise(std::span<double> batch, double peak_weight, bool in_float) {
  const double largest_word = 0.99 * (in_float ? 0x1p31 : 0x1p63);
  double sum = 0;
  for (const double flux : batch) sum += std::abs(flux);
  // A float, so that either kernel holds it exactly.
  const double quantum = std::max(static_cast<float>(sum * peak_weight / largest_word), 1e-35F);
  for (double& flux : batch) flux /= quantum;
  return quantum;
}

/// Chunks must lie within the expansion's run.
class Delay : public ChunkSum {
 public:
  Delay(const Sources& sources, const Part& part, const DelayDesign& design, int gpu, Ffts& ffts)
      : kernel_(design.kernel),
        axis_(axis_of(sources, part.expansion, design)),
        fft_(ffts[{axis_.cells, part.in_float}]) {
    const Expansion& expansion = part.expansion;
    ScaledFluxes fluxes(sources, expansion);
    const std::size_t count = expansion.members.size();
    std::vector<double> quanta;
    for (std::size_t start = 0; start < fluxes.values.size(); start += count) {
      const auto layer = std::span(fluxes.values).subspan(start, count);
      for (std::size_t first = 0; first < count; first += sources_per_delay_batch) {
        const auto batch =
            layer.subspan(first, std::min<std::size_t>(sources_per_delay_batch, count - first));
        quanta.push_back(quantise(batch, kernel_.coefficient(axis_.wing, 0), part.in_float));
      }
    }
    if (design.comb)
      describe_comb(*design.comb, design.cells,
                    std::span(sources.channels).subspan(expansion.run.first, expansion.run.count),
                    part.in_float, axis_.comb, tables_);
    tables_.add(axis_.totals, fluxes.totals);
    tables_.add(axis_.quanta, quanta);
    tables_.add(axis_.corrections, design.corrections(sources, expansion.run));
    describe_layers(sources, part, fluxes, layers_, tables_);
    tables_.upload(gpu);
  }

  void enqueue(const Chunk& chunk, const Stream& stream) const override {
    const Fft& fft = *fft_;
    const int parts = delay_parts(chunk, layers_);
    const int grids = chunk.rows * chunk.planes * layers_.rank * parts;
    for (int first = 0; first < grids; first += fft.capacity()) {
      const DelayJob job = {chunk, layers_, parts, first, std::min(fft.capacity(), grids - first)};
      enqueue_spreading(job, axis_, kernel_, stream);
      fft.enqueue(chunk.work, job.grid_count, stream);
      enqueue_weighing(job, axis_, stream);
    }
  }

 private:
  SpreadingKernel kernel_;
  DelayView axis_;
  const std::shared_ptr<const Fft>& fft_;
  LayerView layers_ = {};
  Tables tables_;
};

}  // namespace

std::unique_ptr<ChunkSum> plan_delay(const Sources& sources, const Part& part, int gpu,
                                     Ffts& ffts) {
  return std::make_unique<Delay>(sources, part, part.delay.value(), gpu, ffts);
}

}  // namespace skymodel::cuda
