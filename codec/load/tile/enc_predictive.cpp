#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include <wavescale/load/tile/enc_pass.hpp>
#include <wavescale/load/tile/enc_structure.hpp>
#include <wavescale/load/tile/enc_tokens.hpp>
#include <wavescale/load/tile/mixer.hpp>
#include <wavescale/load/tile/predictive.hpp>

namespace wavescale::tile_codec {
namespace {

/// What a preset spends on a plane.
struct Effort {
  double search;             ///< See find_structure.
  std::size_t sample_share;  ///< Each rehearsal on a sample sees one cell in this many.
  int sample_fits;
  int whole_fits;
  int trials;           ///< The most passes that only look for the quantum, in ordinary cases.
  double steered_part;  ///< How far off a rehearsal's quantum may be for steering to do the rest.
  bool mixed;           ///< And on the trellis, under a budget.
};

Effort effort_of(Preset preset) {
  return preset == Preset::best ? Effort{8, 4, 4, 3, 3, 0.02, true} : Effort{1, 16, 3, 0, 0, 0.05, false};
}

/// Fitted weights take some 45 bytes, which fewer cells do not win back.
constexpr std::size_t least_fitted_cells = 1024;
constexpr std::size_t small_plane_cells = 32768;
constexpr std::size_t large_plane_cells = 131072;
/// The share of zeros above which residuals are scarce.
constexpr double sparse_zeros = 0.86;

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
        skewed_(skew(plane, effort_.mixed ? 1 : strands_for(plane, structure_))),
        latest_{default_weights, {static_cast<double>(first_quantum_)}, budget_} {}

  void fit_weights() {
    if (plane_.size() < least_fitted_cells) {
      return;
    }
    const std::size_t share = std::min(effort_.sample_share, plane_.size() / least_fitted_cells);
    Fit fit(std::max(diagonal_room(skewed_), most_strands + max_lanes));
    const bool is_large = plane_.size() > large_plane_cells && !effort_.mixed;
    double most_zeros = 0;
    for (int pass = 0; pass < effort_.sample_fits; ++pass) {
      const Sample sample = sample_of(plane_, structure_, share, pass);
      // Fewer cells will do where many have a residual to learn from.
      const bool has_spare = is_large && pass > 0 && most_zeros <= sparse_zeros;
      const std::size_t usual = sample.plane.size() > 8192 ? 2 : 1;
      rehearse(sample.plane, sample.structure, {&fit, has_spare ? 5 : usual});
      most_zeros = std::max(most_zeros, zeros_);
      // A sample can miss the few cells that make most of the error.
      quantum_ = std::min(quantum_, 2 * std::min(first_quantum_, most_quantum_ / 2));
    }
    // Where few residuals correct the predictions, their errors build up further than a sample shows.
    // And the samples of a small plane miss its few busy ranks.
    const bool samples_mislead =
        zeros_ > sparse_zeros || (plane_.size() <= small_plane_cells && skewed_.count == 1);
    if (samples_mislead && is_large && most_zeros < 0.92) {
      const Sample quarter = sample_of(plane_, structure_, 4, effort_.sample_fits);
      rehearse(quarter.plane, quarter.structure, {&fit, 3});
      return;
    }
    const int whole_fits = std::max(effort_.whole_fits, samples_mislead ? 1 : 0);
    for (int pass = 0; pass < whole_fits; ++pass) {
      rehearse(skewed_, structure_, {&fit, 11});
    }
  }

  void find_quantum() {
    const bool near_uniform = std::abs(quantum_ - first_quantum_) < 0.4 * first_quantum_;
    const int trials = near_uniform ? effort_.trials : std::max(effort_.trials, 2);
    for (int pass = 0; has_budget() && pass < trials; ++pass) {
      rehearse(skewed_, structure_, {});
      if (repeats_rehearsal() || std::abs(quantum_ - latest_.law.quantum) < effort_.steered_part * quantum_) {
        break;
      }
    }
  }

  Plane write(ByteWriter& out) {
    std::optional<Steering> steering;
    if (repeats_rehearsal()) {
      quantum_ = static_cast<std::int32_t>(latest_.law.quantum);
    } else if (has_budget()) {
      steering.emplace(budget_, plan(), latest_.law, most_quantum_);
    }
    write_strands(skewed_, out);
    Model model = model_of(structure_);
    TokenWriter tokens(skewed_.size() + plane_.steps);
    ByteWriter profile_head;
    write_profile(model.profile, profile_head, tokens);
    Duties duties{.steering = steering ? &*steering : nullptr, .decoded = &skewed_};
    if (model.mixed) {
      ByteWriter mixed;
      BinaryEncoder coder(mixed);
      Mixer mixer(coder, plane_);
      duties.code = std::ref(mixer);
      run_pass(skewed_, model, has_budget(), duties, work_);
      coder.finish();
      write_model(model, out);
      out.put_block(mixed.view());
      work_.symbols_coded += 20 * mixer.questions();
    } else {
      duties.code = [&](const Predictor& predictor, const Diagonal& diagonal, bool, std::int32_t* residuals) {
        tokens.put(std::span(residuals, diagonal.size), predictor.contexts());
      };
      run_pass(skewed_, model, has_budget(), duties, work_);
      write_model(model, out);
      work_.symbols_coded += plane_.size() + plane_.steps;
    }
    out.put_raw(profile_head.view());
    tokens.finish(out);
    Plane decoded{PlaneShape(plane_)};
    unskew(skewed_, decoded);
    return decoded;
  }

 private:
  bool has_budget() const { return budget_ > 0; }

  /// Where nearly all residuals are zero, the rest of the budget buys few bytes, and any other quantum may
  /// set the predictions on another course.
  bool repeats_rehearsal() const {
    return !latest_.errors.empty() && latest_.weights == weights_ && latest_.law.exponent < 1.2 &&
           latest_.error <= budget_ && latest_.error > 0.75 * budget_;
  }

  Model model_of(const Structure& structure) const {
    return {profile_of(structure, plane_, quantum_),
            structure.rank_lag,
            weights_,
            quantum_,
            {},
            effort_.mixed,
            effort_.mixed && has_budget()};
  }

  /// Uses up the budget if errors are uniform, with a little to spare for thrifty rounding.
  std::int32_t uniform_quantum() const {
    const double quantum = std::sqrt(11.5 * budget_ / static_cast<double>(plane_.size()));
    return static_cast<std::int32_t>(std::clamp<double>(quantum, 1, most_quantum_));
  }

  /// One pass over the plane or a sample of it, after which weights and quantum move to where it points.
  void rehearse(const SkewedPlane& plane, const Structure& structure, Duties duties) {
    Model model = model_of(structure);
    std::ptrdiff_t zeros = 0;
    duties.code = [&](const Predictor&, const Diagonal& diagonal, bool, std::int32_t* residuals) {
      zeros += std::count(residuals, residuals + diagonal.size, 0);
    };
    std::vector<double> errors = run_pass(plane, model, has_budget(), duties, work_);
    if (duties.fit) {
      weights_ = duties.fit->solve(model);
    }
    zeros_ = static_cast<double>(zeros) / static_cast<double>(plane.size());
    if (!has_budget()) {
      return;
    }
    const double mean_square =
        std::accumulate(errors.begin(), errors.end(), 0.0) / static_cast<double>(plane.size());
    const double error = mean_square * static_cast<double>(skewed_.size());
    // With few residuals to correct them, some weights let the predictions run away.
    const bool comparable = !latest_.errors.empty() && model.weights != latest_.weights;
    if (comparable && error > 1.25 * latest_.error * latest_.law.growth(quantum_)) {
      weights_ = latest_.weights;
      return;
    }
    errors.resize(&plane == &skewed_ ? errors.size() : 0);
    latest_ = {model.weights, ErrorLaw::measured(quantum_, mean_square), error, std::move(errors)};
    quantum_ = latest_.law.quantum_for(budget_ / std::max(error, 1.0), most_quantum_);
  }

  /// A pass over the whole plane shows roughly where errors fall. Without one, all cells are expected to err
  /// alike.
  std::vector<double> plan() const {
    const double trust = latest_.errors.empty() ? 0 : 0.85;
    const double even = (1 - trust) * latest_.error / static_cast<double>(skewed_.size());
    std::vector<double> errors = latest_.errors;
    errors.resize(diagonal_count(skewed_));
    for (Diagonal diagonal = first_diagonal(skewed_); diagonal.size > 0;
         diagonal = next_diagonal(diagonal, skewed_)) {
      errors[diagonal.index] = trust * errors[diagonal.index] + even * static_cast<double>(diagonal.size);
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
  SkewedPlane skewed_;
  Trial latest_;
  double zeros_ = 0;  ///< Their share of the last rehearsal's residuals.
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
