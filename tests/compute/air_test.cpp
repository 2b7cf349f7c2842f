// The steps of air, on the tested device.

#include "cpu/air/air.hpp"

#include <random>

#include "core/base/units.hpp"
#include "cuda/cuda.hpp"
#include "tests/compute/engines.hpp"

namespace skymodel::test {
namespace {

class Air : public DeviceTest {
 protected:
  using Values = std::vector<float>;

  static std::unique_ptr<air::Slab> on_device(const air::Shape& shape, const Values& values) {
    return on_a_gpu() ? cuda::make_air(shape, values, 0) : cpu::make_air(shape, values, 3);
  }
  static constexpr std::array makers = {on_device,
                                        +[](const air::Shape& shape, const Values& values) {
                                          return cpu::make_reference_air(shape, values);
                                        }};

  /// Far louder than the command's, so that every term counts.
  static Values stirred(const air::Shape& shape) {
    std::mt19937 random;
    Values values(shape.size());
    for (float& value : values) value = std::uniform_real_distribution(-0.05F, 0.05F)(random);
    return values;
  }

  /// With room for the faces, as at the start.
  static Values after(int steps, const std::unique_ptr<air::Slab>& slab, const air::Shape& shape) {
    for (int step = 0; step < steps; ++step) slab->step();
    Values values(shape.size());
    std::ranges::copy(slab->read(0, shape.rows), &values[shape.row_size()]);
    return values;
  }

  static double sum_of(air::Quantity quantity, const Values& values, const air::Shape& shape,
                       int power = 1) {
    double sum = 0;
    for (std::size_t at = shape.row_size(); at < shape.size() - shape.row_size(); ++at) {
      if (at / shape.columns % air::quantities == quantity) sum += std::pow(values[at], power);
    }
    return sum;
  }
};

TEST_F(Air, AgreesWithTheReference) {
  std::vector<air::Shape> shapes = {{1, 1, 1}, {2, 2, 2}, {5, 1, 3}, {1, 4, 2}, {67, 3, 4}};
  if (!on_a_gpu()) shapes.push_back({128, 43, 24});  // Enough for two threads.
  for (const air::Shape& shape : shapes) {
    const Values start = stirred(shape);
    const Values got = after(5, on_device(shape, start), shape);
    const Values want = after(5, cpu::make_reference_air(shape, start), shape);
    for (std::size_t at = 0; at < got.size(); ++at)
      ASSERT_NEAR(got[at], want[at], 2e-7) << shape.columns << " columns, at " << at;
  }
}

TEST_F(Air, IsTheSameInSlabsThatExchangeTheirFaces) {
  const air::Shape whole = {9, 4, 3};
  const Values start = stirred(whole);
  const air::Shape thin = {9, 1, 3, false};
  const air::Shape thick = {9, 3, 3, false};
  const auto south = on_device(thin, Values(start.data(), start.data() + thin.size()));
  const auto north =
      on_device(thick, Values(&start[whole.row_size()], start.data() + whole.size()));
  for (int step = 0; step < 5; ++step) {
    south->write(-1, north->read(2, 1));
    south->write(1, north->read(0, 1));
    north->write(-1, south->read(0, 1));
    north->write(3, south->read(0, 1));
    south->step();
    north->step();
  }
  const auto together = on_device(whole, start);
  after(5, together, whole);
  EXPECT_TRUE(std::ranges::equal(south->read(0, 1), together->read(0, 1)));
  EXPECT_TRUE(std::ranges::equal(north->read(0, 3), together->read(1, 3)));
}

TEST_F(Air, KeepsItsMassAndItsVapourAndGrowsNoLouder) {
  const air::Shape shape = {6, 4, 4};
  const int steps = on_a_gpu() ? 50 : 2000;
  Values start = stirred(shape);
  for (std::size_t at = 0; at < start.size(); ++at) {
    if (at / shape.columns % air::quantities >= air::eastward) start[at] = 0;
  }
  for (const auto make : makers) {
    const Values end = after(steps, make(shape, start), shape);
    for (const air::Quantity quantity : {air::mass, air::vapour}) {
      // Each cell is rounded by up to 2e-9 in each step.
      EXPECT_NEAR(sum_of(quantity, end, shape), sum_of(quantity, start, shape),
                  3 * 2e-9 * std::sqrt(96 * steps));
    }
    EXPECT_LT(sum_of(air::mass, end, shape, 2), sum_of(air::mass, start, shape, 2));
  }
}

TEST_F(Air, StaysStillIfItIsUniform) {
  const air::Shape shape = {5, 2, 3};
  Values start(shape.size());
  for (std::size_t at = shape.row_size(); at < shape.size() - shape.row_size(); ++at) {
    const std::size_t quantity = at / shape.columns % air::quantities;
    if (quantity == air::mass) start[at] = 0.25;
    // Uneven vapour pushes nothing.
    if (quantity == air::vapour) start[at] = static_cast<float>(at % 7 + 1) / 16;
  }
  for (const auto make : makers) EXPECT_EQ(after(10, make(shape, start), shape), start);
}

TEST_F(Air, CarriesASmallWaveAtTheSpeedOfSound) {
  constexpr int cells = 24;
  constexpr int steps = 40;
  constexpr double width = 70;
  for (int axis = 0; axis < 3; ++axis) {
    const air::Shape shape = {axis == 0 ? cells : 1, axis == 1 ? cells : 1, axis == 2 ? cells : 1};
    const auto place = [&](int quantity, int cell) {
      return shape.index(quantity, axis == 0 ? cell : 0, axis == 1 ? cell : 0,
                         axis == 2 ? cell : 0);
    };
    Values start(shape.size());
    for (int cell = 0; cell < cells; ++cell) {
      // A velocity is half a cell further on than its mass, and half a step earlier.
      const double ahead = 0.5 + air::courant_number / 2;
      start[place(air::mass, cell)] = static_cast<float>(1e-4 * std::cos(2 * pi * cell / cells));
      start[place(air::eastward + axis, cell)] = static_cast<float>(
          1e-4 * air::courant_number * std::cos(2 * pi * (cell + ahead) / cells));
    }
    for (const auto make : makers) {
      const Values end = after(steps, make(shape, start), shape);
      std::complex<double> wave = 0;
      for (int cell = 0; cell < cells; ++cell)
        wave +=
            double{end[place(air::mass, cell)]} * std::polar(2.0 / cells, 2 * pi * cell / cells);
      const double metres = (0.5 + std::arg(-wave) / (2 * pi)) * cells * width;
      EXPECT_NEAR(metres / (steps * air::time_step(width)), 289.5, 0.01 * 289.5) << "axis " << axis;
      EXPECT_NEAR(std::abs(wave), 1e-4, 1e-6);
    }
  }
}

}  // namespace
}  // namespace skymodel::test
