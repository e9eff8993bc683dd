#include <cmath>

#include <fmt/format.h>

#include <wavescale/report/load/costs.hpp>

namespace wavescale::report {
namespace {

std::string describe_bound(const Settings& settings) {
  switch (settings.bound.kind) {
    case Bound::Kind::lossless:
      return "lossless";
    case Bound::Kind::none:
      return fmt::format("{} EZW passes", settings.passes);
    default:
      return fmt::format("{} {}", name_of(settings.bound.kind), settings.bound.value);
  }
}

Chart time_bars(std::string name, std::string title, const Fields::List& times) {
  Chart chart{.name = std::move(name),
              .title = std::move(title),
              .y = {"time", Unit::seconds},
              .series = {Series()},
              .bars = true};
  for (const auto& [label, time] : times) {
    if (const auto* seconds = std::get_if<double>(&time)) {
      chart.series.front().points.push_back({static_cast<double>(chart.x.categories.size()), *seconds});
      chart.x.categories.push_back(label);
    }
  }
  return chart;
}

Section run_costs(const Fields& result) {
  const auto time = [&](std::string_view key) { return result.number(key).value_or(NAN); };
  const Chart against_raw = time_bars("against-raw", "Against writing the raw loads",
                                      {{"compress and write", time("simulated.compress_s")},
                                       {"raw, a file each", time("simulated.raw_dump_s")},
                                       {"raw, one shared file", time("simulated.raw_shared_s")}});
  Chart phases = time_bars("phases", "Compression, phase by phase", result.under("simulated.phases."));
  phases.caption =
      result.number("simulated.phases.overlap")
          ? "Summed over the flushes. The overlap is negative where the application went on meanwhile."
          : "A phase ends when its last rank leaves it.";
  const std::string engine = result.text("engine");
  return {
      .heading = "What measuring cost",
      .paragraphs = {fmt::format(
          "The application ran for {}, and compressing and writing its loads added {}. These times are {}.",
          show(time("simulated.app_s"), Unit::seconds), show(time("simulated.compress_s"), Unit::seconds),
          engine == "mpi" ? "measured" : fmt::format("simulated, by the {} engine", engine))},
      .blocks = {phases, against_raw}};
}

Table archive_table(const Archive& archive) {
  const Settings& settings = archive.settings();
  return fields_table("Archive",
                      {{"regions", static_cast<double>(archive.regions().size())},
                       {"bound", describe_bound(settings)},
                       {"scheme", std::string(name_of(settings.scheme))},
                       {"preset", std::string(name_of(settings.preset))},
                       {"step summary", std::string(settings.step_summary ? "stored" : "not stored")},
                       {"flushes", static_cast<double>(archive.segments())}},
                      typed_digits);
}

}  // namespace

std::vector<Tile> cost_tiles(const Subject& subject) {
  const Archive& archive = subject.archive;
  const auto size = static_cast<double>(archive.size_bytes());
  const auto raw = static_cast<double>(archive.regions().size() * archive.ranks()) *
                   static_cast<double>(archive.steps() * sizeof(double));
  std::vector<Tile> tiles{{"Archive", show(size, Unit::bytes),
                           fmt::format("for {}, a ratio of {}", show(raw, Unit::bytes), show(raw / size))}};
  if (const auto nrmse = subject.fields.number("error.nrmse")) {
    tiles.push_back({"Error, RMS", show(*nrmse, Unit::percent, 2),
                     fmt::format("of the range; largest {}",
                                 show(subject.fields.number("error.max").value_or(NAN), Unit::percent, 2))});
  } else {
    tiles.push_back({"Bound", describe_bound(archive.settings()), "of the archive"});
  }
  for (const std::string_view key : {"simulated.overhead", "cost.overhead"}) {
    if (const auto overhead = subject.fields.number(key)) {
      tiles.push_back({"Cost of measuring", show(*overhead, Unit::percent, 2), "of the application's time"});
    }
  }
  return tiles;
}

std::vector<Section> cost_sections(const Subject& subject) {
  const Fields& fields = subject.fields;
  std::vector<Section> sections;
  Section settings{.heading = "Settings", .folded = true};
  if (subject.origin == Origin::run) {
    sections.push_back(run_costs(fields));
    settings.blocks = {fields_table("Config", fields.under("config."), typed_digits),
                       fields_table("Machine", fields.under("machine."), typed_digits)};
  } else {
    if (const Fields::List phases = fields.under("cost.phases."); !phases.empty()) {
      sections.push_back({.heading = "What measuring cost",
                          .blocks = {time_bars("phases", "The probe, phase by phase", phases)}});
    }
    settings.blocks = {fields_table("Recording", fields.under(""), 3)};
  }
  settings.blocks.emplace_back(archive_table(subject.archive));
  std::erase_if(settings.blocks, [](const Block& block) { return std::get<Table>(block).rows.empty(); });
  sections.push_back(std::move(settings));
  return sections;
}

}  // namespace wavescale::report
