#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <wavescale/load/tile/enc_kernels.hpp>
#include <wavescale/load/tile/tokens.hpp>
#include <wavescale/load/tile/trellis.hpp>

namespace wavescale::tile_codec {

/// Viterbi's search for the residuals with the least error plus price of bits.
class TrellisSearch {
 public:
  TrellisSearch();

  /// Like round_thriftily. The quantum is at least 2.
  double round(const Rounding& job);

 private:
  static constexpr std::size_t sizes = 16;

  /// What each |residual| has cost so far, in one context and one of the two quantisers.
  struct Prices {
    std::array<float, sizes> counts{};
    std::array<float, sizes> bits{};
    unsigned uses = 0;

    void update();
  };

  /// How the cheapest path reached a state at one cell.
  struct Arrival {
    std::int32_t residual = 0;
    unsigned from = 0;
  };

  std::vector<std::array<Prices, 2>> prices_;
  std::vector<std::array<Arrival, trellis_states>> arrivals_;
};

}  // namespace wavescale::tile_codec
