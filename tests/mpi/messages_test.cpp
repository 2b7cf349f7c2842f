#include <deque>
#include <numeric>

#include <gmock/gmock.h>

#include "mpi/serialise.hpp"

namespace skymodel::mpi {
namespace {

/// Also gives the sizes of the messages.
template <typename T>
std::pair<T, std::vector<std::size_t>> sent(const T& value) {
  std::deque<Bytes> messages;
  pack([&](Bytes& message) { messages.push_back(message); }, value);
  std::pair<T, std::vector<std::size_t>> result;
  unpack(
      [&](Bytes& message) {
        message = messages.at(0);
        messages.pop_front();
        result.second.push_back(message.size());
      },
      result.first);
  EXPECT_TRUE(messages.empty());
  return result;
}

TEST(Messages, ALargeValueGoesInParts) {
  // With its length, the first of these fills two messages exactly.
  for (const std::size_t more : {0, 1}) {
    std::vector<double> numbers(2 * largest_message / 8 - 1 + more);
    std::iota(numbers.begin(), numbers.end(), 0.5);
    const auto [arrived, sizes] = sent(numbers);
    EXPECT_TRUE(arrived == numbers);
    std::vector expected = {largest_message, largest_message};
    if (more > 0) expected.push_back(8);
    EXPECT_EQ(sizes, expected);
  }
}

TEST(Messages, AModelArrivesWhole) {
  io::ModelFile model = {.path = "a/sky.txt", .covered_band = {{1e9, 2e9}}};
  model.image.planes = {7, 9};
  model.sky.components = {
      {.position = {0.1, 0.2, Direction{1, 2}}, .spectrum = {.terms = {-0.7}}, .name = "A"}};
  model.sky.images.emplace_back().coefficients[2] = {std::make_shared<std::vector<float>>(3, 1.5F)};

  const io::ModelFile arrived = sent(model).first;
  EXPECT_EQ(arrived.path, "a/sky.txt");
  EXPECT_EQ(arrived.covered_band, std::pair(1e9, 2e9));
  EXPECT_THAT(arrived.image.planes, testing::ElementsAre(7, 9));
  const Component& component = arrived.sky.components.at(0);
  EXPECT_EQ(component.position.origin.value().dec, 2);
  EXPECT_EQ(component.spectrum.terms, std::vector{-0.7});
  EXPECT_EQ(component.name, "A");
  EXPECT_EQ(*arrived.sky.images.at(0).coefficients[2].at(0), std::vector(3, 1.5F));
}

}  // namespace
}  // namespace skymodel::mpi
