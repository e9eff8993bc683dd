#include <cmath>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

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

Chart time_bars(std::string name, std::string title, const KeyedEntries& times) {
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

Section run_costs(const run::Result& result) {
  const run::Times& times = result.simulated;
  const auto labelled = [](std::string_view key, double seconds) {
    return std::pair(std::string(describe_key(key).label), Entry(seconds));
  };
  const Chart against_raw = time_bars(
      "against-raw", "Against writing the raw loads",
      {labelled("simulated.compress_s", times.compress_s), labelled("simulated.raw_dump_s", times.raw_dump_s),
       labelled("simulated.raw_shared_s", times.raw_shared_s)});
  Chart phases =
      time_bars("phases", "Compression, phase by phase", entries_of(fields::json_of(times.phases)));
  phases.caption =
      times.phases.overlap
          ? "Summed over the flushes. The overlap is negative where the application went on meanwhile."
          : "A phase ends when its last rank leaves it.";
  return {
      .heading = "What measuring cost",
      .paragraphs = {fmt::format(
          "The application ran for {}, and compressing and writing its loads added {}. These times are {}.",
          show(times.app_s, Unit::seconds), show(times.compress_s, Unit::seconds),
          result.machine ? fmt::format("simulated, by the {} engine", name_of(result.engine)) : "measured")},
      .blocks = {phases, against_raw}};
}

Section probe_costs(const probe::ProbeCost& cost) {
  Chart chart = time_bars("phases", "The probe, phase by phase", entries_of(fields::json_of(cost.phases)));
  const double sum = cost.phases.start + cost.phases.interception + cost.phases.unwinding +
                     cost.phases.writing + cost.phases.sampling.value_or(0);
  // Release 0.1 kept each phase's longest.
  chart.caption =
      fmt::format(fmt::runtime(sum > 1.001 * cost.own_s
                                   ? "Each is the longest of any rank. No rank's add up to more than {}."
                                   : "On the rank where they take longest, {} in all."),
                  show(cost.own_s, Unit::seconds));
  return {.heading = "What measuring cost", .blocks = {chart}};
}

Section network_section(const run::Model& model) {
  Section section{.heading = "The simulated network",
                  .paragraphs = {fmt::format("The platform {}.", model.accuracy)}};
  if (!model.algorithms.empty()) {
    section.paragraphs.push_back(fmt::format("Collectives used {}.", fmt::join(model.algorithms, "; ")));
  }
  if (!model.links || model.links->busiest.empty()) {
    return section;
  }
  section.paragraphs.push_back(
      fmt::format("Over all stages, messages between nodes were under way for {} in all, and lost {} of that "
                  "to one another.",
                  show(model.links->transfer_s, Unit::seconds),
                  show(model.links->sharing_s / model.links->transfer_s, Unit::percent, 2)));
  KeyedEntries busy;
  KeyedEntries sharing;
  for (const engine::BusyLink& link : model.links->busiest) {
    busy.emplace_back(link.name, link.busy_s);
    sharing.emplace_back(link.name, link.sharing_s);
  }
  section.blocks = {time_bars("busiest-links", "The busiest links: time spent carrying bytes", busy),
                    time_bars("link-sharing", "Time that messages lost to sharing them", sharing)};
  return section;
}

Table archive_table(const Archive& archive) {
  const Settings& settings = archive.settings();
  return entries_table("Archive",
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
  const analysis::ArchiveSummary sizes(archive);
  std::vector<Tile> tiles{
      {"Archive", show(static_cast<double>(sizes.compressed_bytes), Unit::bytes),
       fmt::format("for {}, a ratio of {}", show(static_cast<double>(sizes.raw_bytes), Unit::bytes),
                   show(sizes.ratio))}};
  double overhead = subject.recording ? subject.recording->cost.overhead : NAN;
  if (subject.run) {
    overhead = subject.run->simulated.overhead;
    tiles.push_back(
        {"Error, RMS", show(subject.run->error.nrmse, Unit::percent, 2),
         fmt::format("of the range; largest {}", show(subject.run->error.max, Unit::percent, 2))});
  } else {
    tiles.push_back({"Bound", describe_bound(archive.settings()), "of the archive"});
  }
  if (std::isfinite(overhead)) {
    tiles.push_back({"Cost of measuring", show(overhead, Unit::percent, 2), "of the application's time"});
  }
  return tiles;
}

std::vector<Section> cost_sections(const Subject& subject) {
  std::vector<Section> sections;
  Section settings{.heading = "Settings", .folded = true};
  if (subject.run) {
    sections.push_back(run_costs(*subject.run));
    if (subject.run->model) {
      sections.push_back(network_section(*subject.run->model));
    }
    settings.blocks = {
        entries_table("Config", entries_of(*subject.run->config), typed_digits),
        entries_table("Machine", entries_of(fields::json_of(subject.run->machine)), typed_digits)};
  } else if (subject.recording) {
    sections.push_back(probe_costs(subject.recording->cost));
    KeyedEntries all = entries_of(fields::json_of(*subject.recording));
    std::erase_if(all, [](const auto& entry) {
      return entry.first == "schema" || entry.first == "notes" || entry.first == "regions";
    });
    settings.blocks = {entries_table("Recording", all, 3)};
  }
  settings.blocks.emplace_back(archive_table(subject.archive));
  std::erase_if(settings.blocks, [](const Block& block) { return std::get<Table>(block).rows.empty(); });
  sections.push_back(std::move(settings));
  return sections;
}

}  // namespace wavescale::report
