#include <map>
#include <tuple>

#include <wavescale/engine/loggp/mailbox.hpp>

namespace wavescale::loggp {

class Mailbox::Overflow {
 public:
  std::optional<Envelope> match(const Envelope& envelope) {
    const auto found = envelope.is_receive() ? message_for(envelope) : receive_for(envelope);
    if (found == waiting_.end()) {
      waiting_.emplace(Key{envelope.is_receive(), envelope.source, envelope.tag, count_++}, envelope);
      return std::nullopt;
    }
    return waiting_.extract(found).mapped();
  }

  bool empty() const { return waiting_.empty(); }

  void append_to(std::vector<Envelope>& envelopes) const {
    for (const auto& [key, envelope] : waiting_) {
      envelopes.push_back(envelope);
    }
  }

 private:
  struct Key {
    bool is_receive;
    int source;
    int tag;
    std::uint64_t order;
    auto operator<=>(const Key&) const = default;
  };
  using Index = std::map<Key, Envelope>;
  using Place = Index::iterator;

  Place oldest_with(bool is_receive, int source, int tag) {
    const auto found = waiting_.lower_bound(Key{is_receive, source, tag, 0});
    const bool same =
        found != waiting_.end() && found->first == Key{is_receive, source, tag, found->first.order};
    return same ? found : waiting_.end();
  }

  Place older(Place one, Place other) {
    return one == waiting_.end() || (other != waiting_.end() && other->first.order < one->first.order) ? other
                                                                                                       : one;
  }

  Place receive_for(const Envelope& message) {
    const auto exact = oldest_with(true, message.source, message.tag);
    if (!had_wildcards_) {
      return exact;
    }
    return older(older(exact, oldest_with(true, message.source, any_tag)),
                 older(oldest_with(true, any_source, message.tag), oldest_with(true, any_source, any_tag)));
  }

  Place message_for(const Envelope& receive) {
    if (receive.source != any_source && receive.tag != any_tag) {
      return oldest_with(false, receive.source, receive.tag);
    }
    had_wildcards_ = true;
    auto oldest = waiting_.end();
    for (auto place = waiting_.begin(); place != waiting_.end() && !place->first.is_receive; ++place) {
      oldest = fits(receive, place->second) ? older(oldest, place) : oldest;
    }
    return oldest;
  }

  Index waiting_;
  std::uint64_t count_ = 0;
  bool had_wildcards_ = false;
};

Mailbox::Mailbox() = default;
Mailbox::~Mailbox() = default;

std::optional<Envelope> Mailbox::match_in_overflow(const Envelope& envelope) {
  if (!overflow_) {
    overflow_ = std::make_unique<Overflow>();
  }
  const auto found = overflow_->match(envelope);
  if (overflow_->empty()) {
    overflow_.reset();
  }
  return found;
}

std::vector<Envelope> Mailbox::unmatched() const {
  std::vector<Envelope> envelopes(oldest_.begin(), oldest_.end());
  if (overflow_) {
    overflow_->append_to(envelopes);
  }
  return envelopes;
}

}  // namespace wavescale::loggp
