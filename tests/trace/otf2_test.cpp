#include <array>

#include <catch2/catch.hpp>
#include <otf2/otf2.h>

#include <wavescale/support/places.hpp>
#include <wavescale/trace/reader.hpp>
#include <wavescale/trace_formats/source.hpp>

#include "samples.hpp"

using namespace wavescale;
using namespace wavescale::trace;
using namespace wavescale::test;

namespace {

enum Region : std::uint8_t {
  init,
  irecv,
  isend,
  waitall,
  allreduce,
  gatherv,
  put,
  rank_query,
  solver,
  mrecv
};
constexpr std::array region_names{"MPI_Init",    "MPI_Irecv", "MPI_Isend",     "MPI_Waitall", "MPI_Allreduce",
                                  "MPI_Gatherv", "MPI_Put",   "MPI_Comm_rank", "solver",      "MPI_Mrecv"};

constexpr OTF2_CommRef everyone = 0;
constexpr OTF2_CommRef reversed = 1;

/// As Score-P notes them. A tick is 2 ns; each call begins 50 ticks after the one before, and takes 10.
void write_events(OTF2_EvtWriter* out, std::uint32_t rank) {
  OTF2_TimeStamp time = 0;
  const auto call = [&](Region region, const auto& note) {
    OTF2_EvtWriter_Enter(out, nullptr, time += 50, region);
    note();
    OTF2_EvtWriter_Leave(out, nullptr, time + 10, region);
  };
  call(init, [&] {
    OTF2_EvtWriter_MpiCollectiveEnd(out, nullptr, time, OTF2_COLLECTIVE_OP_CREATE_HANDLE, everyone,
                                    OTF2_UNDEFINED_UINT32, 0, 0);
  });
  call(irecv, [&] { OTF2_EvtWriter_MpiIrecvRequest(out, nullptr, time, 7); });
  call(solver, [] {});
  call(rank_query, [] {});
  call(isend, [&] { OTF2_EvtWriter_MpiIsend(out, nullptr, time, rank, reversed, 3, 500, 8); });
  call(waitall, [&] {
    OTF2_EvtWriter_MpiIsendComplete(out, nullptr, time, 8);
    OTF2_EvtWriter_MpiIrecv(out, nullptr, time, rank, reversed, 3, 500, 7);
  });
  call(allreduce, [&] {
    OTF2_EvtWriter_MpiCollectiveEnd(out, nullptr, time, OTF2_COLLECTIVE_OP_ALLREDUCE, everyone,
                                    OTF2_UNDEFINED_UINT32, 48, 48);
  });
  call(gatherv, [&] {
    OTF2_EvtWriter_MpiCollectiveEnd(out, nullptr, time, OTF2_COLLECTIVE_OP_GATHERV, everyone, 1, 10 + rank,
                                    std::uint64_t{21} * rank);
  });
  call(put, [] {});
  call(mrecv, [] {});
}

void write_definitions(OTF2_GlobalDefWriter* out) {
  OTF2_GlobalDefWriter_WriteClockProperties(out, 500'000'000, 0, 1000, OTF2_UNDEFINED_TIMESTAMP);
  for (std::uint32_t region = 0; region < region_names.size(); ++region) {
    OTF2_GlobalDefWriter_WriteString(out, region, region_names.at(region));
    OTF2_GlobalDefWriter_WriteRegion(out, region, region, region, region, OTF2_REGION_ROLE_FUNCTION,
                                     OTF2_PARADIGM_MPI, OTF2_REGION_FLAG_NONE, 0, 0, 0);
  }
  const auto group = [&](OTF2_GroupRef id, OTF2_GroupType type, std::array<std::uint64_t, 2> members) {
    OTF2_GlobalDefWriter_WriteGroup(out, id, 0, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, 2,
                                    members.data());
  };
  group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, {10, 11});
  group(1, OTF2_GROUP_TYPE_COMM_GROUP, {0, 1});
  group(2, OTF2_GROUP_TYPE_COMM_GROUP, {1, 0});
  OTF2_GlobalDefWriter_WriteComm(out, everyone, 0, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
  OTF2_GlobalDefWriter_WriteComm(out, reversed, 0, 2, everyone, OTF2_COMM_FLAG_NONE);
}

void write_archive(const ScratchDir& folder) {
  OTF2_Archive* const archive = OTF2_Archive_Open(folder.path().c_str(), "run", OTF2_FILEMODE_WRITE, 1 << 20,
                                                  1 << 22, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
  const OTF2_FlushCallbacks flush{[](auto... /*what*/) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
  OTF2_Archive_SetFlushCallbacks(archive, &flush, nullptr);
  OTF2_Archive_SetSerialCollectiveCallbacks(archive);
  OTF2_Archive_OpenEvtFiles(archive);
  for (const std::uint32_t rank : {0U, 1U}) {
    OTF2_EvtWriter* const events = OTF2_Archive_GetEvtWriter(archive, 10 + rank);
    write_events(events, rank);
    OTF2_Archive_CloseEvtWriter(archive, events);
  }
  OTF2_Archive_CloseEvtFiles(archive);
  write_definitions(OTF2_Archive_GetGlobalDefWriter(archive));
  REQUIRE(OTF2_Archive_Close(archive) == OTF2_SUCCESS);
}

}  // namespace

TEST_CASE("OTF2 gives its calls, communicators, sizes and times") {
  const ScratchDir folder;
  write_archive(folder);
  const Trace trace = trace_formats::read_any_trace(folder / "run.otf2");
  const auto timed = [](Event event, std::uint64_t compute_ns = 80) {
    event.duration_ns = 20;
    return after(compute_ns, event);
  };
  CHECK(events_of(trace, 1) ==
        std::vector<Event>{
            {.call = Call::init},
            timed({.call = Call::recv, .mode = Mode::nonblocking, .communicator = 1, .recv = {1, 3, 500}}),
            timed(on(1, sending(1, 3, 500, Mode::nonblocking)), 280),
            timed(waiting({1, 0}, Call::waitall)),
            timed({.call = Call::allreduce, .send = {.count = 24}}),
            timed({.call = Call::gatherv, .root = 1, .send = {.count = 11}, .recv = {.counts = {10, 11}}}),
            timed({.call = Call::unrecorded}),
            timed({.call = Call::unrecorded})});
  CHECK(view_of(trace, 1, 1).world_rank(1) == 0);
  Reader reader(trace, 1);
  while (reader.next() && reader.event().call != Call::send) {
  }
  CHECK(trace.name_of(reader.call_site()) == "MPI_Isend");
  CHECK(trace.name_of(reader.pieces().front().region) == "solver");
  CHECK(reader.pieces().front().ns == 20);
  CHECK(trace.unrecorded == std::map<std::string, std::uint64_t>{{"MPI_Mrecv", 2}, {"MPI_Put", 2}});

  std::filesystem::remove(folder / "run/11.evt");
  CHECK_THROWS_AS(trace_formats::read_any_trace(folder / "run.otf2"), InputError);
  CHECK_THROWS_AS(trace_formats::read_any_trace(folder.write("text.otf2", "not an anchor")), InputError);
}
