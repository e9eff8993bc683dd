#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include <wavescale/load/tile/enc_fit.hpp>
#include <wavescale/load/tile/enc_kernels.hpp>
#include <wavescale/load/tile/enc_steering.hpp>
#include <wavescale/load/tile/enc_structure.hpp>
#include <wavescale/load/tile/enc_tokens.hpp>
#include <wavescale/load/tile/predictive.hpp>
#include <wavescale/load/tile/predictor.hpp>

namespace wavescale::tile_codec {
namespace {

/// What a preset spends on a plane.
struct Effort {
  double search;             ///< See find_structure.
  std::size_t sample_share;  ///< Rehearsals on a sample see one cell in this many.
  int sample_fits;
  int whole_fits;
  int trials;           ///< The most passes that only look for the quantum, in ordinary cases.
  double steered_part;  ///< How far off a rehearsal's quantum may be for steering to do the rest.
};

Effort effort_of(Preset preset) {
  switch (preset) {
    case Preset::fast:
      return {0.25, 16, 3, 0, 0, 0.1};
    case Preset::standard:
      return {1, 8, 3, 1, 2, 0.05};
    default:
      return {8, 4, 4, 4, 6, 0.01};
  }
}

/// Fitted weights take some 45 bytes, which fewer cells do not win back.
constexpr std::size_t least_fitted_cells = 1024;

/// What a pass over the plane does besides rounding.
struct Duties {
  Fit* fit = nullptr;
  std::size_t fit_every = 1;  ///< Diagonals.
  Steering* steering = nullptr;
  TokenWriter* tokens = nullptr;
  Plane* decoded = nullptr;
};

/// Returns each diagonal's squared error if `thrifty`. Steering leaves its changes in the model.
std::vector<double> run_pass(const Plane& plane, Model& model, bool thrifty, const Duties& duties,
                             Work& work) {
  Predictor predictor(plane, model);
  std::vector<std::int32_t> levels(diagonal_room(plane));
  std::vector<std::int32_t> residuals(diagonal_room(plane));
  std::vector<double> errors(diagonal_count(plane));
  Rounding job{0, levels.data(), &predictor, model.quantum, plane.top, residuals.data()};
  for (std::size_t index = 0; index < errors.size(); ++index) {
    const Diagonal diagonal = diagonal_of(plane, index);
    Fit* fit = index % duties.fit_every == 0 ? duties.fit : nullptr;
    const std::int32_t quantum_before = job.quantum;
    load_diagonal(plane, diagonal, levels.data());
    job.size = diagonal.size;
    do {
      job.quantum = duties.steering ? duties.steering->quantum() : job.quantum;
      predictor.predict(diagonal, job.quantum, fit ? fit->features() : nullptr, fit ? fit->stride() : 0);
      if (thrifty) {
        errors[index] = round_thriftily(job);
      } else {
        round_to_nearest(job);
      }
    } while (duties.steering && !duties.steering->accept(errors[index]));

    if (job.quantum != quantum_before) {
      model.changes.push_back({index, job.quantum});
    }
    if (fit) {
      fit->add(job, model);
      work.samples_transformed += 3 * job.size;
    }
    if (duties.tokens) {
      duties.tokens->put(std::span(residuals).first(job.size), predictor.contexts());
    }
    predictor.learn(residuals.data());
    if (duties.decoded) {
      store_diagonal(predictor.levels(), diagonal, *duties.decoded);
    }
    work.samples_transformed += job.size + max_lanes;
  }
  return errors;
}

/// About one in `share` of `count` positions, in blocks that keep a lag meaningful.
std::vector<std::size_t> blocks_of(std::size_t count, std::size_t lag, std::size_t share) {
  const std::size_t block = lag * std::max<std::size_t>(2, 16 / lag);
  const std::size_t blocks = std::max<std::size_t>(1, count / (block * share));
  std::vector<std::size_t> positions;
  for (std::size_t taken = 0; taken < blocks; ++taken) {
    const std::size_t middle = (2 * taken + 1) * count / (2 * blocks);
    const std::size_t first = (middle - std::min(middle, block / 2)) / lag * lag;
    for (std::size_t at = first; at < std::min(first + block, count); ++at) {
      positions.push_back(at);
    }
  }
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
  return positions;
}

/// A plane to rehearse on.
struct Sample {
  Plane plane;
  Structure structure;
};

/// Thins out the longer axis.
Sample sample_of(const Plane& plane, const Structure& structure, std::size_t share) {
  const bool tall = plane.ranks >= plane.steps / 2;
  const std::vector<std::size_t> kept = tall ? blocks_of(plane.ranks, structure.rank_lag, share)
                                             : blocks_of(plane.steps, structure.period, share);
  Sample sample{{tall ? kept.size() : plane.ranks, tall ? plane.steps : kept.size(), plane.top}, structure};
  for (std::size_t rank = 0; rank < sample.plane.ranks; ++rank) {
    for (std::size_t step = 0; step < sample.plane.steps; ++step) {
      sample.plane(rank, step) = tall ? plane(kept[rank], step) : plane(rank, kept[step]);
    }
  }
  if (!tall && !structure.typical_levels.empty()) {
    sample.structure.typical_levels.clear();
    for (const std::size_t step : kept) {
      sample.structure.typical_levels.push_back(structure.typical_levels[step]);
    }
  }
  return sample;
}

void put_profile(const Model& model, TokenWriter& tokens) {
  ProfileGuess guess(model);
  for (const std::int32_t value : model.profile) {
    const std::int32_t residual = value - guess.value();
    const std::int32_t context = guess.context();
    tokens.put(std::span(&residual, 1), &context);
    guess.learn(value);
  }
}

/// What a rehearsal showed.
struct Trial {
  Weights weights = default_weights;
  ErrorLaw law;
  double error = 0;            ///< Squared, and scaled to the whole plane.
  std::vector<double> errors;  ///< Of each diagonal, if it was of the whole plane.
};

/// Rehearses until weights and quantum suit the plane, then codes it.
class Encoder {
 public:
  Encoder(const Plane& plane, Allowance allowance, Preset preset, Work& work)
      : plane_(plane),
        budget_(allowance.budget),
        effort_(effort_of(preset)),
        work_(work),
        most_quantum_(std::min(plane.top + 1, 1 << (level_bits - 3)) * 8),
        first_quantum_(has_budget() ? uniform_quantum() : allowance.quantum),
        structure_(find_structure(plane, first_quantum_, effort_.search, work)),
        latest_{default_weights, {static_cast<double>(first_quantum_)}, budget_} {}

  void fit_weights() {
    if (plane_.size() < least_fitted_cells) {
      return;
    }
    Fit fit(diagonal_room(plane_));
    const Sample sample =
        sample_of(plane_, structure_, std::min(effort_.sample_share, plane_.size() / least_fitted_cells));
    for (int pass = 0; pass < effort_.sample_fits; ++pass) {
      rehearse(sample.plane, sample.structure, {&fit, sample.plane.size() > 8192 ? 3U : 1U});
      // A sample can miss the few cells that make most of the error.
      quantum_ = std::min(quantum_, 2 * std::min(first_quantum_, most_quantum_ / 2));
    }
    for (int pass = 0; pass < effort_.whole_fits; ++pass) {
      rehearse(plane_, structure_, {&fit, 7});
    }
  }

  void find_quantum() {
    const bool near_uniform = std::abs(quantum_ - first_quantum_) < 0.4 * first_quantum_;
    const int trials = near_uniform ? effort_.trials : std::max(effort_.trials, 2);
    for (int pass = 0; has_budget() && pass < trials; ++pass) {
      rehearse(plane_, structure_, {});
      if (std::abs(quantum_ - latest_.law.quantum) < effort_.steered_part * quantum_) {
        break;
      }
    }
  }

  Plane write(ByteWriter& out) {
    Model model = model_of(structure_, plane_, quantum_, weights_);
    TokenWriter tokens(plane_.size() + model.profile.size());
    put_profile(model, tokens);
    std::optional<Steering> steering;
    if (has_budget()) {
      steering.emplace(budget_, plan(), latest_.law, most_quantum_);
    }
    Plane decoded{plane_.ranks, plane_.steps, plane_.top};
    run_pass(plane_, model, has_budget(),
             {.steering = steering ? &*steering : nullptr, .tokens = &tokens, .decoded = &decoded}, work_);
    write_model(model, out);
    tokens.finish(out);
    work_.symbols_coded += plane_.size() + model.profile.size();
    return decoded;
  }

 private:
  bool has_budget() const { return budget_ > 0; }

  /// Uses up the budget if errors are uniform, with a little to spare for thrifty rounding.
  std::int32_t uniform_quantum() const {
    const double quantum = std::sqrt(11.5 * budget_ / static_cast<double>(plane_.size()));
    return static_cast<std::int32_t>(std::clamp<double>(quantum, 1, most_quantum_));
  }

  /// One pass over the plane or a sample of it, after which weights and quantum move to where it points.
  void rehearse(const Plane& plane, const Structure& structure, const Duties& duties) {
    Model model = model_of(structure, plane_, quantum_, weights_);
    std::vector<double> errors = run_pass(plane, model, has_budget(), duties, work_);
    if (duties.fit) {
      weights_ = duties.fit->solve(model);
    }
    if (!has_budget()) {
      return;
    }
    const double mean_square =
        std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(plane.size());
    const double error = mean_square * static_cast<double>(plane_.size());
    // With few residuals to correct them, some weights let the predictions run away.
    const bool comparable = !latest_.errors.empty() && model.weights != latest_.weights;
    if (comparable && error > 1.25 * latest_.error * latest_.law.growth(quantum_)) {
      weights_ = latest_.weights;
      return;
    }
    errors.resize(plane.size() == plane_.size() ? errors.size() : 0);
    latest_ = {model.weights, ErrorLaw::measured(quantum_, mean_square), error, std::move(errors)};
    quantum_ = latest_.law.quantum_for(budget_ / std::max(error, 1.0), most_quantum_);
  }

  /// Without a pass over the whole plane, all cells are expected to err alike.
  std::vector<double> plan() const {
    std::vector<double> errors = latest_.errors;
    for (std::size_t index = errors.size(); index < diagonal_count(plane_); ++index) {
      errors.push_back(latest_.error * static_cast<double>(diagonal_of(plane_, index).size) /
                       static_cast<double>(plane_.size()));
    }
    return errors;
  }

  const Plane& plane_;
  double budget_;
  Effort effort_;
  Work& work_;
  std::int32_t most_quantum_;
  std::int32_t first_quantum_;
  Structure structure_;
  Trial latest_;
  // For the next pass.
  Weights weights_ = default_weights;
  std::int32_t quantum_ = first_quantum_;
};

}  // namespace

Plane encode_predictive(const Plane& plane, Allowance allowance, Preset preset, ByteWriter& out, Work& work) {
  Encoder encoder(plane, allowance, preset, work);
  encoder.fit_weights();
  encoder.find_quantum();
  return encoder.write(out);
}

}  // namespace wavescale::tile_codec
