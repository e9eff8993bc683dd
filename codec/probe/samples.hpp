// What samples.json holds: where the ranks computed in each region.
#pragma once

#include <wavescale/fields/fields.hpp>

namespace wavescale::probe {

inline constexpr const char* samples_name = "samples.json";

struct SampledFrame {
  std::string function;
  std::string place;

  Fields fields() {
    return {{"function", function, "Its name"},
            {"place", place, "The file and line in it, or without `-g` nothing"}};
  }
};

struct SampledPath {
  std::string region;
  std::vector<std::uint64_t> frames;
  std::vector<int> ranks;
  std::vector<double> seconds;
  double swing_s = 0;

  Fields fields() {
    return {
        {"region", region, "As in `load.wsl`"},
        {"frames", frames, "The program's own functions, innermost first, by their numbers in `frames`"},
        {"ranks", ranks, "Those that were seen there"},
        {"seconds", seconds, "The CPU time of each", Unit::seconds},
        {"swing_s", swing_s,
         "Over all ranks, what it took in the region's long visits beyond what it takes in as many others",
         Unit::seconds}};
  }
};

struct Samples {
  int schema = 1;
  std::vector<int> ranks;
  std::vector<SampledFrame> frames;
  std::vector<SampledPath> paths;

  Fields fields() {
    return {
        {"schema", schema, "The version of this format"},
        {"ranks", ranks, "Those whose samples are kept: up to 128 evenly spaced, and the 32 busiest others"},
        {"frames", frames, "Places in the program"},
        {"paths", paths, "Call paths"}};
  }
};

}  // namespace wavescale::probe
