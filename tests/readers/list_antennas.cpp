// Prints what the readers make of a file's antennas, pointings and rows, for test_antennas.py.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/visibilities/visibility_file.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  const auto file = skymodel::io::open_visibility_file(argv[1], {.with_antennas = true});
  for (const skymodel::Antenna& it : file->description().antennas) {
    const auto [x, y, r, l] = it.feed_angles;
    fmt::print("antenna\t{}\t{}\t{}\t{}\t{}\t{}\t{}\t{}\n", it.name, fmt::join(it.position, "\t"),
               static_cast<int>(it.mount), it.diameter, x, y, r, l);
  }
  for (const skymodel::io::Field& it : file->description().fields) {
    if (it.pointing) fmt::print("pointing\t{}\t{}\t{}\n", it.id, it.pointing->ra, it.pointing->dec);
  }
  // Little enough that the real files take several blocks.
  file->share(std::size_t{1} << 20);
  for (skymodel::io::Block block; file->read(block);) {
    for (std::size_t row = 0; row < block.extent.rows; ++row) {
      fmt::print("row\t{}\t{}\t{}\t{}\n", block.row_number(row), block.antenna1.at(row),
                 block.antenna2.at(row), block.time.at(row));
    }
  }
  return 0;
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
