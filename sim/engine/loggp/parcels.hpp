#pragma once

#include <deque>
#include <utility>
#include <vector>

#include <wavescale/base/pool.hpp>
#include <wavescale/comm/comm.hpp>
#include <wavescale/engine/loggp/event.hpp>

namespace wavescale::loggp {

/// What an event or an envelope has no room for, and a message that is eager and has only a size does not
/// need.
struct Parcel {
  const std::byte* content = nullptr;
  std::byte* destination = nullptr;
  /// The bytes of an eager send, whose sender is free to change its own.
  PooledVector<std::byte> copy;
  /// Set while a send waits for its receive.
  Request* send = nullptr;
  Request* receive = nullptr;
};

class Parcels {
 public:
  Parcels() : parcels_(no_parcel + 1) {}

  /// `send` is null for an eager message.
  ParcelId pack(const Outgoing& message, Request* send) {
    if (message.data == nullptr && send == nullptr) {
      return no_parcel;
    }
    Parcel parcel{.content = message.data, .send = send};
    if (send == nullptr && !message.lasting) {
      parcel.copy.assign(message.data, message.data + message.size);
      parcel.content = parcel.copy.data();
    }
    return add(std::move(parcel));
  }

  ParcelId pack(const Incoming& message) {
    return message.data ? add({.destination = message.data}) : no_parcel;
  }

  /// `no_parcel` is an empty one.
  Parcel& operator[](ParcelId id) { return parcels_[id]; }

  void drop(ParcelId id) {
    if (id != no_parcel) {
      parcels_[id] = {};
      unused_.push_back(id);
    }
  }

  ParcelId add(Parcel parcel) {
    if (unused_.empty()) {
      unused_.push_back(static_cast<ParcelId>(parcels_.size()));
      parcels_.emplace_back();
    }
    const ParcelId id = unused_.back();
    unused_.pop_back();
    parcels_[id] = std::move(parcel);
    return id;
  }

 private:
  std::deque<Parcel> parcels_;
  std::vector<ParcelId> unused_;
};

}  // namespace wavescale::loggp
