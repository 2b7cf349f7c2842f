#include <algorithm>

#include <gtest/gtest.h>

#include "engine/solver/solve.hpp"
#include "tests/compute/random.hpp"

namespace skymodel::solver {
namespace {

using Value = std::complex<double>;
using enum GainKind;

constexpr std::array linear = {Correlation::xx, Correlation::xy, Correlation::yx, Correlation::yy};

std::array<Value, 4> elements_of(const Jones& it) {
  return {it.xx, it.xy, it.yx, it.yy};
}

/// Random models and gains, and the data that the measurement equation makes of them.
class Cell {
 public:
  struct Row {
    std::vector<Value> data = {};
    std::vector<std::uint8_t> flags = {};
    std::vector<float> weights = {};
    std::vector<Jones> models = {};  ///< [direction][channel]
  };

  Cell(GainKind kind, bool unpolarised, std::size_t directions = 3, std::size_t antenna_count = 7,
       std::size_t channel_count = 6)
      : layout(kind, directions, unpolarised), antennas(antenna_count), channels(channel_count) {
    for (std::size_t index = 0; index < antennas * directions; ++index) {
      const auto gain = [&] {
        return std::polar(kind == phase ? 1 : random.between(0.6, 1.5), random.within(3.1));
      };
      Jones& it = truth.emplace_back(Jones::scalar(gain()));
      if (kind >= diagonal) it.yy = gain();
      if (kind == full) it = {it.xx, 0.2 * gain(), 0.2 * gain(), it.yy};
    }
    for (std::size_t first = 0; first < antennas; ++first) {
      // Files have baselines either way round.
      for (std::size_t second = 0; second < first; ++second)
        baselines.push_back((first + second) % 3 == 0 ? Antennas{first, second}
                                                      : Antennas{second, first});
    }
    rows.resize(baselines.size());
    for (Row& row : rows) {
      row.flags.resize(4 * channels);
      for (std::size_t index = 0; index < 4 * channels; ++index)
        row.weights.push_back(random.one_of({0.25F, 1.0F, 4.0F}));
      for (std::size_t index = 0; index < directions * channels; ++index) {
        const Jones plain = Jones::scalar(std::polar(1.0, random.within(3.1)));
        const Jones brightness = {1.2, {0.3, 0.1}, {0.3, -0.1}, 0.8};
        row.models.push_back(unpolarised ? plain : plain * brightness);
      }
    }
    make_data();
  }

  std::vector<Value> model_of(std::size_t baseline, const std::vector<Jones>& gains) const {
    std::vector<Value> sum(4 * channels);
    for (std::size_t direction = 0; direction < layout.directions; ++direction) {
      const auto gain = [&](std::size_t place) {
        return gains[baselines[baseline][place] * layout.directions + direction];
      };
      for (std::size_t channel = 0; channel < channels; ++channel) {
        const Jones& model = rows[baseline].models[direction * channels + channel];
        const auto term = elements_of(gain(0) * model * adjoint(gain(1)));
        for (std::size_t index = 0; index < 4; ++index) sum[4 * channel + index] += term[index];
      }
    }
    return sum;
  }

  void make_data() {
    for (std::size_t index = 0; index < rows.size(); ++index)
      rows[index].data = model_of(index, truth);
  }

  Solution solved(double tolerance = 1e-9) const {
    CellSums sums(layout, baselines.size());
    std::vector<double> scratch;
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const Row& row = rows[index];
      std::vector<Value> models;
      for (const Jones& it : row.models) {
        const auto all = elements_of(it);
        models.insert(models.end(), all.begin(), all.begin() + (layout.one_plane ? 1 : 4));
      }
      sums.add(
          index, layout.inputs_of(linear),
          RowSamples<double>{channels, 4, row.data.data(), row.flags.data(), row.weights.data(),
                             models.data(), models.size() / layout.directions},
          scratch);
    }
    return solve(sums, baselines, start(), {tolerance, 1 << 24});
  }

  Unknowns start() const { return unknowns_from(std::vector<Jones>(truth.size()), layout); }

  std::vector<Jones> matrices_of(const Unknowns& x) const {
    const std::size_t size = layout.unknowns();
    std::vector<Jones> matrices;
    for (std::size_t antenna = 0; antenna < antennas; ++antenna) {
      const Value* const first = &x[antenna * layout.feeds() * size];
      const Value* const second = first + (layout.feeds() - 1) * size;
      for (std::size_t d = 0; d < layout.directions; ++d) {
        matrices.push_back(layout.kind == full ? Jones{first[2 * d], first[2 * d + 1],
                                                       second[2 * d], second[2 * d + 1]}
                                               : Jones{first[d], 0, 0, second[d]});
      }
    }
    return matrices;
  }

  double chi_squared(const std::vector<Jones>& gains) const {
    double sum = 0;
    for (std::size_t baseline = 0; baseline < rows.size(); ++baseline) {
      const Row& row = rows[baseline];
      const std::vector<Value> model = model_of(baseline, gains);
      for (std::size_t index = 0; index < model.size(); ++index) {
        const double square = std::norm(row.data[index] - model[index]);
        if (row.flags[index] == 0 && row.weights[index] > 0 && !std::isnan(square))
          sum += row.weights[index] * square;
      }
    }
    return sum;
  }

  double relative_error(const Solution& solution) const {
    const std::vector<Jones> zeros(truth.size(), Jones::scalar(0));
    return std::sqrt(chi_squared(matrices_of(solution.gains)) / chi_squared(zeros));
  }

  void flag_antenna(std::size_t antenna) {
    for (std::size_t index = 0; index < rows.size(); ++index) {
      if (std::ranges::count(baselines[index], antenna) > 0)
        std::ranges::fill(rows[index].flags, 1);
    }
  }

  test::Random random{7};
  Layout layout;
  std::size_t antennas;
  std::size_t channels;
  std::vector<Jones> truth;  ///< [antenna][direction]
  std::vector<Antennas> baselines;
  std::vector<Row> rows;
};

class EachKind : public testing::TestWithParam<std::tuple<GainKind, bool>> {
 protected:
  Cell cell{std::get<0>(GetParam()), std::get<1>(GetParam())};
};

INSTANTIATE_TEST_SUITE_P(Solver, EachKind,
                         testing::Combine(testing::Values(phase, scalar, diagonal, full),
                                          testing::Bool()));

TEST_P(EachKind, FitsDataWithoutNoise) {
  const Solution solution = cell.solved();
  ASSERT_EQ(solution.verdict, Verdict::converged);
  EXPECT_LT(cell.relative_error(solution), 1e-7);
  EXPECT_LT(solution.sweeps, 150);
}

TEST_P(EachKind, NoSmallChangeImprovesAFitToNoisyData) {
  for (Cell::Row& row : cell.rows) {
    for (Value& it : row.data) it += Value(cell.random.within(0.3), cell.random.within(0.3));
  }
  const Solution solution = cell.solved();
  ASSERT_EQ(solution.verdict, Verdict::converged);
  const double least = cell.chi_squared(cell.matrices_of(solution.gains));
  EXPECT_LT(least, cell.chi_squared(cell.truth));
  for (std::size_t index = 0; index < solution.gains.size(); index += 5) {
    for (const Value change : {Value(0, 1e-3), Value(0, -1e-3), Value(1e-3), Value(-1e-3)}) {
      if (cell.layout.kind == phase && change.real() != 0) continue;
      Unknowns other = solution.gains;
      other[index] *= std::exp(change);
      EXPECT_GT(cell.chi_squared(cell.matrices_of(other)), least);
    }
  }
}

TEST_P(EachKind, PassesOverSamplesThatDoNotCount) {
  for (Cell::Row& row : cell.rows) {
    row.data[0] = row.data[3] = row.data[4] = 1000;
    row.flags[0] = 1;
    row.weights[3] = -1;
    row.weights[4] = NAN;
    row.data[7] = NAN;
  }
  EXPECT_LT(cell.relative_error(cell.solved()), 1e-7);
}

TEST_P(EachKind, AnAntennaWithoutDataKeepsItsStart) {
  cell.flag_antenna(2);
  const Solution solution = cell.solved();
  EXPECT_LT(cell.relative_error(solution), 1e-7);
  const std::size_t each = solution.gains.size() / cell.antennas;
  for (std::size_t index = 0; index < solution.gains.size(); ++index) {
    EXPECT_EQ(solution.solved[index], index / each != 2);
    EXPECT_TRUE(solution.solved[index] || solution.gains[index] == cell.start()[index]);
  }
}

TEST(Solver, ThreeAntennasGiveTheClosedForm) {
  Cell cell(scalar, true, 1, 3, 2);
  const auto amplitude = [&](std::size_t baseline) {
    return std::abs(cell.rows[baseline].data[0]);
  };
  // The baselines are 0-1, 0-2 and 1-2, and the model's amplitude is 1.
  EXPECT_NEAR(std::norm(cell.solved().gains[0]), amplitude(0) * amplitude(1) / amplitude(2), 1e-6);
}

TEST(Solver, FindsTheFluxOfEachDirectionAtAnyScale) {
  Cell cell(diagonal, false, 2);
  for (std::size_t index = 0; index < cell.truth.size(); ++index)
    cell.truth[index] = Jones::scalar(std::polar(index % 2 == 0 ? 1e3 : 30, cell.random.within(3)));
  cell.make_data();
  const Solution solution = cell.solved(1e-11);
  ASSERT_EQ(solution.verdict, Verdict::converged);
  EXPECT_NEAR(std::sqrt(solution.powers[0].with_gains / solution.powers[0].without), 1e6, 0.1);
  EXPECT_NEAR(std::sqrt(solution.powers[1].with_gains / solution.powers[1].without), 900, 0.1);
}

TEST(Solver, AHugeGainIsReportedEvenWhenTheFitIsExact) {
  for (std::size_t antenna = 0; antenna < 7; ++antenna) {
    Cell cell(scalar, true, 1);
    cell.truth[antenna] = Jones::scalar(1000);
    cell.make_data();
    EXPECT_TRUE(cell.solved().powers[0].restrained) << antenna;
  }
}

TEST(Solver, TheFreePhaseFollowsTheStart) {
  Cell cell(diagonal, true);
  std::ranges::fill(cell.truth, Jones{{0, 2}, 0, 0, -2});
  cell.make_data();
  for (const Value gain : cell.solved().gains) EXPECT_LT(std::abs(gain - 2.0), 1e-6);
}

TEST(Solver, ADirectionWithNoModelIsLeftAlone) {
  Cell cell(diagonal, true);
  for (Cell::Row& row : cell.rows) std::fill_n(row.models.begin(), cell.channels, Jones::scalar(0));
  cell.make_data();
  const Solution solution = cell.solved();
  EXPECT_LT(cell.relative_error(solution), 1e-7);
  for (std::size_t index = 0; index < solution.gains.size(); ++index)
    EXPECT_EQ(solution.solved[index], index % 3 != 0);
}

TEST(Solver, AnUnderdeterminedCellKeepsItsStart) {
  Cell twins(diagonal, true, 2);
  for (Cell::Row& row : twins.rows)
    std::copy_n(row.models.begin(), twins.channels, &row.models[twins.channels]);
  for (const Cell& cell : {twins, Cell(diagonal, true, 3, 5, 1), Cell(scalar, true, 1, 2)}) {
    const Solution solution = cell.solved();
    EXPECT_EQ(solution.verdict, Verdict::underdetermined);
    EXPECT_EQ(solution.gains, cell.start());
    EXPECT_EQ(std::ranges::count(solution.solved, true), 0);
  }
}

TEST(Solver, AFeedWithTooFewSamplesDoesNotSpoilTheOthers) {
  Cell cell(diagonal, true);
  cell.flag_antenna(0);
  cell.rows[0].flags[0] = 0;
  const Solution solution = cell.solved();
  EXPECT_EQ(solution.feeds_left_out, 1);
  EXPECT_FALSE(solution.solved[0]);
  cell.rows[0].flags[0] = 1;
  EXPECT_LT(cell.relative_error(solution), 1e-7);
}

class FaintLinks : public testing::TestWithParam<GainKind> {};

INSTANTIATE_TEST_SUITE_P(Solver, FaintLinks, testing::Values(phase, scalar, diagonal, full));

TEST_P(FaintLinks, JoinGroupsOfAntennas) {
  Cell cell(GetParam(), true, 2, 12);
  for (std::size_t index = 0; index < cell.rows.size(); ++index) {
    if (cell.baselines[index][0] / 4 == cell.baselines[index][1] / 4) continue;
    for (float& weight : cell.rows[index].weights) weight *= 1e-6F;
  }
  const Solution solution = cell.solved(3e-7);
  EXPECT_EQ(solution.verdict, Verdict::converged);
  EXPECT_LT(cell.relative_error(solution), 1e-5);
}

TEST(Solver, ACellThatOverflowsKeepsItsStart) {
  Cell cell(diagonal, true);
  cell.rows.front().data.front() = 1e200;
  const Solution solution = cell.solved();
  EXPECT_EQ(solution.verdict, Verdict::not_converged);
  EXPECT_EQ(solution.gains, cell.start());
  EXPECT_EQ(std::ranges::count(solution.solved, true), 0);
}

}  // namespace
}  // namespace skymodel::solver
