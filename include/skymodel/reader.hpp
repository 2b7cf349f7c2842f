#pragma once

#include <memory>

#include "skymodel/files.hpp"

namespace skymodel::io {

/// Rows of one field, which a Predictor or an Imager for their observation takes as they are. They
/// have flags, weights, times, intervals (0 if unknown) and antennas.
struct FileBlock : VisibilityBlock {
  std::size_t observation = 0;         ///< An index into Reader::observations().
  int field = 0;                       ///< Its id in the file.
  std::vector<std::size_t> rows = {};  ///< Their numbers in the file.
};

/// Reads a UVH5 or UVFITS file or a Measurement Set once, in blocks. Link skymodel::io.
class Reader {
 public:
  /// Of the options, it uses those that choose data or say what they mean, `memory`, `wait`, and
  /// those for beams and warnings. Other programs cannot write to a set until the last block has
  /// been read.
  explicit Reader(const std::filesystem::path& path, const FileOptions& options = {});
  Reader(Reader&& other) noexcept;
  Reader& operator=(Reader&& other) noexcept;
  ~Reader();

  /// One for each selected field and set of channels. Correlations are named as skymodel means
  /// them, which may not be as the file does. Their `jones` are the options' beams and feed
  /// rotation, which may outlive the reader. They have antennas only if those or the feeds need
  /// any.
  const std::vector<Observation>& observations() const;
  /// What the blocks' antennas are indices into. One past the last is an antenna that is not
  /// listed.
  const std::vector<Antenna>& antennas() const;
  /// For Options::typical_uvw.
  const std::vector<std::array<double, 3>>& typical_uvw() const;

  /// Null at the end. The block lasts until the next call, and its data may be changed, which does
  /// not change the file. Wholly flagged rows with bad uvw are left out.
  const FileBlock* next();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace skymodel::io
