#include <map>
#include <string>

#include <wavescale/base/text.hpp>
#include <wavescale/base/units.hpp>
#include <wavescale/engine/loggp/loggops.hpp>

namespace wavescale {

LogGops parse_loggops(std::string_view text) {
  LogGops network;
  auto eager_limit = static_cast<double>(network.eager_limit);
  const std::map<std::string_view, double*> parameters{
      {"L", &network.latency},  {"o", &network.overhead},      {"g", &network.gap},
      {"G", &network.byte_gap}, {"O", &network.byte_overhead}, {"S", &eager_limit}};
  for (const std::string_view item : split(text, ',')) {
    const auto sides = split(item, '=');
    const auto parameter = parameters.find(trim(sides.front()));
    if (sides.size() != 2 || parameter == parameters.end()) {
      throw InputError(R"(--loggp: "{}" does not set one of L, o, g, G, O and S, as "L=2500ns" does)", item);
    }
    const bool is_size = parameter->first == "S";
    // LogGOPSim's bare numbers are nanoseconds and ours are seconds, so neither is assumed.
    if (!is_size && parse_number<double>(trim(sides.back())).value_or(0) != 0) {
      throw InputError(R"(--loggp: "{0}" needs a unit, as in "{0}ns")", item);
    }
    *parameter->second = parse_quantity(sides.back(), is_size ? Dimension::size : Dimension::time);
    if (*parameter->second < 0) {
      throw InputError(R"(--loggp: "{}" is negative)", item);
    }
  }
  network.eager_limit = static_cast<std::uint64_t>(std::min(eager_limit, double{max_message_bytes}));
  return network;
}

}  // namespace wavescale
