#pragma once

#include "core/base/parcel.hpp"
#include "io/sky/model_file.hpp"
#include "io/visibilities/visibility_file.hpp"
#include "skymodel/files.hpp"

// How the pipeline's types travel between ranks.

namespace skymodel {

void carry(Parcel& parcel, std::filesystem::path& path);
void carry(Parcel& parcel, Component& component);
void carry(Parcel& parcel, Image::Pixels& pixels);
void carry(Parcel& parcel, Image& image);
void carry(Parcel& parcel, SkyModel& model);

namespace io {

/// The parts of a computed block that a Measurement Set's writer looks at.
struct BlockResult {
  static BlockResult of(const Block& whole);

  Block block;
};

void carry(Parcel& parcel, BlockResult& result);
void carry(Parcel& parcel, ModelFile& model);
void carry(Parcel& parcel, Summary& summary);

}  // namespace io
}  // namespace skymodel
