#pragma once

#include "io/pending_file.hpp"
#include "io/uvfits/groups.hpp"
#include "io/uvfits/header.hpp"

namespace skymodel::io::uvfits {

/// A byte-for-byte copy of a UVFITS file, but for its visibilities and its history. The header is
/// written last, so that what a kill leaves behind cannot pass for FITS.
class Output : public BlockSink {
 public:
  Output(const Header& input, std::size_t data_start, const Destination& destination,
         const std::vector<std::string>& history);

  void write(const Block& block) override;
  void finish() override;

 private:
  Header input_;
  std::size_t input_start_;
  std::size_t input_size_;
  ByteReader reader_;
  std::string header_;
  PendingFile pending_;
};

}  // namespace skymodel::io::uvfits
