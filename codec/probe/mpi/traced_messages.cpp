// Point-to-point calls and requests, and what all traced calls share.
#include <cmath>

#include <wavescale/probe/mpi/output.hpp>
#include <wavescale/probe/mpi/process.hpp>
#include <wavescale/probe/mpi/traced_call.hpp>

namespace wavescale::probe {
namespace {

std::uint64_t nanoseconds(double seconds) {
  return static_cast<std::uint64_t>(std::llround(std::max(seconds, 0.0) * 1e9));
}

/// The trace's number for a rank that the program named.
int peer_in(const std::vector<int>& remote_places, int rank) {
  if (rank == MPI_PROC_NULL) {
    return trace::no_peer;
  }
  if (rank == MPI_ANY_SOURCE) {
    return any_source;
  }
  return remote_places.empty() ? rank : remote_places.at(static_cast<std::size_t>(rank));
}

trace::Side addressed(trace::Side side, int peer, int tag) {
  side.peer = peer;
  side.tag = tag == MPI_ANY_TAG ? any_tag : tag;
  return side;
}

}  // namespace

trace::Side elements(MPI_Count count, MPI_Datatype type) {
  MPI_Count bytes = 1;
  if (type != MPI_DATATYPE_NULL) {
    PMPI_Type_size_x(type, &bytes);
  }
  return {.count = count, .type_bytes = bytes};
}

void TracedCall::keep_statuses(std::size_t count, MPI_Status*& statuses) {
  // NOLINTNEXTLINE(misc-redundant-expression): the two need not be equal.
  if (statuses == MPI_STATUS_IGNORE || statuses == MPI_STATUSES_IGNORE) {
    statuses_.resize(std::max<std::size_t>(count, 1));
    statuses = statuses_.data();
  }
}

void TracedCall::handle(int status, trace::Call kind, void (*handler)(const void*), const void* closure) {
  const double returned = this_host().wall_clock();
  const std::scoped_lock lock(tracer_.mutex_);
  if (!tracer_.failure_.empty()) {
    return;
  }
  tracer_.unspent_compute_s_ += compute_s_;
  event_.call = kind;
  event_.duration_ns = nanoseconds(returned - entered_wall_);
  tracer_.failure_ = failure_of([&] {
    if (status == MPI_SUCCESS) {
      handler(closure);
    } else {
      record_unrecorded(nullptr);
    }
  });
  tracer_.seconds_spent_ += this_host().wall_clock() - returned;
}

void TracedCall::record(Started request) {
  event_.compute_ns = nanoseconds(std::exchange(tracer_.unspent_compute_s_, 0));
  if (request != nullptr && event_.mode == trace::Mode::blocking) {
    event_.mode = trace::Mode::nonblocking;
  }
  const trace::RequestId id = tracer_.recorder_.record(event_);
  event_.duration_ns = 0;  // for a call of several events
  if (request != nullptr) {
    tracer_.pending_[*request].push_back(
        {id, request, communicator_, event_.wildcard_source || event_.wildcard_tag});
  }
}

void TracedCall::record_poll() {
  event_ = {.call = trace::Call::poll, .duration_ns = event_.duration_ns};
  record();
}

void TracedCall::record_unrecorded(Started request) {
  tracer_.recorder_.unrecorded(info_of(call_).name);
  event_ = {.call = trace::Call::unrecorded, .duration_ns = event_.duration_ns};
  record(request);
}

const Tracer::Communicator* TracedCall::use(MPI_Comm comm, Started request) {
  const Tracer::Communicator& known = tracer_.communicator(comm);
  if (!known.number) {
    record_unrecorded(request);
    return nullptr;
  }
  communicator_ = comm;
  event_.communicator = *known.number;
  return &known;
}

void TracedCall::set_recv(const Tracer::Communicator& comm, Count count, Type type, int from, int tag,
                          const MPI_Status* status) {
  if (from == MPI_PROC_NULL) {
    event_.recv = elements(count, type);
    return;
  }
  event_.wildcard_source = from == MPI_ANY_SOURCE;
  event_.wildcard_tag = tag == MPI_ANY_TAG;
  event_.recv =
      addressed(elements(count, type), peer_in(comm.remote_places, status ? status->MPI_SOURCE : from),
                status ? status->MPI_TAG : tag);
}

void TracedCall::send(Buffer /*buffer*/, Count count, Type type, int to, int tag, MPI_Comm comm,
                      Started request) {
  if (const auto* known = use(comm, request)) {
    event_.send = addressed(elements(count, type), peer_in(known->remote_places, to), tag);
    record(request);
  }
}

void TracedCall::recv(Buffer /*buffer*/, Count count, Type type, int from, int tag, MPI_Comm comm,
                      const MPI_Status* status) {
  if (const auto* known = use(comm, nullptr)) {
    set_recv(*known, count, type, from, tag, status);
    record();
  }
}

void TracedCall::irecv(Buffer /*buffer*/, Count count, Type type, int from, int tag, MPI_Comm comm,
                       Started request) {
  if (const auto* known = use(comm, request)) {
    set_recv(*known, count, type, from, tag, nullptr);
    record(request);
  }
}

void TracedCall::sendrecv(Buffer /*out*/, Count out_count, Type out_type, int to, int out_tag, Buffer /*in*/,
                          Count in_count, Type in_type, int from, int in_tag, MPI_Comm comm,
                          const MPI_Status* status) {
  if (const auto* known = use(comm, nullptr)) {
    event_.send = addressed(elements(out_count, out_type), peer_in(known->remote_places, to), out_tag);
    set_recv(*known, in_count, in_type, from, in_tag, status);
    record();
  }
}

void TracedCall::sendrecv_replace(Buffer buffer, Count count, Type type, int to, int out_tag, int from,
                                  int in_tag, MPI_Comm comm, const MPI_Status* status) {
  sendrecv(buffer, count, type, to, out_tag, buffer, count, type, from, in_tag, comm, status);
}

void TracedCall::probe(int from, int tag, MPI_Comm comm, const MPI_Status* status) {
  recv(nullptr, 0, MPI_BYTE, from, tag, comm, status);
}

void TracedCall::iprobe(int from, int tag, MPI_Comm comm, const int* found, const MPI_Status* status) {
  if (*found != 0) {
    probe(from, tag, comm, status);
  } else {
    record_poll();
  }
}

void TracedCall::mprobe(int from, int tag, MPI_Comm comm, const MPI_Message* message,
                        const MPI_Status* status) {
  probe(from, tag, comm, status);
  tracer_.messages_[*message] = {comm, status->MPI_SOURCE, status->MPI_TAG};
}

void TracedCall::improbe(int from, int tag, MPI_Comm comm, const int* found, const MPI_Message* message,
                         const MPI_Status* status) {
  if (*found != 0) {
    mprobe(from, tag, comm, message, status);
  } else {
    record_poll();
  }
}

void TracedCall::mrecv(Buffer buffer, Count count, Type type, const MPI_Message* message,
                       const MPI_Status* /*status*/) {
  imrecv(buffer, count, type, message, nullptr);
}

void TracedCall::imrecv(Buffer buffer, Count count, Type type, const MPI_Message* /*message*/,
                        Started request) {
  // All messages from MPI_PROC_NULL have one handle, so only the first of those is found.
  const auto found = tracer_.messages_.extract(message_);
  const Tracer::Message probed = found ? found.mapped() : Tracer::Message{MPI_COMM_WORLD, MPI_PROC_NULL, 0};
  irecv(buffer, count, type, probed.source, probed.tag, probed.communicator, request);
}

void TracedCall::send_init(Buffer /*buffer*/, Count count, Type type, int to, int tag, MPI_Comm comm,
                           Started request) {
  if (const auto* known = use(comm, nullptr)) {
    event_.send = addressed(elements(count, type), peer_in(known->remote_places, to), tag);
    tracer_.persistent_[*request] = {event_, comm};
  }
}

void TracedCall::recv_init(Buffer /*buffer*/, Count count, Type type, int from, int tag, MPI_Comm comm,
                           Started request) {
  if (const auto* known = use(comm, nullptr)) {
    set_recv(*known, count, type, from, tag, nullptr);
    tracer_.persistent_[*request] = {event_, comm};
  }
}

void TracedCall::start(Started request) {
  const auto found = tracer_.persistent_.find(*request);
  if (found == tracer_.persistent_.end()) {
    record_unrecorded(request);
    return;
  }
  const std::uint64_t duration_ns = event_.duration_ns;
  event_ = found->second.event;
  event_.mode = trace::Mode::persistent;
  event_.duration_ns = duration_ns;
  communicator_ = found->second.communicator;
  record(request);
}

void TracedCall::start_all(int count, Started requests) {
  for (int index = 0; index < count; ++index) {
    start(requests + index);
  }
}

void TracedCall::complete(int index, const MPI_Status& status) {
  const auto pending = tracer_.take_pending(handles_.at(static_cast<std::size_t>(index)), variables_ + index);
  if (!pending) {
    return;
  }
  int cancelled = 0;
  if (pending->cancelling) {
    PMPI_Test_cancelled(&status, &cancelled);
  }
  if (cancelled != 0) {
    tracer_.recorder_.cancelled(pending->id);
  } else if (pending->wildcard) {
    // The communicator may have been freed meanwhile.
    const auto comm = tracer_.communicators_.find(pending->communicator);
    const bool alive = comm != tracer_.communicators_.end();
    tracer_.recorder_.matched(
        pending->id, alive ? peer_in(comm->second.remote_places, status.MPI_SOURCE) : status.MPI_SOURCE,
        status.MPI_TAG);
  }
  event_.completed.push_back(pending->id);
}

void TracedCall::wait(Started request, const MPI_Status* status) {
  wait_all(1, request, status);
}

void TracedCall::wait_all(int count, Started /*requests*/, const MPI_Status* statuses) {
  for (int index = 0; index < count; ++index) {
    complete(index, statuses[index]);
  }
  record();
}

void TracedCall::wait_any(int /*count*/, Started /*requests*/, const int* index, const MPI_Status* status) {
  if (*index != MPI_UNDEFINED) {
    complete(*index, *status);
  }
  record();
}

void TracedCall::wait_some(int /*count*/, Started /*requests*/, const int* done, const int* indices,
                           const MPI_Status* statuses) {
  if (*done == 0) {
    record_poll();
    return;
  }
  for (int place = 0; *done != MPI_UNDEFINED && place < *done; ++place) {
    complete(indices[place], statuses[place]);
  }
  record();
}

void TracedCall::test(Started request, const int* done, const MPI_Status* status) {
  test_all(1, request, done, status);
}

void TracedCall::test_all(int count, Started requests, const int* done, const MPI_Status* statuses) {
  if (*done != 0) {
    wait_all(count, requests, statuses);
  } else {
    record_poll();
  }
}

void TracedCall::test_any(int count, Started requests, const int* index, const int* done,
                          const MPI_Status* status) {
  if (*done != 0) {
    wait_any(count, requests, index, status);
  } else {
    record_poll();
  }
}

void TracedCall::cancel(Started request) {
  if (const auto found = tracer_.pending_.find(*request); found != tracer_.pending_.end()) {
    for (Tracer::Pending& pending : found->second) {
      pending.cancelling = true;
    }
  }
}

void TracedCall::free_request(Started request) {
  tracer_.persistent_.erase(handles_.at(0));
  if (const auto pending = tracer_.take_pending(handles_[0], request)) {
    if (pending->cancelling) {
      tracer_.recorder_.cancelled(pending->id);
    }
    event_.completed = {pending->id};
    record();
  }
}

}  // namespace wavescale::probe
