#include <algorithm>

#include <wavescale/workloads/replay/player.hpp>

namespace wavescale::replay {
namespace {

using trace::Call;
using trace::Mode;
using trace::no_peer;

/// Watching many requests at once is quadratic. Taking them in turn only moves the receives' overheads.
constexpr std::size_t most_watched = 64;

}  // namespace

Task<> Player::play() {
  const Settings& settings = replay_.settings();
  const bool is_text = replay_.trace().header.origin == trace::Origin::text;
  while (reader_.next()) {
    for (const Work& piece : cutter_.cut(reader_)) {
      observer_.begin_work(piece);
      if (const double seconds = seconds_of(piece); seconds > 0) {
        co_await work(seconds);
      }
    }
    const bool is_made = observer_.begin_call(comm_, reader_);
    if (is_made && is_free_barrier(reader_.event())) {
      co_await comm_.offload(Collective::barrier, 0);
    } else if (is_made) {
      co_await perform(sized_event());
    }
    if (is_text && reader_.wording().sleep_ns > 0) {
      co_await comm_.compute(static_cast<double>(reader_.wording().sleep_ns) * 1e-9);
    }
    observer_.end_call(comm_, reader_);
    if (is_text && reader_.wording().flops > 0) {
      co_await work(static_cast<double>(reader_.wording().flops) / settings.core_speed);
    }
  }
  co_await finish();
  finished_ = true;
}

bool Player::is_free_barrier(const trace::Event& event) const {
  return replay_.settings().is_ideal && (event.call == Call::barrier || event.call == Call::allreduce) &&
         reader_.communicator().size() == comm_.size() && !replay_.has_nonblocking_collectives();
}

double Player::seconds_of(const Work& piece) {
  const Rescaling* const rescaling = replay_.rescaling();
  if (rescaling == nullptr) {
    return piece.seconds;
  }
  double seconds = rescaling->seconds_of(comm_.rank(), piece);
  for (; steps_begun_ <= piece.step; ++steps_begun_) {
    seconds += rescaling->gained_by(comm_.rank(), steps_begun_);
  }
  return seconds;
}

Comm::Operation Player::work(double seconds) {
  seconds *= replay_.settings().compute_scale;
  useful_s_ += seconds;
  return observer_.compute(comm_, seconds);
}

const trace::Event& Player::sized_event() {
  if (!replay_.settings().derived_type_bytes || !trace::lacks_type_size(reader_.site())) {
    return reader_.event();
  }
  sized_ = std::make_unique<trace::Event>(reader_.event());
  for (trace::Side* side : {&sized_->send, &sized_->recv}) {
    side->type_bytes = side->type_bytes == 0 ? *replay_.settings().derived_type_bytes : side->type_bytes;
  }
  return *sized_;
}

Task<> Player::perform(const trace::Event& event) {
  if (trace::completes(event.call)) {
    co_await complete(event);
    co_return;
  }
  Transfer& transfer = event.mode == Mode::blocking ? blocking_ : open_[reader_.request()];
  transfer.call = event.call;
  transfer.communicator = reader_.communicator();
  transfer.progress.reset();
  if (trace::is_collective(event.call)) {
    co_await start_collective(event, transfer);
  } else if (!event.cancelled) {
    co_await start_messages(event, transfer);
  }
  if (event.mode == Mode::blocking && !transfer.done()) {
    awaited_.assign(1, &transfer);
    co_await await();
  }
}

Task<> Player::start_messages(const trace::Event& event, Transfer& transfer) {
  const trace::CommunicatorView& communicator = transfer.communicator;
  // A recorded wildcard that has no match was never completed.
  const bool unmatched = replay_.trace().header.origin == trace::Origin::recorded
                             ? event.recv.peer == any_source || event.recv.tag == any_tag
                             : replay_.null_receives().has(comm_.rank(), event);
  transfer.source =
      trace::receives(event.call) && !unmatched ? communicator.world_rank(event.recv.peer) : no_peer;
  transfer.destination = trace::sends(event.call) ? communicator.world_rank(event.send.peer) : no_peer;
  transfer.received_tag = event.recv.tag;
  transfer.sent_tag = event.send.tag;
  if (transfer.source != no_peer) {
    --sends_less_receives_;
    co_await comm_.irecv(transfer.source,
                         replay_.tags().of_message(communicator, comm_.rank(), event.recv.tag),
                         Incoming::sized(replay_.longest_message()), transfer.request);
  }
  if (transfer.destination != no_peer) {
    ++sends_less_receives_;
    co_await comm_.isend(
        transfer.destination, replay_.tags().of_message(communicator, transfer.destination, event.send.tag),
        Outgoing::sized(event.send.bytes()), event.call == Call::bsend ? buffered_ : transfer.request);
  }
}

Task<> Player::start_collective(const trace::Event& event, Transfer& transfer) {
  // A rank that waits for a collective network could not keep a non-blocking collective going.
  const bool may_offload =
      transfer.communicator.size() == comm_.size() && !replay_.has_nonblocking_collectives();
  transfer.ordinal = begun_[transfer.communicator.id]++;
  transfer.progress = std::make_unique<CollectiveProgress>(
      event, transfer.communicator, replay_.settings(), comm_, may_offload,
      replay_.tags().of_collective(transfer.communicator, transfer.ordinal));
  Request* const all_at_once =
      event.mode != Mode::blocking && replay_.settings().fixed_order ? &transfer.request : nullptr;
  co_await transfer.progress->advance(all_at_once);
  if (!transfer.progress->done()) {
    collectives_.push_back(&transfer);
  }
}

Task<> Player::await(std::size_t may_remain) {
  const bool in_turn = may_remain == 0 && (replay_.settings().fixed_order || awaited_.size() > most_watched);
  std::ranges::reverse(awaited_);
  while (true) {
    while (!awaited_.empty() && awaited_.back()->done()) {
      awaited_.pop_back();
    }
    if (!in_turn) {
      std::erase_if(awaited_, [](const Transfer* transfer) { return transfer->done(); });
    }
    if (awaited_.size() <= may_remain) {
      co_return;
    }
    watch(std::span(awaited_).last(in_turn ? 1 : awaited_.size()));
    if (watched_.size() == 1) {
      co_await comm_.wait(*watched_.front());
    } else {
      co_await comm_.wait_some(watched_);
    }
    for (Transfer* const collective : collectives_) {
      co_await collective->progress->advance();
    }
    std::erase_if(collectives_, [](const Transfer* transfer) { return transfer->progress->done(); });
  }
}

void Player::watch(std::span<Transfer* const> transfers) {
  watched_.clear();
  for (Transfer* const transfer : transfers) {
    if (transfer->request.active) {
      watched_.push_back(&transfer->request);
    }
  }
  for (const Transfer* const collective : collectives_) {
    std::ranges::copy(collective->progress->awaited(), std::back_inserter(watched_));
  }
}

Task<> Player::complete(const trace::Event& event) {
  awaited_.clear();
  for (const trace::RequestId request : event.completed) {
    if (event.call == Call::request_free) {
      freed_.insert(open_.extract(request));
    } else {
      awaited_.push_back(&open_[request]);
    }
  }
  co_await await();
  for (const trace::RequestId request : event.completed) {
    open_.erase(request);
  }
  unnamed_ = std::min(unnamed_ + static_cast<std::size_t>(event.unnamed), open_.size());
  if (unnamed_ > 0 && !replay_.settings().fixed_order) {
    for (auto& [request, transfer] : open_) {
      awaited_.push_back(&transfer);
    }
    co_await await(open_.size() - unnamed_);
  }
}

/// As MPI_Finalize does, it sees its sends out. A receive that the program left open may never be matched,
/// but a text trace leaves open those that a test completed.
Task<> Player::finish() {
  const bool is_text = replay_.trace().header.origin == trace::Origin::text;
  awaited_.clear();
  for (auto* transfers : {&open_, &freed_}) {
    for (auto& [request, transfer] : *transfers) {
      if (is_text || transfer.source == no_peer) {
        awaited_.push_back(&transfer);
      }
    }
  }
  co_await await();
  if (buffered_.active) {
    co_await comm_.wait(buffered_);
  }
}

int Player::awaited_receiver() const {
  const Transfer* const awaited = finished_ || awaited_.empty() ? nullptr : awaited_.back();
  return awaited && trace::sends(awaited->call) && awaited->call != Call::sendrecv ? awaited->destination
                                                                                   : no_peer;
}

bool Player::waits_for_buffering(std::span<const std::unique_ptr<Player>> all) const {
  const int receiver = awaited_receiver();
  return receiver != no_peer && !all[static_cast<std::size_t>(receiver)]->finished();
}

std::string Player::describe(const Transfer& transfer, std::span<const std::unique_ptr<Player>> all) {
  const auto name = [&](int rank) {
    const bool ended = rank != any_source && all[static_cast<std::size_t>(rank)]->finished();
    return rank == any_source ? "any rank"
                              : fmt::format("rank {}{}", rank, ended ? " (which has finished)" : "");
  };
  const trace::CommunicatorView& communicator = transfer.communicator;
  if (trace::is_collective(transfer.call)) {
    for (int member = 0; member < communicator.size(); ++member) {
      const auto& begun = all[static_cast<std::size_t>(communicator.world_rank(member))]->begun_;
      if (!begun.contains(communicator.id) || begun.at(communicator.id) <= transfer.ordinal) {
        return fmt::format("{} to join this {} of {} ranks", name(communicator.world_rank(member)),
                           name_of(transfer.call), communicator.size());
      }
    }
    return fmt::format("this {} of {} ranks, which another member called differently", name_of(transfer.call),
                       communicator.size());
  }
  const auto tag = [](int number) { return number == any_tag ? "any tag" : fmt::format("tag {}", number); };
  const std::string receive =
      transfer.source == no_peer
          ? ""
          : fmt::format("a message from {} with {}", name(transfer.source), tag(transfer.received_tag));
  const std::string send = transfer.destination == no_peer
                               ? ""
                               : fmt::format("{} to receive its message with {}", name(transfer.destination),
                                             tag(transfer.sent_tag));
  return fmt::format("{}{}{}{}", receive, receive.empty() || send.empty() ? "" : " or for ", send,
                     communicator.id == 0 ? "" : " on a communicator other than the world");
}

std::string Player::describe_wait(std::span<const std::unique_ptr<Player>> all) const {
  const bool is_text = replay_.trace().header.origin == trace::Origin::text;
  return fmt::format(
      "rank {} waits for {}, in the {} at its {} {}", reader_.rank(),
      awaited_.empty() ? "its buffered messages to be received" : describe(*awaited_.back(), all),
      name_of(reader_.event().call, reader_.event().mode), is_text ? "line" : "event", reader_.position());
}

}  // namespace wavescale::replay
