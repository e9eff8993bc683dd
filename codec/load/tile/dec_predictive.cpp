#include <wavescale/base/error.hpp>
#include <wavescale/load/tile/dec_tokens.hpp>
#include <wavescale/load/tile/predictive.hpp>
#include <wavescale/load/tile/predictor.hpp>

namespace wavescale::tile_codec {
namespace {

void get_profile(TokenReader& tokens, std::int32_t top, Model& model) {
  ProfileGuess guess(model);
  for (std::int32_t& value : model.profile) {
    std::int32_t residual = 0;
    const std::int32_t context = guess.context();
    tokens.get(std::span(&residual, 1), &context);
    const std::int64_t sum = std::int64_t{guess.value()} + residual;
    if (sum < 0 || sum > top / model.profile_quantum + 1) {
      throw InputError("the data is corrupt: a tile's profile leaves its range");
    }
    value = static_cast<std::int32_t>(sum);
    guess.learn(value);
  }
}

}  // namespace

void decode_predictive(ByteReader& in, Plane& plane) {
  Model model = read_model(in, plane);
  TokenReader tokens(in);
  get_profile(tokens, plane.top, model);

  Predictor predictor(plane, model);
  std::vector<std::int32_t> residuals(diagonal_room(plane));
  std::int32_t quantum = model.quantum;
  auto change = model.changes.begin();
  for (std::size_t index = 0; index < diagonal_count(plane); ++index) {
    if (change != model.changes.end() && change->diagonal == index) {
      quantum = change++->quantum;
    }
    const Diagonal diagonal = diagonal_of(plane, index);
    predictor.predict(diagonal, quantum);
    tokens.get(std::span(residuals).first(diagonal.size), predictor.contexts());
    predictor.learn(residuals.data());
    store_diagonal(predictor.levels(), diagonal, plane);
  }
  tokens.finish();
}

}  // namespace wavescale::tile_codec
