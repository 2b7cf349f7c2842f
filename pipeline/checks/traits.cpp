#include "pipeline/checks/traits.hpp"

#include "core/sky/polarisation.hpp"
#include "io/sky/image/components.hpp"
#include "io/sky/writers.hpp"

namespace skymodel::io {

TraitCounts count_traits(const ModelFile& model) {
  TraitCounts counts;
  visit_components(model, [&](const Component& it) {
    counts.negative += it.flux.i < 0 ? 1 : 0;
    counts.with_spectra += it.spectrum.terms.empty() ? 0 : 1;
    counts.polarised += is_polarised(it.flux) ? 1 : 0;
    counts.with_rotation_measure += is_faraday_rotated(it) ? 1 : 0;
    counts.with_absolute_orientation += it.shape.absolute ? 1 : 0;
  });
  return counts;
}

}  // namespace skymodel::io
