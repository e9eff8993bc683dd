#include <cstring>
#include <utility>

#include <wavescale/engine/loggp/event_rank.hpp>

namespace wavescale::loggp {

void EventRank::start(const RankProgram& program) {
  code_ = program(*this);
  if (code_.done()) {
    finish();
  }
}

void EventRank::finish() {
  std::exchange(code_, {}).result();
}

Comm::Operation EventRank::meet(Ticks duration) {
  if (world_->ranks_met++ == 0) {
    world_->meeting_ends = 0;
  }
  world_->meeting_ends = std::max({world_->meeting_ends, cpu_ + duration, world_->now});
  if (world_->ranks_met == size()) {
    world_->ranks_met = 0;
    for (int rank = 0; rank < size(); ++rank) {
      world_->events.push({.time = world_->meeting_ends, .rank = rank, .kind = Event::Kind::meeting_over});
    }
  }
  in_meeting_ = true;
  return block();
}

void EventRank::leave_meeting() {
  in_meeting_ = false;
  cpu_ = std::max(cpu_, world_->now);
  go_on();
}

Request* EventRank::deliver_parcel(const Envelope& message, const Envelope& receive) {
  Parcels& parcels = world_->parcels;
  const Parcel& sent = parcels[message.parcel];
  std::byte* const destination = parcels[receive.parcel].bytes;
  if (sent.bytes != nullptr && destination != nullptr) {
    std::memcpy(destination, sent.bytes, message.size);
  }
  Request* const send = sent.send;
  parcels.drop(message.parcel);
  parcels.drop(receive.parcel);
  return send;
}

void EventRank::refuse_send(int peer, int tag, std::uint64_t size) const {
  throw Error("rank {} of {} cannot send {} bytes with tag {} to rank {}", rank(), this->size(), size, tag,
              peer);
}

void EventRank::refuse_delivery(const Envelope& message, const Envelope& receive) const {
  throw Error("rank {} sent {} bytes with tag {}, but rank {} has room for {}", message.source, message.size,
              message.tag, rank(), receive.size);
}

}  // namespace wavescale::loggp
