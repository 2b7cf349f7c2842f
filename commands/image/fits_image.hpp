#pragma once

#include <fitsio.h>

#include "commands/image/framing.hpp"
#include "io/output/pending_file.hpp"

namespace skymodel::pictures {

/// A Stokes I image about a field's phase centre, written a few rows at a time.
class FitsImage {
 public:
  FitsImage(const io::PendingFile& file, const Framing& framing, const io::Selection& selection);

  /// Whole rows, in Jy/beam.
  void add_rows(std::size_t first, std::span<double> pixels);

  /// Call this before the file is committed.
  void close();

 private:
  void text(const std::string& key, std::string value);
  void number(const std::string& key, double value);
  void axis(int index, const char* type, const char* unit, std::size_t pixel, double value,
            double step);
  void describe_sky(const Framing& framing, const io::Field& field);
  void describe_frequencies(const io::Selection& selection);
  void check() const;

  const io::PendingFile& file_;
  long long width_;
  std::unique_ptr<fitsfile, void (*)(fitsfile*)> fits_;
  int status_ = 0;  ///< Once it is not 0, CFITSIO's routines do nothing.
};

}  // namespace skymodel::pictures
