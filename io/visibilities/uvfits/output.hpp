#pragma once

#include "io/output/pending_file.hpp"
#include "io/visibilities/uvfits/groups.hpp"
#include "io/visibilities/uvfits/header.hpp"

namespace skymodel::io::uvfits {

/// Puts a block's visibilities into its rows as the input stores them.
class RowEncoder {
 public:
  /// Takes the bytes of some adjacent rows, and their offset from the file's first row.
  using Write = std::function<void(std::size_t, std::span<const char>)>;

  RowEncoder(const Header& input, const ByteReader& reader);

  void encode(const Block& block, const PendingOutput& output, const Write& write);

 private:
  Layout layout_;
  std::size_t correlations_;
  ByteReader reader_;
};

/// A byte-for-byte copy of a UVFITS file, but for its samples and its history. The header is
/// written last, so that what a kill leaves behind cannot pass for FITS.
class Output : public BlockSink {
 public:
  Output(const Header& input, const ByteReader& reader, const Destination& destination,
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
  PendingOutput output_;
};

}  // namespace skymodel::io::uvfits
