#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <wavescale/base/error.hpp>
#include <wavescale/report/fields.hpp>
#include <wavescale/report/sensitivity_page.hpp>

namespace wavescale::report {
namespace {

/// A logarithmic axis cannot show 0, and less than this is of no interest.
constexpr double least_shown_slowdown = 1e-5;
constexpr double noticeable_scatter = 1e-3;

std::string words_for(const Json& parameter) {
  std::string name = parameter.at("name");
  std::ranges::replace(name, '_', ' ');
  return fmt::format("{} ({})", name == "byte gap" ? "time for a byte" : name,
                     parameter.at("symbol").get<std::string>());
}

const Json* find_parameter(const Json& study, std::string_view name) {
  for (const Json& parameter : study.at("parameters")) {
    if (parameter.at("name") == name) {
      return &parameter;
    }
  }
  return nullptr;
}

/// Null unless the study found an amount that it tolerates.
const Json* find_tolerant(const Json& study, std::string_view name) {
  const Json* parameter = find_parameter(study, name);
  return parameter != nullptr && !parameter->at("tolerated").empty() ? parameter : nullptr;
}

std::string before_slowing(const Json& parameter) {
  return fmt::format("before it slows by {}", show(parameter["tolerated"][0].at("slowdown"), Unit::percent));
}

std::string subject_of(const Json& study) {
  const std::string workload = study.at("workload");
  return study.at("of") == "compression" ? fmt::format("compressing the load of {}", workload) : workload;
}

std::string latency_tolerated(const Json& entry) {
  return fmt::format("{}{}", entry.at("at_most_s").is_null() ? "over " : "",
                     show(entry.at("added_s"), Unit::seconds));
}

std::string bandwidth_needed(const Json& entry) {
  return fmt::format("{}{}", entry.at("at_most_s").is_null() ? "under " : "",
                     show(entry.at("bandwidth"), Unit::bandwidth));
}

std::string headline_of(const Json& study) {
  const Json& first = study.at("parameters").at(0);
  if (!first.contains("slowdown")) {
    return fmt::format("How the eager limit changes the time of {}", subject_of(study));
  }
  if (first["slowdown"] < least_shown_slowdown && study.contains("notes")) {
    return fmt::format("This run of {} does not use the network", subject_of(study));
  }
  if (first["slowdown"] < least_shown_slowdown) {
    return fmt::format("One unit more of any parameter leaves {} as quick as it was", subject_of(study));
  }
  return fmt::format("The {} {} {}: one unit more slows it by {}", words_for(first),
                     study["parameters"].size() > 1 ? "matters most to" : "and", subject_of(study),
                     show(first["slowdown"], Unit::percent));
}

std::vector<std::string> finding_of(const Json& study) {
  std::vector<std::string> finding{fmt::format(
      "On {} of {}, {} take {} on the engine {}. A unit doubles a message's time: it is {} for each message, "
      "or {} for each byte.",
      counted(study.at("ranks"), "rank"), study.at("platform").get<std::string>(),
      study["of"] == "compression" ? "compressing and writing" : counted(study.at("steps"), "step"),
      show(study.at("baseline_s"), Unit::seconds), study.at("engine").get<std::string>(),
      show(study.at("message_s"), Unit::seconds), show(study.at("byte_s"), Unit::seconds))};
  for (const Json& note : study.value("notes", Json::array())) {
    finding.push_back(fmt::format("Note: {}.", note.get<std::string>()));
  }
  if (study.contains("finite_difference")) {
    const Json& path = study.at("critical_path");
    finding.push_back(fmt::format(
        "{} Over the first {} of added latency, the time grows by {} times as much.",
        path.is_null() ? "The run is too large to find its critical path."
                       : fmt::format("dT/dL, the messages between nodes on loggp's critical path, is {}.",
                                     path.at("messages").dump()),
        show(study["finite_difference"].at("step_s"), Unit::seconds),
        show(study["finite_difference"].at("slope"))));
  }
  if (study.at("scatter") > noticeable_scatter) {
    finding.push_back(
        fmt::format("The order of messages in congested queues alone moves the time by {}. Smaller slowdowns "
                    "and the slope above mean nothing, and no tolerance is given below twice that; "
                    "\"contention\": false removes it.",
                    show(study["scatter"], Unit::percent, 2)));
  }
  return finding;
}

std::vector<Tile> tiles_of(const Json& study) {
  std::vector<Tile> tiles{{"Time", show(study.at("baseline_s"), Unit::seconds), "with nothing changed"}};
  if (const Json* latency = find_tolerant(study, "latency")) {
    tiles.push_back(
        {"More latency", latency_tolerated(latency->at("tolerated").at(0)), before_slowing(*latency)});
  }
  if (const Json* bytes = find_tolerant(study, "byte_gap")) {
    tiles.push_back({"Least bandwidth", bandwidth_needed(bytes->at("tolerated").at(0)),
                     fmt::format("{}; it has {}", before_slowing(*bytes),
                                 show(1 / study["byte_s"].get<double>(), Unit::bandwidth))});
  }
  return tiles;
}

Chart curves_of(const Json& study) {
  Chart chart{
      .name = "slowdown",
      .title = fmt::format("Slowdown of {} on {}", subject_of(study), study["platform"].get<std::string>()),
      .caption = "Each parameter is raised alone. Slowdowns below 0.001% are left out.",
      .x = {"units added", Unit::none, Scale::log},
      .y = {.label = "slowdown",
            .unit = Unit::percent,
            .scale = Scale::log,
            .guides = {{0.01, "1%"}, {0.05, "5%"}}}};
  const std::vector<std::string> by_colour{"L", "G", "o_s", "o_r", "g_s", "g_r", "O"};
  for (std::size_t hue = 0; hue < by_colour.size(); ++hue) {
    for (const Json& parameter : study["parameters"]) {
      Series series{.name = words_for(parameter), .hue = hue};
      for (const Json& point :
           parameter["symbol"] == by_colour[hue] ? parameter.at("points") : Json::array()) {
        if (point.at("slowdown") >= least_shown_slowdown) {
          series.points.push_back(
              {.x = point.at("added_s").get<double>() / parameter.at("unit_s").get<double>(),
               .y = point["slowdown"],
               .note = fmt::format("+{}", show(point["added_s"], Unit::seconds))});
        }
      }
      if (!series.points.empty()) {
        chart.series.push_back(series);
      }
    }
  }
  return chart;
}

Table ranking_of(const Json& study) {
  Table table{.title = "Ranking",
              .columns = {{"parameter"},
                          {"a unit", Unit::seconds},
                          {.heading = "slowdown by one", .unit = Unit::percent, .bar = true}}};
  for (const Json& parameter : study["parameters"]) {
    if (parameter.contains("slowdown")) {
      table.rows.push_back(
          {{words_for(parameter), entry_of(parameter.at("unit_s")), entry_of(parameter["slowdown"])}});
    }
  }
  return table;
}

Table tolerances_of(const Json* latency, const Json* bytes) {
  Table table{.title = "Tolerated",
              .columns = {{"slowdown", Unit::percent}, {"more latency"}, {"least bandwidth"}}};
  const Json& any = (latency != nullptr ? latency : bytes)->at("tolerated");
  for (std::size_t row = 0; row < any.size(); ++row) {
    table.rows.push_back(
        {{entry_of(any[row].at("slowdown")),
          latency != nullptr ? Entry(latency_tolerated(latency->at("tolerated").at(row))) : Entry(),
          bytes != nullptr ? Entry(bandwidth_needed(bytes->at("tolerated").at(row))) : Entry()}});
  }
  return table;
}

Chart path_of(const Json& path) {
  Chart chart{.name = "critical-path",
              .title = "The critical path's time",
              .y = {"time", Unit::seconds, Scale::linear},
              .series = {Series()},
              .bars = true};
  for (const auto& [key, words] : {std::pair("rank_s", "on a rank"),
                                   {"latency_s", "latency"},
                                   {"bytes_s", "bytes on links"},
                                   {"queue_s", "queues for links"},
                                   {"memory_s", "within a node"},
                                   {"collective_s", "collective network"}}) {
    chart.series[0].points.push_back({static_cast<double>(chart.x.categories.size()), path.at(key)});
    chart.x.categories.emplace_back(words);
  }
  return chart;
}

Table limits_of(const Json& study, const Json& limit) {
  Table table{.title = "Eager limit",
              .caption = fmt::format("The platform's is {}.",
                                     show(study.at("eager_limit"), Unit::bytes, typed_digits)),
              .columns = {{"limit", Unit::bytes}, {"slowdown", Unit::percent}}};
  for (const Json& point : limit.at("points")) {
    table.rows.push_back({{entry_of(point.at("bytes")), entry_of(point.at("slowdown"))}});
  }
  return table;
}

Page page_of(const Json& study) {
  Page page{.title = fmt::format("Sensitivity of {}", subject_of(study)),
            .headline = headline_of(study),
            .finding = finding_of(study),
            .tiles = tiles_of(study)};
  Section details{.heading = "Tolerance and causes"};
  if (study["parameters"][0].contains("slowdown")) {
    page.sections.push_back({.heading = "Slowdown", .blocks = {curves_of(study), ranking_of(study)}});
  }
  const Json* latency = find_tolerant(study, "latency");
  const Json* bytes = find_tolerant(study, "byte_gap");
  if (latency != nullptr || bytes != nullptr) {
    details.blocks.emplace_back(tolerances_of(latency, bytes));
  }
  if (const Json path = study.value("critical_path", Json()); !path.is_null()) {
    details.blocks.emplace_back(path_of(path));
  }
  if (const Json* limit = find_parameter(study, "eager_limit")) {
    details.blocks.emplace_back(limits_of(study, *limit));
  }
  if (!details.blocks.empty()) {
    page.sections.push_back(details);
  }
  return page;
}

}  // namespace

Page sensitivity_page(const std::filesystem::path& file) try {
  return page_of(read_document(file));
} catch (const Json::exception& error) {
  throw InputError("{} is not as `wavescale sensitivity` writes it: {}", file.string(), error.what());
}

}  // namespace wavescale::report
