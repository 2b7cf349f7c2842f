#pragma once

#include "io/output/pending_file.hpp"
#include "io/visibilities/uvfits/groups.hpp"
#include "io/visibilities/uvfits/header.hpp"

namespace skymodel::io::uvfits {

/// Puts a block's visibilities into its rows as the input stores them.
class RowEncoder {
 public:
  explicit RowEncoder(const Header& input);

  /// The rows' offset from the first, and their bytes, which are valid until the next call.
  std::pair<std::size_t, std::span<const char>> encode(const Block& block);

 private:
  Layout layout_;
  std::size_t correlations_;
  ByteReader reader_;
};

/// A byte-for-byte copy of a UVFITS file, but for its visibilities and its history. The header is
/// written last, so that what a kill leaves behind cannot pass for FITS.
class Output : public BlockSink {
 public:
  Output(const Header& input, const Destination& destination,
         const std::vector<std::string>& history);

  void write(const Block& block) override;
  void finish() override;
  PendingOutput pending() override;

 private:
  std::size_t input_start_;
  std::size_t rows_bytes_;  ///< Of all the rows.
  std::size_t input_size_;
  ByteReader reader_;
  RowEncoder encoder_;
  std::string header_;
  PendingFile pending_;
};

}  // namespace skymodel::io::uvfits
