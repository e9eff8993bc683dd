#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <wavescale/load/tile/tile_codec.hpp>

namespace wavescale {

/// What is promised about each region's decoded values. Its range is max - min of its finite values.
struct Bound {
  enum class Kind : std::uint8_t {
    lossless,   ///< The same bits.
    nrmse,      ///< RMSE / range is at most `value`.
    max_error,  ///< Each |error| / range is at most `value`.
    abs_error,  ///< Each |error| is at most `value`.
    rel_error,  ///< Each |error| / |exact value| is at most `value`.
    none,       ///< Nothing: the EZW scheme stops after a number of passes.
  };

  Kind kind = Kind::lossless;
  double value = 0;
};

enum class Scheme : std::uint8_t {
  standard,  ///< Tiles coded alone, each by the method that suits it. Users call it "default".
  ezw,       ///< The embedded zerotree wavelet coder of Gamblin et al., SC 2008.
};

inline constexpr int max_passes = 40;
inline constexpr std::size_t max_rows_per_process = 16384;

struct Settings {
  Bound bound;
  Scheme scheme = Scheme::standard;
  Preset preset = Preset::standard;
  /// EZW passes, where the bound is `none`.
  int passes = 0;
  /// How many neighbouring ranks are coded together. 0 leaves it to the scheme.
  std::size_t rows_per_process = 0;
  /// Whether to store each step's exact minimum, mean, maximum and slowest rank.
  bool step_summary = false;
};

/// Settings as a user gave them, in flags or in a config.
struct SettingsRequest {
  std::optional<double> nrmse;
  std::optional<double> max_error;
  std::optional<double> abs_error;
  std::optional<double> rel_error;
  bool lossless = false;
  std::optional<std::string> scheme;
  std::optional<std::string> preset;
  std::optional<std::int64_t> passes;
  std::optional<std::int64_t> rows_per_process;
  bool step_summary = false;

  /// Whether it says how exact to be, by a bound or by passes. A caller with a default bound asks this first.
  bool has_bound() const { return nrmse || max_error || abs_error || rel_error || lossless || passes; }
};

/// How messages name a setting: `--max-error` or `codec.max_error`.
enum class Spelling : std::uint8_t { flag, config };

/// Throws InputError, naming the setting at fault.
Settings validate_settings(const SettingsRequest& request, Spelling spelling);

/// The same rules, for settings that a program filled in itself.
void check_settings(const Settings& settings);

// The names that users type. A bound's is its key in a config, such as "max_error".
std::string_view name_of(Bound::Kind kind);
std::string_view name_of(Scheme scheme);
std::string_view name_of(Preset preset);

}  // namespace wavescale
