#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/units.hpp>
#include <wavescale/intervals/evidence.hpp>
#include <wavescale/intervals/summary.hpp>

namespace wavescale::intervals {
namespace {

constexpr int summary_version = 1;

Json or_null(double value) {
  return std::isfinite(value) ? Json(value) : Json();
}

Json json_of(const Comparison& comparison) {
  return {{"log_ratio", comparison.log_ratio}, {"normalised", comparison.normalised}, {"p", comparison.p}};
}

/// Points [x, the share that is x or more], close enough together on both logarithmic axes to draw.
Json survival_of(const Sample& sample) {
  Json points = Json::array();
  double next_value = 0;
  double next_share = 1;
  const double step =
      sample.values.empty() ? 1 : std::pow(sample.values.back() / sample.values.front(), 0.01);
  for (std::size_t index = 0; index < sample.values.size(); ++index) {
    const double share = static_cast<double>(sample.at_least[index]) / static_cast<double>(sample.size());
    if (sample.values[index] >= next_value || share <= next_share) {
      points.push_back({sample.values[index], share});
      next_value = sample.values[index] * step;
      next_share = share * 0.85;
    }
  }
  return points;
}

Json fitted_survival_of(const Sample& sample, const TailFit& fit) {
  constexpr int steps = 24;
  const auto size = static_cast<double>(sample.size());
  Json points = Json::array();
  for (int step = 0; step <= steps; ++step) {
    const double x = fit.xmin * std::pow(sample.values.back() / fit.xmin, 1.0 * step / steps);
    if (const double expected = fit.survival(x) * static_cast<double>(fit.tail); expected > 0.1) {
      points.push_back({x, expected / size});
    }
  }
  return points;
}

/// The middles of 64 equal shares of the intervals below xmin, zeros included.
Json body_of(const Sample& sample, const TailFit& fit, std::size_t zeros) {
  constexpr std::size_t shares = 64;
  const std::size_t body = zeros + sample.size() - fit.tail;
  Json middles = Json::array();
  for (std::size_t share = 0; body > 0 && share < shares; ++share) {
    const std::size_t place = body * (2 * share + 1) / (2 * shares);
    middles.push_back(place < zeros ? 0 : sample.nth(place - zeros));
  }
  return middles;
}

void add_power_law(Json& summary, const Collector& collector, const Request& request) {
  const Sample sample(collector.sample(), request.support);
  const std::optional<TailFit> fit = fit_tail(sample);
  Json law{{"support", request.support == Support::discrete ? "discrete" : "continuous"},
           {"fitted", sample.size()},
           {"sampled", collector.sample().size() < collector.pooled().count()},
           {"alpha", nullptr},
           {"xmin", nullptr},
           {"tail", 0},
           {"p", nullptr},
           {"thinned", fit && fit->stride > 1}};
  Verdict verdict = judge_unfitted(sample);
  summary["curves"]["survival"] = survival_of(sample);
  if (fit) {
    const std::size_t replicates =
        request.replicates.value_or(std::clamp<std::size_t>(20'000'000 / sample.size(), 100, 1000));
    const Evidence evidence = weigh(sample, *fit, replicates, collector.selection().seed);
    verdict = judge(*fit, evidence);
    law.update(
        {{"alpha", fit->alpha},
         {"xmin", fit->xmin},
         {"tail", fit->tail},
         {"tail_share", static_cast<double>(fit->tail) / static_cast<double>(collector.sample().size())},
         {"standard_error", or_null(fit->standard_error())},
         {"distance", fit->distance},
         {"decades", evidence.decades},
         {"stride", fit->stride},
         {"replicates", replicates},
         {"lognormal", json_of(evidence.lognormal)},
         {"exponential", json_of(evidence.exponential)}});
    if (evidence.bootstrap) {
      law["p"] = evidence.bootstrap->p;
      law["bootstrap_error"] = or_null(evidence.bootstrap->alpha_deviation);
    }
    summary["curves"]["fit"] = fitted_survival_of(sample, *fit);
    summary["curves"]["body"] = body_of(sample, *fit, collector.sample().size() - sample.size());
  }
  law["verdict"] = verdict.word;
  law["finding"] = verdict.sentence;
  summary["power_law"] = law;
  summary["shortest"] = sample.values.empty() ? Json() : Json(sample.values.front());
}

/// Points [cycles an event, share]. Each is the highest of its neighbours, so that no peak is lost.
Json peaks_of(std::span<const double> power) {
  Json points = Json::array();
  const std::size_t group = std::max<std::size_t>(power.size() / 256, 1);
  for (std::size_t bin = 1; bin + group <= power.size(); bin += group) {
    const double& highest = *std::ranges::max_element(power.subspan(bin, group));
    points.push_back(
        {0.5 * static_cast<double>(&highest - power.data()) / static_cast<double>(power.size() - 1),
         highest});
  }
  return points;
}

void add_rhythm(Json& summary, const Collector& collector) {
  if (const std::optional<Spectrum> spectrum = spectrum_of(collector.followed())) {
    summary["periodicity"] = spectrum->share;
    summary["period"] = {{"events", spectrum->period},
                         {"time", spectrum->period * collector.pooled().mean()},
                         {"noise_share", spectrum->noise_share},
                         {"line_share", spectrum->line_share}};
    summary["curves"]["spectrum"] = peaks_of(spectrum->power);
  }
  for (const FanoPoint& point : fano_factors(collector.followed())) {
    summary["fano"].push_back({{"window", point.window}, {"factor", point.factor}});
  }
}

/// Of the ranks for which the figure is defined.
Json spread_of(std::span<const Tally> ranks, double (Tally::*figure)() const) {
  std::vector<double> values;
  for (const Tally& tally : ranks) {
    if (const double value = (tally.*figure)(); std::isfinite(value)) {
      values.push_back(value);
    }
  }
  if (values.empty()) {
    return nullptr;
  }
  std::ranges::sort(values);
  return {{"min", values.front()},
          {"median", (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2},
          {"max", values.back()}};
}

Json followed_ranks_of(const Collector& collector) {
  Json ranks = Json::array();
  for (int rank = 0; const Tally& tally : collector.ranks()) {
    if (const auto index = collector.followed_index(rank)) {
      Json& entry = ranks.emplace_back(Json{{"rank", rank}});
      entry.update(figures_of(tally));
      const auto series = collector.followed().subspan(*index, 1);
      if (const auto fit = fit_tail(Sample(series.front(), Support::continuous))) {
        entry.update({{"alpha", fit->alpha}, {"xmin", fit->xmin}, {"tail", fit->tail}});
      }
      if (const auto spectrum = spectrum_of(series)) {
        entry.update({{"periodicity", spectrum->share}, {"period", spectrum->period}});
      }
    }
    ++rank;
  }
  return ranks;
}

void add_notes(Json& summary, const Collector& collector) {
  Json& notes = summary["notes"];
  const Json& law = summary["power_law"];
  const std::uint64_t count = collector.pooled().count();
  if (const std::uint64_t zeros = collector.pooled().zeros(); zeros > 0) {
    notes.push_back(fmt::format("{} of the intervals are zero; they count in every figure but the power law",
                                format_count(zeros)));
  }
  if (law["sampled"] == true) {
    notes.push_back(
        fmt::format("the power law is fitted to a uniform sample of {} intervals; --sample sets how many",
                    format_count(collector.sample().size())));
  }
  if (law["thinned"] == true) {
    notes.push_back(fmt::format("the search for xmin was thinned to one in {} of the distinct values",
                                law["stride"].dump()));
  }
  if (law["xmin"].is_number() && law["xmin"] < 10 * collector.selection().resolution) {
    notes.emplace_back("xmin is under ten ticks of the clock, whose rounding bends the fit");
  }
  std::uint64_t followed = 0;
  for (const Series& series : collector.followed()) {
    followed += series.size();
  }
  if (followed < count) {
    notes.push_back(
        fmt::format("the spectrum and the Fano factors are from the first {} intervals of {} of the ranks",
                    format_count(followed), collector.followed().size()));
  }
}

}  // namespace

Json figures_of(const Tally& tally) {
  return {{"count", tally.count()},
          {"zeros", tally.zeros()},
          {"mean", or_null(tally.mean())},
          {"burstiness", or_null(tally.burstiness())},
          {"memory", or_null(tally.memory())},
          {"dispersion", or_null(tally.dispersion())}};
}

Json summarise(const Collector& collector, const Request& request, const Json& source) {
  const Selection& selection = collector.selection();
  Json summary{{"schema", summary_version}};
  summary.update(source);
  summary["resolution"] = selection.resolution;
  summary["seed"] = selection.seed;
  summary.update(figures_of(collector.pooled()));
  summary["longest"] = collector.longest();
  for (const char* key : {"shortest", "periodicity", "period", "power_law"}) {
    summary[key] = nullptr;
  }
  summary["fano"] = Json::array();
  if (source.contains("ranks")) {
    summary["calls"] = selection.kind ? kind_names.at(static_cast<std::size_t>(*selection.kind)) : "all";
    summary["rank"] = selection.rank ? Json(*selection.rank) : Json();
    for (std::size_t kind = 0; kind < kind_names.size(); ++kind) {
      summary["kinds"][std::string(kind_names.at(kind))] =
          figures_of(collector.of_kind(static_cast<Kind>(kind)));
    }
    summary["across_ranks"] = {{"burstiness", spread_of(collector.ranks(), &Tally::burstiness)},
                               {"memory", spread_of(collector.ranks(), &Tally::memory)}};
    summary["by_rank"] = followed_ranks_of(collector);
  }
  add_power_law(summary, collector, request);
  add_rhythm(summary, collector);
  const auto counts = collector.timeline().counts();
  summary["curves"]["timeline"] = {{"bin_width", collector.timeline().bin_width()},
                                   {"events", std::vector(counts.begin(), counts.end())}};
  add_notes(summary, collector);
  return summary;
}

}  // namespace wavescale::intervals
