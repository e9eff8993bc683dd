#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include <wavescale/comm/comm.hpp>
#include <wavescale/engine/loggp/event.hpp>

namespace wavescale::loggp {

/// What an event or an envelope has no room for, and a message that is eager and has only a size does not
/// need.
struct Parcel {
  /// A message's content, or where a receive puts it.
  std::byte* bytes = nullptr;
  /// Owns the content of an eager send, whose sender is free to change its own.
  std::unique_ptr<std::byte[]> copy;  // NOLINT(modernize-avoid-c-arrays): a third of a vector's size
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
    Parcel parcel{.bytes = const_cast<std::byte*>(message.data), .send = send};
    if (send == nullptr && !message.lasting) {
      parcel.copy.reset(parcel.bytes = new std::byte[message.size]);
      std::copy_n(message.data, message.size, parcel.bytes);
    }
    return add(std::move(parcel));
  }

  ParcelId pack(const Incoming& message) { return message.data ? add({.bytes = message.data}) : no_parcel; }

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

  /// `no_parcel` is an empty one.
  Parcel& operator[](ParcelId id) { return parcels_[id]; }

  void drop(ParcelId id) {
    if (id != no_parcel) {
      parcels_[id] = {};
      unused_.push_back(id);
    }
  }

 private:
  std::deque<Parcel> parcels_;
  std::vector<ParcelId> unused_;
};

}  // namespace wavescale::loggp
