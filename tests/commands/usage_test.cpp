// What a new user meets first: the help, the limits, and the messages for slips.
#include <catch2/catch.hpp>

#include <wavescale/base/files.hpp>
#include <wavescale/base/text.hpp>
#include <wavescale/support/memory_cap.hpp>
#include <wavescale/support/mpirun.hpp>
#include <wavescale/support/runs.hpp>

using namespace wavescale;
using namespace wavescale::test;
using Catch::Contains;

namespace {

/// The lines under a heading of --help that are indented as its entries are.
std::vector<std::string> entries_under(std::string_view help, std::string_view heading) {
  std::vector<std::string> entries;
  bool inside = false;
  for (const std::string_view line : split_lines(help)) {
    inside = lower_case(line) == lower_case(heading) || (inside && !line.empty());
    if (inside && line.starts_with("  ") && !line.starts_with("   ")) {
      entries.emplace_back(trim(line));
    }
  }
  return entries;
}

void collect_examples(const ScratchDir& folder, const std::string& command,
                      std::vector<std::string>& examples) {
  const Outcome help =
      shell(folder, fmt::format("LSAN_OPTIONS=detect_leaks=0 {} --help", command));  // MPI leaks
  CAPTURE(command, help.err);
  REQUIRE(help.status == 0);
  const std::vector<std::string> own = entries_under(help.out, "Example:");
  REQUIRE(own.size() == 1);
  CHECK_THAT(own.front(), Contains(command));
  if (std::ranges::count(examples, own.front()) == 0) {
    examples.push_back(own.front());
  }
  for (const std::string& line : entries_under(help.out, "Subcommands:")) {
    collect_examples(folder, fmt::format("{} {}", command, split_words(line).front()), examples);
  }
}

constexpr std::string_view small_run = R"({"ranks": 64, "steps": 200, "workload": {"kind": "synthetic"}})";

}  // namespace

TEST_CASE("the commands for archives load no simulator") {
  const ScratchDir folder;
  const std::string command = GENERATE("compress", "decompress", "info", "verify");
  const Outcome help = shell(folder, fmt::format("LD_DEBUG=files wavescale {} --help", command));
  CHECK_THAT(help.out, Contains("wavescale " + command));
  CHECK_THAT(help.err, Contains("libhwy") && !Contains("libsimgrid"));
}

TEST_CASE("every command has an example that works") {
  const ScratchDir folder;
  std::vector<std::string> examples;
  for (const char* program : {"wavescale", "wavescale-mpi", "wavescale-calibrate"}) {
    collect_examples(folder, program, examples);
  }
  CHECK(examples.size() >= 23);

  // The user's own files, which examples name.
  folder.write("run.json",
               R"({"ranks": 64, "steps": 200, "engine": "loggp", "workload": {"kind": "synthetic"}})");
  REQUIRE(
      shell(folder,
            "wavescale run run.json --out run1 --set trace=true && cp run1/trace.wst . && cp -r run1 run2 && "
            "wavescale trace unpack trace.wst cg && wavescale decompress run1 load.npy --region pack")
          .status == 0);
  folder.write("imb.out", "# Benchmarking Barrier\n# #processes = 64\n#repetitions t_max[usec]\n1000 9.1\n");
  for (std::string& example : examples) {
    // The tests of the probe and of the calibration run these, which need a program or cores of their own.
    if (example.find("record") != std::string::npos || example.find("calibrate") != std::string::npos) {
      continue;
    }
    if (constexpr std::string_view launcher = "mpirun -n 2"; example.starts_with(launcher)) {
      example.replace(0, launcher.size(), mpirun(2));
    }
    const Outcome outcome = shell(folder, example);
    CAPTURE(example, outcome.err);
    CHECK(outcome.status == 0);
  }
}

TEST_CASE("every program tells its version, and smpirun's has an example too", "[simgrid]") {
  const ScratchDir folder;
  const std::string version = shell(folder, "wavescale --version").out;
  REQUIRE_THAT(version, Catch::Matches("wavescale [0-9]+\\.[0-9]+\\.[0-9]+\n"));
  REQUIRE(shell(folder, "wavescale platform export bgl --ranks 512 --out bgl512").status == 0);
  const std::string smpi = "smpirun $(cat bgl512/smpirun.args) $(command -v wavescale-smpi)";
  for (const std::string& program :
       {std::string("wavescale-mpi"), std::string("wavescale-calibrate"), smpi + " --"}) {
    CHECK_THAT(shell(folder, program + " --version").out, Contains(version.substr(version.find(' '))));
  }
  folder.write("run.json", R"({"steps": 2, "workload": {"kind": "synthetic"}})");
  const std::vector<std::string> example = entries_under(shell(folder, smpi + " -h").out, "Example:");
  REQUIRE(example.size() == 1);
  CHECK(shell(folder, example.front()).status == 0);
}

TEST_CASE("a slip in a command line is named") {
  const ScratchDir folder;
  folder.write("run.json", small_run);
  for (const auto& [arguments, cause] :
       {std::pair("", "choose from run, sweep"),
        {"swep", R"(did you mean "sweep")"},
        {"trace pakc", R"(did you mean "pack")"},
        {"run scaling --out out", "is for `wavescale sweep`"},
        {"run fft --out out", "is for `wavescale tune`"},
        {"sweep run.json --out out", "this is a run"},
        {"tune fft --out out --quick", "--quick needs a sweep"},
        {"sensitivity run.json --out out --of compresion", R"(did you mean "compression")"},
        {"intervals", "give one source"},
        {"intervals run.json --values run.json", "give one source"}}) {
    const Outcome outcome = shell(folder, fmt::format("wavescale {}", arguments));
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains(cause));
  }
}

TEST_CASE("what is past a limit or will not fit in memory is refused at once", "[hard-input]") {
  const ScratchDir folder;
  folder.write("run.json", small_run);
  folder.write("deep.json", std::string(100'000, '['));
  folder.write("long.json", "");
  std::filesystem::resize_file(folder / "long.json", 1ULL << 32U);
  folder.write("many.goal", "num_ranks 8000000" + std::string(8'000'000, '\n'));
  nlohmann::json ranges{{"base", "run.json"}};
  nlohmann::json keys = ranges;
  for (int key = 0; key < 900; ++key) {
    ranges["vary"][std::to_string(key)] = {{"from", 1}, {"to", 99'999}};
    keys["vary"][std::to_string(key)] = {1};
  }
  folder.write("ranges.json", ranges.dump());
  folder.write("keys.json", keys.dump());
  folder.write("cases.json", R"({"base": "run.json", "vary": {"seed": {"from": 1, "to": 1001}}})");
  folder.write("trials.json", R"({"base": {"ranks": 2, "workload": {"kind": "fft"},
      "tune": {"seeds": 1000, "candidates": {"alltoall": "all", "allreduce": "all"}}},
      "vary": {"seed": {"from": 1, "to": 1000}}})");
  std::vector<std::pair<const char*, const char*>> refusals{
      {"run run.json --out out --set ranks=67108865", "ranks: must be from 1 to 67108864"},
      {"run run.json --out out --set steps=16777217", "steps: must be from 1 to 16777216"},
      {"run deep.json --out out", "nested more than 32 deep"},
      {"run long.json --out out", "has 4 GiB, and a config at most 16 MiB"},
      {"sweep ranges.json --out out", "the limit is 100000"},
      {"sweep keys.json --out out", "at most 128 keys"},
      {"sweep scaling --out out --quick --jobs 4097", "between 1 and 4,096"},
      {"tune cases.json --out out", "a tuning study has at most 1000"},
      {"tune trials.json --out out", "over 1000000 runs"},
      {"tune fft --out out --set tune.iterations=1e6 --set tune.candidates.allreduce=all",
       "the limit is 16777216"},
      {"sensitivity run.json --out out --points 13", "between 3 and 12"},
      {"intervals run.json --out out --bootstrap 1000001", "between 20 and 1,000,000"},
      {"intervals run.json --out out --sample 1000000001", "between 100 and 1,000,000,000"}};
  for (const char* arguments :
       {"run run.json --out out --set ranks=1e6", "sensitivity run.json --out out --set ranks=1e6",
        "tune fft --out out --set ranks=1e6", "intervals run.json --out out --set ranks=1e6",
        "sweep scaling --out out", "replay many.goal --platform bgq",
        "platform export bgq --ranks 60000000 --out out"}) {
    if (can_cap_memory) {
      refusals.emplace_back(arguments, "and 977 MiB is available");
    }
  }
  for (const auto& [arguments, cause] : refusals) {
    const Outcome outcome = shell(folder, memory_capped(fmt::format("wavescale {}", arguments)));
    CAPTURE(arguments);
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains(cause));
    CHECK(!exists(folder / "out"));
  }
}

TEST_CASE("a config saved on Windows, under a name with spaces and accents, gives the clean one's results") {
  const ScratchDir folder;
  folder.write("load.csv", "1,2\n3,4\n");
  folder.write("run.json", R"({"workload": {"kind": "matrix", "file": "load.csv", "unit": "1ms"}})");
  folder.write("sweep.json", R"({"base": "run.json", "vary": {"platform": ["bgq"]}})");
  std::filesystem::create_directory(folder / "mes études");
  folder.write("mes études/à l'œil.csv",
               "\xEF\xBB\xBF"
               "1;2\r\n3;4\r\n");
  folder.write("mes études/été 1.JSON",
               "\xEF\xBB\xBF// déjà vu\r\n"
               R"({"Workload": {"KIND": "Matrix", "file": "à l'œil.csv", /* ms */ "Unit": "1 MS"}})"
               "\r\n");
  folder.write("mes études/tous.json",
               "\xEF\xBB\xBF"
               R"({"Base": "été 1.JSON", "VARY": {"Platform": ["BGQ"]}})");
  const auto figure = [&](const char* arguments, const char* key) {
    return json_of(folder, fmt::format("wavescale {}", arguments)).at(key);
  };
  CHECK(figure("run 'mes études/été 1.JSON' --out 'né là'", "simulated") ==
        figure("run run.json --out a", "simulated"));
  CHECK(figure("sensitivity 'mes études/été 1.JSON' --out 'né ici' --parameters Send-Overhead --points 3",
               "parameters") ==
        figure("sensitivity run.json --out b --parameters o_s --points 3", "parameters"));
  CHECK(
      shell(
          folder,
          "wavescale sweep 'mes études/tous.json' --out 'où' && wavescale sweep sweep.json --out c && "
          "cmp où/cases/*/load.wsl c/cases/*/load.wsl && wavescale report où/results.csv --out 'ça va.html'")
          .status == 0);
}

TEST_CASE("a region named like markup or a formula stays text in the page and the table", "[hard-input]") {
  const std::string name = GENERATE("</script><script>alert(1)", "=1+1");
  const ScratchDir folder;
  folder.write("load.csv", "1,2\n3,9\n");
  const nlohmann::json sweep{{"title", name},
                             {"base", {{"workload", {{"kind", "matrix"}, {"file", "load.wsl"}}}}},
                             {"vary", {{"which", {{"variants", {{{"name", name}}}}}}}}};
  folder.write("sweep.json", sweep.dump());
  REQUIRE(
      shell(folder,
            fmt::format("wavescale compress load.csv load.wsl --lossless --region '{}' && "
                        "wavescale report load.wsl --out page.html && wavescale sweep sweep.json --out out",
                        name))
          .status == 0);
  for (const char* page : {"page.html", "out/report.html"}) {
    CHECK_THAT(read_text(folder / page),
               !Contains("<script>alert") && Contains(name.substr(name.size() - 4)));
  }
  const std::string table = read_text(folder / "out/results.csv");
  CHECK_THAT(table, Contains(fmt::format(",regions.{}.nrmse,", name)) && !Contains(",=") && !Contains("\n="));
  CHECK_THAT(table, Contains(fmt::format(",done,{}{},", name.starts_with('=') ? "'" : "", name)));
}
