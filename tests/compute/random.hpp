#pragma once

#include <cmath>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

namespace skymodel::test {

/// Draws that are the same with every standard library.
class Random {
 public:
  explicit Random(unsigned seed) : random_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(random_() >> 11), -53);
  }
  double within(double size) { return between(-size, size); }

  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::vector<double> uvw(std::size_t rows, double longest) {
    std::vector<double> values(3 * rows);
    for (double& value : values) value = within(longest);
    return values;
  }

 private:
  std::mt19937_64 random_;
};

/// SKYMODEL_TEST_SEEDS multiplies the usual number, for a longer or a shorter sweep.
inline unsigned seed_count(double usual) {
  const char* const factor = std::getenv("SKYMODEL_TEST_SEEDS");
  return static_cast<unsigned>(usual * (factor == nullptr ? 1 : std::stod(factor)));
}

inline std::vector<double> even_channels(double first, double step, std::size_t count) {
  std::vector<double> frequencies(count);
  for (std::size_t index = 0; index < count; ++index)
    frequencies[index] = first + step * static_cast<double>(index);
  return frequencies;
}

}  // namespace skymodel::test
