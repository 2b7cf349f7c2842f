// The C++ side of bench/python.py: bench-call COMPONENTS FOLDER writes the workload `memo` there,
// and then plans and predicts it once for each line of input, printing the seconds.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "bench/measure.hpp"
#include "core/base/stopwatch.hpp"

namespace {

template <typename T>
void save(const std::filesystem::path& path, const std::vector<T>& values) {
  std::ofstream(path, std::ios::binary)
      .write(reinterpret_cast<const char*>(values.data()), std::ssize(values) * sizeof(T));
}

}  // namespace

int main(int argc, char** argv) try {
  using namespace skymodel;
  if (argc != 3) throw std::invalid_argument("run bench/python.py, which runs this");
  const bench::Workload memo = bench::make_workload("memo", std::stoul(argv[1]));
  const std::filesystem::path folder = argv[2];
  std::vector<double> sources;
  for (const Component& it : memo.model.components) {
    sources.insert(sources.end(), {it.flux.i, it.position.l, it.position.m});
  }
  save(folder / "sources", sources);
  save(folder / "frequencies", memo.observation.frequencies);
  save(folder / "uvw", memo.uvw);

  const std::size_t channels = memo.observation.frequencies.size();
  bench::Samples data(memo.rows() * channels);
  for (std::string line; std::getline(std::cin, line);) {
    const Stopwatch stopwatch;
    Predictor(memo.model, memo.observation,
              {.device = "cpu", .threads = 1, .expected_rows = memo.rows()})
        .predict({.uvw = View<const double, 2>(memo.uvw.data(), {memo.rows(), 3}),
                  .data = View<std::complex<float>, 3>(data.data(), {memo.rows(), channels, 1})});
    std::cout << stopwatch.seconds() << '\n' << std::flush;
  }
  save(folder / "data", data);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
