#include <algorithm>
#include <cmath>

#include <wavescale/load/tile/dec_tokens.hpp>
#include <wavescale/load/tile/enc_tokens.hpp>
#include <wavescale/load/tile/fields.hpp>
#include <wavescale/load/tile/profile.hpp>

namespace wavescale::tile_codec {
namespace {

/// Calls code(step, guess, context) for each value in turn, after which that value has to be in the profile.
template <typename Code>
void walk(const Profile& profile, Code code) {
  const std::size_t period = profile.period;
  float size = 8;  // Recent |residual|, over all phases and in each.
  std::vector<float> phase_sizes(period);
  for (std::size_t step = 0; step < profile.values.size(); ++step) {
    float& phase_size = phase_sizes[step % period];
    const std::int32_t guess = step == 0 ? 0 : profile.values[step - (step < period ? 1 : period)];
    code(step, guess, context_for((step > period ? (size + 3 * phase_size) / 4 : size) + 0.02F));
    const float miss = std::abs(static_cast<float>(profile.values[step] - guess));
    // The first miss is the level itself, which says little about the changes that follow.
    size = step == 0 ? miss / 16 : size + (miss - size) / 4;
    phase_size = step < period ? size : phase_size + (miss - phase_size) / 4;
  }
}

}  // namespace

void write_profile(const Profile& profile, ByteWriter& out, TokenWriter& tokens) {
  out.put_varint(profile.period);
  out.put_varint(profile.values.empty() ? 0 : profile.quantum);
  walk(profile, [&](std::size_t step, std::int32_t guess, std::int32_t context) {
    const std::int32_t residual = profile.values[step] - guess;
    tokens.put(std::span(&residual, 1), &context);
  });
}

Profile read_profile_head(ByteReader& in, const PlaneShape& shape) {
  Profile profile{get_between<std::size_t>(in, 1, std::min(max_lag, shape.steps)),
                  get_between(in, 0, shape.top + 1)};
  profile.values.resize(profile.quantum > 0 ? shape.steps : 0);
  return profile;
}

void read_profile_values(TokenReader& tokens, const PlaneShape& shape, Profile& profile) {
  walk(profile, [&](std::size_t step, std::int64_t guess, std::int32_t context) {
    std::int32_t residual = 0;
    tokens.get(std::span(&residual, 1), &context);
    if (guess + residual < 0 || guess + residual > shape.top / profile.quantum + 1) {
      throw InputError("the data is corrupt: a tile's profile leaves its range");
    }
    profile.values[step] = static_cast<std::int32_t>(guess + residual);
  });
}

}  // namespace wavescale::tile_codec
