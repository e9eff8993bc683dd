#include <algorithm>

#include <wavescale/trace_formats/otf2/threads.hpp>

namespace wavescale::trace_formats::otf2 {
namespace {

using Kind = Record::Kind;

/// Leaves in `call` what happens at its start, and returns the rest.
MpiCall split_off_end(MpiCall& call, std::uint64_t& next_request) {
  MpiCall end{"MPI_Waitall", call.began_ns, call.ended_ns};
  std::vector<Record> starts;
  for (Record record : call.records) {
    if (!record.has_request) {
      record.has_request = true;
      record.request = next_request++;
      const Record request{Kind::started, true, record.request};
      starts.push_back(record.kind == Kind::send ? record : request);
      record.kind = record.kind == Kind::send ? Kind::completed : record.kind;
    }
    (record.kind == Kind::send || record.kind == Kind::started ? starts : end.records).push_back(record);
  }
  end.caller = call.caller;
  call = {call.name, call.began_ns, call.began_ns,          std::move(starts),
          true,      call.caller,   std::move(call.work_ns)};
  return end;
}

}  // namespace

std::vector<MpiCall> in_one_sequence(std::vector<MpiCall> calls) {
  std::ranges::stable_sort(calls, {}, &MpiCall::began_ns);
  std::vector<MpiCall> sequence;
  std::uint64_t next_request = std::uint64_t{1} << 63U;  // clear of the archive's own
  std::uint64_t busy_until = 0;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    MpiCall& call = calls[index];
    const bool overlaps =
        call.began_ns < busy_until || (index + 1 < calls.size() && calls[index + 1].began_ns < call.ended_ns);
    busy_until = std::max(busy_until, call.ended_ns);
    if (!overlaps || call.records.empty()) {
      sequence.push_back(std::move(call));
      continue;
    }
    MpiCall end = split_off_end(call, next_request);
    for (MpiCall* const part : {&call, &end}) {
      if (!part->records.empty()) {
        sequence.push_back(std::move(*part));
      }
    }
  }
  std::ranges::stable_sort(sequence, {}, &MpiCall::ended_ns);
  for (std::uint64_t last_end = 0; MpiCall & call : sequence) {
    call.began_ns = std::max(call.began_ns, std::exchange(last_end, call.ended_ns));
  }
  return sequence;
}

}  // namespace wavescale::trace_formats::otf2
