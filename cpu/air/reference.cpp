#include <array>
#include <stdexcept>

#include "cpu/air/air.hpp"

namespace skymodel::cpu {
namespace {

class ReferenceAir : public air::Slab {
 public:
  ReferenceAir(const air::Shape& shape, std::vector<float> values)
      : shape_(shape), values_(std::move(values)), cells_(shape.cells()) {
    each_cell([&](const Place& place) {
      Cell& cell = cells_[index_of(place)];
      cell.density = mean_density * (1.0 + value(air::mass, place));
      cell.vapour = mean_vapour * (1.0 + value(air::vapour, place));
      for (int axis = 0; axis < 3; ++axis)
        cell.velocity[axis] = value(air::eastward + axis, place) * width / seconds_;
    });
  }

  void step() override {
    each_face([&](std::size_t back, std::size_t front, int axis) {
      const double gradient = (cells_[front].pressure() - cells_[back].pressure()) / width;
      const double density = (cells_[front].density + cells_[back].density) / 2;
      cells_[back].velocity[axis] -= seconds_ * gradient / density;
    });
    before_ = cells_;
    each_face([&](std::size_t back, std::size_t front, int axis) {
      const double displacement = before_[back].velocity[axis] * seconds_;
      const std::size_t upwind = displacement > 0 ? back : front;
      const std::size_t downwind = displacement > 0 ? front : back;
      for (const auto held : {&Cell::density, &Cell::vapour}) {
        const double passed = before_[upwind].*held * std::abs(displacement) / width;
        cells_[upwind].*held -= passed;
        cells_[downwind].*held += passed;
      }
    });
  }

  std::span<const float> read(int first_row, int rows) override {
    each_cell([&](const Place& place) {
      const Cell& cell = cells_[index_of(place)];
      value(air::mass, place) = static_cast<float>(cell.density / mean_density - 1);
      value(air::vapour, place) = static_cast<float>(cell.vapour / mean_vapour - 1);
      for (int axis = 0; axis < 3; ++axis) {
        value(air::eastward + axis, place) =
            static_cast<float>(cell.velocity[axis] * seconds_ / width);
      }
    });
    return {&value(0, {0, first_row, 0}), rows * shape_.row_size()};
  }

  void write(int, std::span<const float>) override {
    throw std::logic_error("the reference is whole, and has no neighbours");
  }

 private:
  using Place = std::array<int, 3>;

  struct Cell {
    double pressure() const { return density * air::gas_constant * air::temperature; }

    double density, vapour;
    std::array<double, 3> velocity;
  };

  // The result, in the units of air::Quantity, is the same for any of these.
  static constexpr double width = 100;
  static constexpr double mean_density = 1.2;
  static constexpr double mean_vapour = 0.007;

  std::size_t index_of(const Place& place) const {
    return (std::size_t{1} * place[1] * shape_.layers + place[2]) * shape_.columns + place[0];
  }

  float& value(int quantity, const Place& place) {
    return values_[shape_.index(quantity, place[0], place[1], place[2])];
  }

  template <typename Visit>
  void each_cell(const Visit& visit) const {
    for (int y = 0; y < shape_.rows; ++y) {
      for (int z = 0; z < shape_.layers; ++z) {
        for (int x = 0; x < shape_.columns; ++x) visit(Place{x, y, z});
      }
    }
  }

  template <typename Visit>
  void each_face(const Visit& visit) const {
    const Place sides = {shape_.columns, shape_.rows, shape_.layers};
    each_cell([&](const Place& back) {
      for (int axis = 0; axis < 3; ++axis) {
        Place front = back;
        if (++front[axis] == sides[axis]) front[axis] = 0;
        visit(index_of(back), index_of(front), axis);
      }
    });
  }

  air::Shape shape_;
  double seconds_ = air::time_step(width);
  std::vector<float> values_;
  std::vector<Cell> cells_, before_;
};

}  // namespace

std::unique_ptr<air::Slab> make_reference_air(const air::Shape& shape, std::vector<float> values) {
  return std::make_unique<ReferenceAir>(shape, std::move(values));
}

}  // namespace skymodel::cpu
