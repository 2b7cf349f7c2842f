#pragma once

#include "io/output/pending_file.hpp"
#include "io/visibilities/uvh5/cube.hpp"
#include "io/visibilities/uvh5/header.hpp"

namespace skymodel::io::uvh5 {

Slab slab_of(const Extent& extent, const std::vector<SetupPlace>& places);

/// Makes the visibilities one array whose place in the file is fixed from the start, so that
/// processes can fill it without HDF5.
hdf5::Handle shared_creation();

/// Writes a slab of such an array, which has `shape` and begins `start` bytes into the copy.
void write_slab(const Slab& slab, const hdf5::Shape& shape, std::span<const std::byte> values,
                std::size_t start, PendingPart& copy);

/// A UVH5 file being written. Its creator fills in all but the visibilities and the history. Those
/// join the file last, so that what a kill leaves behind cannot pass for UVH5.
class Output : public BlockSink {
 public:
  /// Where the visibilities are until they are complete.
  static inline const std::string visdata_draft = "Data/unfinished visdata";

  Output(const Destination& destination, std::uintmax_t expected_bytes,
         std::vector<SetupPlace> places, std::string old_history,
         const std::vector<std::string>& history);

  hid_t file() const { return file_; }
  void set_visdata(hdf5::Dataset visdata) { visdata_.emplace(std::move(visdata)); }
  /// With these, the blocks' flags and weights are written too. A flag is one byte.
  void set_flags(hdf5::Dataset flags) { flags_.emplace(std::move(flags)); }
  void set_weights(hdf5::Dataset weights) { weights_.emplace(std::move(weights)); }
  void keep_attributes_of(hdf5::Dataset old_history) { old_history_ = std::move(old_history); }

  void write(const Block& block) override;
  void finish() override;
  /// The arrays must have been created with shared_creation().
  PendingOutput pending() override;

 private:
  void read_back();

  std::string name_;
  PendingFile pending_;
  std::vector<SetupPlace> places_;
  std::string history_;
  hdf5::Handle file_;
  std::optional<Cube> visdata_, flags_, weights_;
  std::optional<hdf5::Dataset> old_history_;
  Slab last_cell_;
  std::vector<char> last_bytes_;
  hid_t sample_type_ = H5I_INVALID_HID;
  std::optional<std::size_t> shared_end_;  ///< Of the visibilities in the file, in bytes.
};

}  // namespace skymodel::io::uvh5
