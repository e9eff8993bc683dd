#include <wavescale/load/tile/dec_tokens.hpp>
#include <wavescale/load/tile/predictive.hpp>
#include <wavescale/load/tile/predictor.hpp>

namespace wavescale::tile_codec {

void decode_predictive(ByteReader& in, Plane& plane) {
  Model model = read_model(in, plane);
  model.profile = read_profile_head(in, plane);
  TokenReader tokens(in);
  read_profile_values(tokens, plane, model.profile);

  Predictor predictor(plane, model);
  std::vector<std::int32_t> residuals(diagonal_room(plane));
  std::int32_t quantum = model.quantum;
  auto change = model.changes.begin();
  SkewedPlane decoded{plane};
  for (Diagonal diagonal; diagonal.size > 0; diagonal = next_diagonal(diagonal, plane)) {
    if (change != model.changes.end() && change->diagonal == diagonal.index) {
      quantum = change++->quantum;
    }
    predictor.predict(diagonal, quantum);
    tokens.get(std::span(residuals).first(diagonal.size), predictor.contexts());
    predictor.learn(residuals.data());
    std::copy_n(predictor.levels(), diagonal.size, &decoded.levels[diagonal.offset]);
  }
  unskew(decoded, plane);
  tokens.finish();
}

}  // namespace wavescale::tile_codec
