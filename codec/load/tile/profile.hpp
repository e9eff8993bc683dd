// What all ranks have in common: a period, and a typical level for each step.
#pragma once

#include <cstdint>
#include <vector>

#include <wavescale/base/bytes.hpp>
#include <wavescale/load/tile/plane.hpp>

namespace wavescale::tile_codec {

class TokenReader;
class TokenWriter;

struct Profile {
  std::size_t period = 1;  ///< Steps after which a rank's load repeats.
  std::int32_t quantum = 1;
  std::vector<std::int32_t> values;  ///< In quanta. Without any, every step's level is 0.

  float level(std::size_t step) const {
    return values.empty() ? 0 : static_cast<float>(std::int64_t{values[step]} * quantum);
  }
};

/// The head goes to `out`, and the values go before the cells' residuals.
void write_profile(const Profile& profile, ByteWriter& out, TokenWriter& tokens);
Profile read_profile_head(ByteReader& in, const PlaneShape& shape);
void read_profile_values(TokenReader& tokens, const PlaneShape& shape, Profile& profile);

}  // namespace wavescale::tile_codec
