// Pairs up the calls of a replay that belong together: the two ends of a message, and the members of a
// collective.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include <boost/container_hash/hash.hpp>

#include <wavescale/base/pooled_map.hpp>
#include <wavescale/study/diagnosis/paths.hpp>

namespace wavescale::diagnosis {

/// When a rank began a call, and how it had got there.
struct Arrival {
  double at_s = 0;
  int rank = 0;
  Path path;
};

struct Message {
  /// The send's, and the receive's.
  std::array<std::optional<Arrival>, 2> ends;
  /// On its channel, while both lack the same end.
  std::shared_ptr<Message> next;
};

/// MPI matches in order on each communicator, sender, receiver and tag.
class Channels {
 public:
  using Key = std::array<int, 4>;

  Channels() = default;
  Channels(const Channels&) = delete;
  Channels& operator=(const Channels&) = delete;
  ~Channels() {
    for (auto& [key, queue] : unmatched_) {
      while (queue.first) {
        queue.first = std::move(queue.first->next);
      }
    }
  }

  std::shared_ptr<Message> post(const Key& key, bool receiving, Arrival arrival) {
    const auto entry = unmatched_.try_emplace(key).first;
    auto& [first, last] = entry->second;
    const std::size_t end = receiving ? 1 : 0;
    std::shared_ptr<Message> message;
    if (first && !first->ends[end]) {
      message = std::move(first);
      first = std::move(message->next);
      if (!first) {
        unmatched_.erase(entry);
      }
    } else {
      message = std::allocate_shared<Message>(PoolAllocator<Message>());
      (first ? last->next : first) = message;
      last = message.get();
    }
    message->ends[end] = std::move(arrival);
    return message;
  }

 private:
  struct Queue {
    std::shared_ptr<Message> first;
    Message* last = nullptr;
  };

  std::unordered_map<Key, Queue, boost::hash<Key>, std::equal_to<>,
                     PoolAllocator<std::pair<const Key, Queue>>>
      unmatched_;
};

/// The members of one collective call that have begun it.
class Gathering {
 public:
  int members() const { return members_; }

  void join(Arrival arrival) {
    ++members_;
    const double at_s = arrival.at_s;
    by_time_.insert_or_assign(at_s, std::move(arrival));
  }

  /// The last of those that a member which ends at that time can have needed.
  const Arrival& last_until(double at_s) const { return std::prev(by_time_.upper_bound(at_s))->second; }

 private:
  int members_ = 0;
  /// Members join in no order of time.
  PooledMap<double, Arrival> by_time_;
};

class Gatherings {
 public:
  /// `ordinal` counts the rank's collectives on the communicator.
  std::shared_ptr<Gathering> join(std::uint32_t communicator, std::uint64_t ordinal, int members,
                                  Arrival arrival) {
    const auto entry = open_.try_emplace({communicator, ordinal}).first;
    std::shared_ptr<Gathering> gathering =
        entry->second ? entry->second : entry->second = std::make_shared<Gathering>();
    gathering->join(std::move(arrival));
    if (gathering->members() == members) {
      open_.erase(entry);
    }
    return gathering;
  }

 private:
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::shared_ptr<Gathering>> open_;
};

}  // namespace wavescale::diagnosis
