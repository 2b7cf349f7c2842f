#pragma once

#include "commands/image/dirty_image.hpp"
#include "commands/image/stokes_rows.hpp"

namespace skymodel::commands {

/// The samples of a file that an image is made from, about the image's centre. Every rank makes
/// one, and reads its own rows afresh for each sweep of the grid.
class ImageRows {
 public:
  /// Reads the file once, because flagged rows may have any uvw and must not shape the image.
  /// Throws if no sample counts.
  ImageRows(io::VisibilityFile& file, const io::Selection& selection, const ImageRequest& request,
            std::size_t memory, io::Ranks& ranks);

  const Observation& observation() const { return rows_.observation(); }

  /// Calls `visit` each time that there are more.
  void read(const std::function<void(StokesRows&)>& visit);

  /// For the root alone: the baseline and time of every rank's rows that have some weight.
  void survey(const std::function<void(const Baseline&, double)>& visit) const;

 private:
  void read_blocks(const std::function<void(const io::Block&)>& visit);
  void find_rows_with_weight();

  io::VisibilityFile& file_;
  const io::Selection& selection_;
  std::vector<IndexRange> spans_;
  StokesRows rows_;
  std::optional<io::UvRange> uv_range_;
  std::optional<Rephasing> rephasing_;
  std::vector<std::uint8_t> has_weight_;  ///< A bit for each of the file's rows.
};

}  // namespace skymodel::commands
