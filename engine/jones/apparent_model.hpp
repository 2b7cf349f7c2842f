#pragma once

#include "engine/jones/spectrum_fit.hpp"
#include "engine/plan_model.hpp"

// Under a term that all antennas share, J B J^H is an ordinary sky. So the methods that know no
// Jones terms can predict it, grids included.

namespace skymodel {

/// Some of a model, on some neighbouring channels. It is either planned, or left for a TableSum.
struct ApparentPart {
  IndexRange channels;
  bool first = false;  ///< Each channel has one such part, which comes before its others.
  std::size_t bytes = 0;
  /// Its channels count from the part's first.
  std::optional<PlannedModel> planned = {};
  std::shared_ptr<const Sources> rough_sources = {};
  std::optional<Image> rough_pixels = {};
};

class ApparentModel {
 public:
  /// False stops the work.
  using Take = std::function<bool(ApparentPart)>;

  /// The observation's only Jones term acts on X and Y. It and the sources must outlive this.
  /// If the parts are `kept`, they share the memory.
  ApparentModel(const Observation& observation, const Sources& sources, double time,
                Options options, bool kept, Take take);

  /// Each makes the parts for some channels, one at a time, and is false if it was stopped.
  bool plan_sources(IndexRange channels);
  bool plan_image(const Image& image, IndexRange channels);

 private:
  using PlanRange = std::function<bool(IndexRange, const SpectrumFit&, int samples)>;

  bool split_until_smooth(IndexRange channels, const SkyPoints& points, double rounding,
                          const PlanRange& plan) const;
  bool plan_sources(const SourceIndices& members, IndexRange channels, const SpectrumFit& fit,
                    int samples);
  bool plan_pixels(const Image& image, std::span<const std::uint32_t> pixels, IndexRange channels,
                   const SpectrumFit& fit, int samples);
  bool give(Sources sources, IndexRange channels, bool first, std::size_t parts);
  bool give(PlannedModel planned, IndexRange channels, bool first, std::size_t bytes);
  Observation observation_for(IndexRange channels) const;
  Options options_for(IndexRange channels, std::size_t parts) const;

  const Observation& observation_;
  const Sources& sources_;
  TermAtTime term_;
  Options options_;
  bool kept_;
  Take take_;
};

}  // namespace skymodel
