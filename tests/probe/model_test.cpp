// The parts of the probe that need no MPI, on a clock of the test's own.
#include <algorithm>
#include <map>

#include <catch2/catch.hpp>

#include <wavescale/probe/archive_writer.hpp>

using namespace wavescale;
using namespace wavescale::probe;

namespace {

constexpr Host host{.file_of_module = [](const char* name) -> std::string {
  return *name == '\0' ? "/proc/self/exe" : name;
}};

Reading at(double seconds) {
  return {seconds, {seconds}};
}

/// By cell.
std::vector<double> series_in(const Ledger& ledger, std::uint32_t series) {
  std::vector<double> amounts;
  for (const Ledger::Entry& entry : ledger.entries()) {
    if (entry.series == series) {
      amounts.resize(std::max<std::size_t>(amounts.size(), entry.cell + 1));
      amounts[entry.cell] += entry.amount;
    }
  }
  return amounts;
}

/// By the region's name, and by cell.
std::map<std::string, std::vector<double>> contents_of(Effort& effort) {
  Catalogue catalogue(100);
  std::map<std::string, std::vector<double>> contents;
  for (RegionId region = 0; region < effort.regions(); ++region) {
    const std::size_t number = catalogue.admit(effort.key_of(region)).value();
    contents[catalogue.regions()[number].name] = series_in(effort.ledger(), region);
  }
  return contents;
}

[[gnu::noinline]] SiteId wrapper(CallPaths& paths) {
  return paths.site_of(Call::Barrier, {__builtin_return_address(0), __builtin_dwarf_cfa()});
}

[[gnu::noinline]] void exchange(CallPaths& paths, std::vector<SiteId>& sites) {
  sites.push_back(wrapper(paths));
}

Location location(Call call, std::initializer_list<std::pair<const char*, int>> outermost_first) {
  Location made{call};
  for (const auto& [function, line] : outermost_first) {
    made.frames.insert(made.frames.begin(), {function, fmt::format("/src/a.c:{}", line), true});
  }
  return made;
}

}  // namespace

TEST_CASE("a full ledger merges neighbouring ticks and loses nothing") {
  constexpr std::size_t memory = 1024;
  Ledger ledger(memory);
  std::vector<std::vector<double>> exact(ledger.max_series(), std::vector<double>(5000));
  for (std::uint32_t tick = 0; tick < 5000; ++tick) {
    for (std::uint32_t series = tick % 3; series < exact.size(); series += 1 + tick % 5) {
      exact[series][tick] = 1 + (tick * 7 + series) % 11;
      ledger.add(series, tick, exact[series][tick]);
      REQUIRE(ledger.entries().size_bytes() <= memory);
    }
  }
  for (std::uint32_t series = 0; series < exact.size(); ++series) {
    std::vector<double> merged(ledger.cell_of(4999) + 1);
    for (std::size_t tick = 0; tick < 5000; ++tick) {
      merged[tick >> ledger.shift()] += exact[series][tick];
    }
    CHECK(series_in(ledger, series) == merged);
  }
}

TEST_CASE("work, named regions and MPI share a thread's time, window by window") {
  Effort effort(host, {.steps = StepSource::windows, .window_s = 8}, 0);
  const SiteId site = wrapper(effort.paths());
  Timeline thread;
  effort.cut(thread, site, at(0));
  effort.begin(thread, "outer", at(0));
  effort.begin(thread, "mpi: inner\n", at(6));
  effort.pass(thread, Call::Isend, at(7), at(9));
  effort.end(thread, at(12));
  effort.end(thread, at(27));
  effort.end(thread, at(27));
  effort.wait(thread, site, at(27), at(28));
  effort.wait(thread, site, at(36), at(36));

  auto contents = contents_of(effort);
  CHECK(contents["outer"] == std::vector<double>{6, 4, 8, 3});
  CHECK(contents["work in mpi: inner"] == std::vector<double>{1, 3});
  CHECK(contents["mpi: MPI_Isend"] == std::vector<double>{1, 1});
  const auto automatic = std::ranges::find_if(
      contents, [](const auto& region) { return region.first.find("-> MPI_Barrier") != std::string::npos; });
  REQUIRE(automatic != contents.end());
  CHECK(automatic->second == std::vector<double>{0, 0, 0, 4, 4});
}

TEST_CASE("names without end take no more memory") {
  Effort effort(host, {.steps = StepSource::marks}, 0);
  Timeline thread;
  for (int number = 0; number < 1000; ++number) {
    effort.begin(thread, std::to_string(number), at(number));
    effort.end(thread, at(number + 1));
  }
  CHECK(effort.regions() == Effort::max_names + 3);
  CHECK(effort.ran_out_of_names());
  CHECK(series_in(effort.ledger(), other_work) == std::vector<double>{1000 - Effort::max_names});
}

TEST_CASE("paths that differ only above the caller are told apart, and each is unwound once") {
  CallPaths paths(host);
  std::vector<SiteId> sites;
  const int first_line = __LINE__ + 2;
  while (sites.size() < 200) {
    exchange(paths, sites);
    exchange(paths, sites);
  }
  CHECK(sites[198] != sites[199]);
  CHECK(std::ranges::count(sites, sites[199]) == 100);
  CHECK(paths.unwindings() == 2);

  ByteWriter encoded;
  paths.encode(sites[199], encoded);
  ByteReader in(encoded.view());
  const std::vector<Frame> frames = Symbols().frames_of(decode_path(in));
  REQUIRE(frames.size() > 2);
  CHECK(frames[0].function == "exchange");
  CHECK_THAT(frames[1].place, Catch::EndsWith(fmt::format("model_test.cpp:{}", first_line + 1)));
  CHECK(frames.back().function == "main");
}

TEST_CASE("work is named after the function that encloses it") {
  const Location halo = location(Call::Wait, {{"main", 5}, {"ns::step", 20}, {"ns::halo", 40}});
  CHECK(name_of_work(halo, location(Call::Allreduce, {{"main", 5}, {"ns::step", 22}})) ==
        "ns::step: halo (a.c:20) -> MPI_Allreduce (a.c:22)");
  CHECK(name_of_work(halo, halo) == "ns::halo: MPI_Wait (a.c:40) -> MPI_Wait (a.c:40), from step (a.c:20)");
  CHECK(name_of_work(halo, location(Call::Recv, {{"main", 5}, {"output", 60}})) ==
        "main: ns::step (a.c:5) -> output (a.c:5)");
  CHECK(name_of_work({Call::Init}, {Call::Finalize}) == "MPI_Init -> MPI_Finalize");
}

TEST_CASE("functions lose their parameters, template arguments and suffixes") {
  CHECK(plain_function_name("_ZN9LAMMPS_NS6Verlet3runEi") == "LAMMPS_NS::Verlet::run");
  CHECK(plain_function_name("_ZNK2ns4GridILi3EE5solveIdEEvT_.constprop.0") == "ns::Grid::solve");
  CHECK(plain_function_name("_ZN12_GLOBAL__N_14stepEv") == "step");
  CHECK(plain_function_name("_ZZ4mainENKUlvE_clEv") == "main::{lambda#1}::operator()");
  CHECK(plain_function_name("_ZN6VectorlsEi") == "Vector::operator<<");
  CHECK(plain_function_name("solve_.cold") == "solve_");
}
