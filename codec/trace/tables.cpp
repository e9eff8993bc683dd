// The tables are coded in the order in which the ranks use them: an entry is spelt out where it is first
// needed, and named by its number after that. Writing builds the same copy as reading does, and takes its
// contexts from that, so the two cannot disagree.
#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include <wavescale/base/memory.hpp>
#include <wavescale/trace/grammar_coder.hpp>
#include <wavescale/trace/listing/listing.hpp>
#include <wavescale/trace/sequitur.hpp>
#include <wavescale/trace/tables.hpp>

namespace wavescale::trace {
namespace {

using tile_codec::context_of;

/// What a reading channel is given.
template <typename Item>
const Item& item_or_blank(const std::vector<Item>& items, std::size_t index) {
  static const Item blank{};
  return index < items.size() ? items[index] : blank;
}

void require(bool holds, std::string_view otherwise) {
  if (!holds) {
    throw InputError("the data is corrupt: {}", otherwise);
  }
}

/// Codes which entry of a table is meant: a new one, or one of those that fit where it is used.
class References {
 public:
  /// `group` says what would fit. Calls `define`, which returns the new index, if the entry is new.
  template <typename Define>
  std::uint32_t code(Channel& channel, std::uint32_t given, std::uint64_t group, Topic topic,
                     std::uint32_t variant, Channel::Contexts contexts, Define define) {
    Group& known = groups_[group];
    const auto place = known.places.find(given);
    const std::uint64_t count = known.entries.size();
    const bool is_new = count == 0 || channel.choice(2, place == known.places.end() ? 1 : 0, topic,
                                                     2 * variant, contexts) == 1;
    if (is_new) {
      known.places.emplace(given, count);
      known.entries.push_back(define());
      return known.entries.back();
    }
    const std::uint64_t chosen = channel.reads() ? 0 : place->second;
    contexts[0] = context_of(group, group >> 32U);
    return known
        .entries[count == 1 ? 0 : channel.at_most(count - 1, chosen, topic, 2 * variant + 1, contexts)];
  }

 private:
  struct Group {
    std::vector<std::uint32_t> entries;
    /// In `entries`, by the index that the writer knows.
    std::unordered_map<std::uint32_t, std::uint64_t> places;
  };

  std::unordered_map<std::uint64_t, Group> groups_;
};

template <typename Item>
std::uint32_t add_to(std::vector<Item>& table, Item item) {
  table.push_back(std::move(item));
  return static_cast<std::uint32_t>(table.size() - 1);
}

class TableCoder {
 public:
  TableCoder(Channel& channel, const Trace& given, unsigned version)
      : channel_(channel),
        given_(given),
        version_(version),
        to_list_(version >= 3 ? profiles_to_list(given) : std::vector<bool>()) {}

  Trace code() && {
    code_header();
    const std::size_t ranks = 1 + small(static_cast<std::uint64_t>(trace_.ranks() - trace_.first_rank - 1),
                                        given_.entries.size() - 1);
    code_unrecorded();
    if (version_ >= 2) {
      code_core_speed();
      code_names();
    }
    if (version_ >= 3) {
      code_time_error();
    }
    code_ranks(ranks);
    code_communicators();
    code_time_lengths();
    code_listed_ranks(channel_, given_, trace_, listed_,
                      [&](const Site& site) { return trace_.sites[define_site(site)]; });
    return std::move(trace_);
  }

 private:
  std::uint64_t small(std::uint64_t most, std::uint64_t value) {
    return channel_.at_most(most, value, Topic::header);
  }
  std::uint64_t size(std::uint64_t value, std::uint32_t of) {
    return channel_.at_most(UINT32_MAX, value, Topic::size, of);
  }

  void code_header() {
    const Header& header = given_.header;
    trace_.header.origin = static_cast<Origin>(small(1, static_cast<unsigned>(header.origin)));
    trace_.header.ranks =
        1 + static_cast<int>(small(most_ranks - 1, static_cast<unsigned>(header.ranks) - 1));
    trace_.header.time_bits = 64 - static_cast<unsigned>(small(61, 64 - header.time_bits));
    trace_.first_rank = static_cast<int>(
        small(static_cast<unsigned>(trace_.ranks()) - 1, static_cast<unsigned>(given_.first_rank)));
  }

  void code_unrecorded() {
    const std::vector<std::pair<std::string, std::uint64_t>> calls(given_.unrecorded.begin(),
                                                                   given_.unrecorded.end());
    for (std::size_t at = 0, count = size(calls.size(), 0); at < count; ++at) {
      const auto& [name, times] = item_or_blank(calls, at);
      const std::string coded = channel_.text(name);
      trace_.unrecorded[coded] = channel_.number(times, Topic::events, 1);
    }
  }

  void code_core_speed() {
    const auto bits = std::bit_cast<std::uint64_t>(given_.header.core_speed);
    const std::uint64_t high = small(UINT32_MAX, bits >> 32U);
    trace_.header.core_speed = std::bit_cast<double>(high << 32U | small(UINT32_MAX, bits & UINT32_MAX));
    require(std::isfinite(trace_.header.core_speed) && trace_.header.core_speed >= 0,
            "its core speed is no speed");
  }

  void code_time_error() {
    const auto ppm = static_cast<std::uint32_t>(small(most_time_error_ppm, given_.header.time_error_ppm));
    require(ppm == 0 || (ppm >= least_time_error_ppm && trace_.header.origin == Origin::recorded),
            "its times cannot have their bound");
    trace_.header.time_error_ppm = ppm;
  }

  void code_names() {
    for (std::size_t at = 0, count = small(most_names, given_.names.size()); at < count; ++at) {
      trace_.names.push_back(at == 0 ? "" : channel_.text(item_or_blank(given_.names, at)));
    }
  }

  void code_labels(const Profile& given, Profile& profile) {
    if (trace_.names.empty() || profile.events == 0 || size(given.labels ? 1 : 0, 7) == 0) {
      return;
    }
    require(trace_.header.origin == Origin::recorded, "a text has labels");
    profile.labels =
        listed_.back() ? Column() : code_column(given.labels.value_or(Column()), List::Kind::labels, 1, 0);
    profile.steps = static_cast<std::uint32_t>(channel_.at_most(most_steps, given.steps, Topic::size, 8));
    if (profile.steps > 0) {
      profile.step_lengths = code_column(given.step_lengths, List::Kind::counts, 2, 0);
    }
  }

  /// Each of its parts is much like the one before.
  std::int64_t code_label(const Label& given, const Label& before) {
    const auto name = [&](NameId id, NameId earlier, std::uint32_t part) {
      const std::int64_t coded =
          earlier +
          unzigzag(channel_.at_most(2 * std::uint64_t{most_names}, zigzag(std::int64_t{id} - earlier),
                                    Topic::value, 10 + part, {0, earlier, 0}));
      require(coded >= 0 && coded < std::ssize(trace_.names), "a label has no name");
      return static_cast<NameId>(coded);
    };
    return Label{name(given.region, before.region, 0), name(given.call_site, before.call_site, 1),
                 channel_.at_most(1, given.goes_on ? 1 : 0, Topic::value, 12) != 0}
        .code();
  }

  std::uint32_t code_wording(std::uint32_t id, const Site& site) {
    const std::uint32_t shape = context_of(site.call, site.mode);
    return wordings_.code(channel_, id, shape, Topic::site, 20,
                          {shape, context_of(shape, site.send.type_bytes, site.recv.type_bytes), 0}, [&] {
                            const Wording& given = item_or_blank(given_.wordings, id);
                            return add_to(
                                trace_.wordings,
                                {channel_.text(given.form), channel_.number(given.flops, Topic::site, 50),
                                 channel_.number(given.sleep_ns, Topic::site, 51)});
                          });
  }

  std::uint32_t define_site(const Site& given) {
    const Site before = item_or_blank(trace_.sites, trace_.sites.size() - 1);
    Site site;
    std::uint32_t field = 0;
    std::uint32_t so_far = context_of(before.call, before.mode);
    const auto code = [&]<typename Value>(Value& value, Value wanted, Value earlier, std::uint64_t most) {
      const Channel::Contexts contexts{context_of(earlier), context_of(site.call, site.mode), so_far};
      value = static_cast<Value>(
          channel_.at_most(most, static_cast<std::uint64_t>(wanted), Topic::site, field++, contexts));
      so_far = context_of(field == 1 ? 0 : so_far, value);
    };
    code(site.call, given.call, before.call, call_kinds - 1);
    code(site.mode, given.mode, before.mode, 2);
    code(site.wildcard_tag, given.wildcard_tag, before.wildcard_tag, 1);
    code(site.cancelled, given.cancelled, before.cancelled, 1);
    code(site.communicator, given.communicator, before.communicator, INT32_MAX);
    code(site.root, given.root, before.root, most_ranks);
    code(site.unnamed, given.unnamed, before.unnamed, INT32_MAX);
    for (SideShape Site::* const side : {&Site::send, &Site::recv}) {
      for (const auto member : {&SideShape::type_bytes, &SideShape::counts, &SideShape::peers}) {
        code(site.*side.*member, given.*side.*member, before.*side.*member,
             member == &SideShape::type_bytes ? UINT32_MAX : most_ranks);
      }
      (site.*side).peer = code_peer_slot((given.*side).peer, context_of(site.call, site.mode, field));
    }
    if (trace_.header.origin == Origin::text) {
      site.wording = code_wording(given.wording, site);
    }
    return add_to(trace_.sites, site);
  }

  /// A rank's peers are numbered as it meets them, so a site's is near the last one.
  std::uint32_t code_peer_slot(std::uint32_t given, std::uint32_t kind) {
    const std::uint64_t wanted =
        given < first_peer_slot ? given : first_peer_slot + zigzag(std::int64_t{given} - last_slot_);
    const auto code = static_cast<std::uint32_t>(
        channel_.at_most(UINT32_MAX, wanted, Topic::site, 30, {0, kind, context_of(kind, last_slot_code_)}));
    if (code < first_peer_slot) {
      return code;
    }
    last_slot_code_ = code;
    return last_slot_ = static_cast<std::uint32_t>(last_slot_ + unzigzag(code - first_peer_slot));
  }

  std::uint32_t code_pattern(std::uint32_t id, std::uint32_t use, Channel::Contexts contexts) {
    return patterns_.code(channel_, id, use, Topic::pattern, 0, contexts, [&] {
      return add_to(trace_.patterns, code_grammar(channel_, item_or_blank(given_.patterns, id)));
    });
  }

  std::uint32_t define_list(const List& given, List::Kind kind, std::size_t length, std::uint64_t group) {
    List list{kind};
    const auto variant = static_cast<std::uint32_t>(kind);
    const auto earlier = last_lists_.find(group);
    const List& model =
        item_or_blank(trace_.lists, earlier == last_lists_.end() ? SIZE_MAX : earlier->second);
    std::array<std::uint32_t, 2> recent{};
    for (std::size_t at = 0; at < length; ++at) {
      const std::int64_t wanted = item_or_blank(given.values, at);
      const Channel::Contexts contexts{context_of(item_or_blank(model.values, at)), recent[0],
                                       context_of(recent[0], recent[1])};
      if (kind == List::Kind::sites) {
        const auto id = static_cast<std::uint32_t>(wanted);
        list.values.push_back(sites_.code(channel_, id, 0, Topic::site, 21, contexts,
                                          [&] { return define_site(item_or_blank(given_.sites, id)); }));
      } else if (kind == List::Kind::labels) {
        list.values.push_back(code_label(Label::of(wanted), Label::of(at == 0 ? 0 : list.values.back())));
      } else if (kind == List::Kind::tags) {
        list.values.push_back(unzigzag(channel_.number(zigzag(wanted), Topic::value, variant, contexts)));
      } else {
        list.values.push_back(static_cast<std::int64_t>(channel_.at_most(
            most_bytes, static_cast<std::uint64_t>(wanted), Topic::value, variant, contexts)));
      }
      recent = {context_of(list.values.back()), recent[0]};
    }
    return last_lists_[group] = add_to(trace_.lists, std::move(list));
  }

  std::uint32_t code_list(std::uint32_t id, List::Kind kind, std::size_t length, Channel::Contexts contexts) {
    const std::uint64_t group = length << 3U | static_cast<unsigned>(kind);
    return lists_.code(channel_, id, group, Topic::list, static_cast<std::uint32_t>(kind), contexts,
                       [&] { return define_list(item_or_blank(given_.lists, id), kind, length, group); });
  }

  /// `role` is what the column is for, and a count that `has_tag` shares that one's pattern.
  Column code_column(const Column& given, List::Kind kind, std::uint32_t role, std::uint32_t site,
                     bool has_tag = false) {
    const Column last = last_columns_[role];
    const Column of_site = last_columns_[context_of(role, site)];
    const std::uint32_t pattern =
        has_tag ? last_column_.pattern
                : code_pattern(given.pattern, kind == List::Kind::sites ? 1 : 0,
                               {role, context_of(role, last.pattern, last_column_.pattern),
                                context_of(role, site, of_site.pattern)});
    const std::uint32_t list =
        code_list(given.list, kind, trace_.patterns[pattern].terminals(),
                  {role, context_of(role, last.list, last_column_.list), context_of(role, site, pattern)});
    return last_column_ = last_columns_[role] = last_columns_[context_of(role, site)] = {pattern, list};
  }

  void code_amendments(const std::vector<Amendment>& given, std::vector<Amendment>& amendments) {
    for (std::size_t at = 0, count = size(given.size(), 1); at < count; ++at) {
      const Amendment& wanted = item_or_blank(given, at);
      const RequestId first = at == 0 ? 0 : amendments.back().request + 1;
      const auto code = [&](std::uint64_t value, std::uint32_t field) {
        return channel_.number(value, Topic::amendment, field);
      };
      amendments.push_back({first + code(wanted.request - first, 0), code(wanted.cancelled ? 1 : 0, 1) != 0,
                            static_cast<int>(unzigzag(code(zigzag(wanted.source), 2))),
                            static_cast<int>(unzigzag(code(zigzag(wanted.tag), 3)))});
    }
  }

  std::uint32_t define_profile(const Profile& given, bool to_list) {
    Profile profile{.events = channel_.at_most(most_events, given.events, Topic::events),
                    .communicators = static_cast<std::uint32_t>(size(given.communicators, 2)),
                    .crlf = size(given.crlf ? 1 : 0, 3) != 0};
    listed_.push_back(version_ >= 3 && profile.events > 0 && size(to_list ? 1 : 0, 9) != 0);
    if (listed_.back()) {
      code_labels(given, profile);
      peers_needed_.push_back(0);
      return add_to(trace_.profiles, std::move(profile));
    }
    if (profile.events > 0) {
      profile.calls = code_column(given.calls, List::Kind::sites, 0, 0);
    }
    std::uint32_t peers = 0;
    const std::span<const std::int64_t> sites = trace_.sites_of(profile);
    for (const std::int64_t id : std::vector(sites.begin(), sites.end())) {
      const Site site = trace_.sites[static_cast<std::size_t>(id)];
      require(site.communicator <= profile.communicators, "a call is on a communicator that its rank lacks");
      peers = std::max({peers, site.send.peer, site.recv.peer});
      for_each_column(site.columns(), [&](Field field) {
        profile.columns.push_back(code_column(item_or_blank(given.columns, profile.columns.size()),
                                              kind_of(field), context_of(field, site.call, site.mode),
                                              static_cast<std::uint32_t>(id),
                                              goes_with_tag(site.columns(), field)));
      });
    }
    code_amendments(given.amendments, profile.amendments);
    code_labels(given, profile);
    peers_needed_.push_back(std::max(peers, first_peer_slot - 1) - (first_peer_slot - 1));
    return add_to(trace_.profiles, std::move(profile));
  }

  /// Ranks with the same profile and peers are of one class, and the classes of all ranks form a grammar too.
  void code_ranks(std::size_t ranks) {
    Sequitur sequitur;
    for (const RankEntry& entry : given_.entries) {
      sequitur.append(static_cast<std::int64_t>(std::uint64_t{entry.profile} << 32U | entry.peers));
    }
    const Sequence given = std::move(sequitur).finish();
    const Grammar pattern = code_grammar(channel_, given.pattern);
    std::vector<RankEntry> classes;
    for (RankEntry last; classes.size() < pattern.terminals(); classes.push_back(last)) {
      const auto both = static_cast<std::uint64_t>(item_or_blank(given.values, classes.size()));
      const auto id = static_cast<std::uint32_t>(both >> 32U);
      last.profile = profiles_.code(channel_, id, 0, Topic::pattern, 1, {0, last.profile, 0}, [&] {
        return define_profile(item_or_blank(given_.profiles, id), id < to_list_.size() && to_list_[id]);
      });
      if (!listed_[last.profile]) {
        last.peers = code_list(static_cast<std::uint32_t>(both), List::Kind::peers,
                               peers_needed_[last.profile], {1, last.peers, last.profile});
      }
    }
    Cursor cursor(pattern);
    if (channel_.reads()) {
      require_memory(static_cast<double>(ranks * sizeof(RankEntry)), fmt::format("its {} ranks", ranks));
    }
    trace_.entries.resize(ranks);
    for (std::uint64_t events = 0; RankEntry & entry : trace_.entries) {
      entry = classes[cursor.next()];
      events += trace_.profiles[entry.profile].events;
      require(events <= most_events, "its ranks make more than 2^60 calls");
    }
  }

  Communicator code_communicator(const Communicator& given) {
    Communicator communicator{.ordinal = static_cast<std::uint32_t>(size(given.ordinal, 4))};
    const std::size_t count = size(given.members.size(), 5);
    std::array<std::uint32_t, 2> recent{};
    for (std::int64_t member = 0; communicator.members.size() < count;) {
      const std::size_t at = communicator.members.size();
      const std::uint64_t step = channel_.at_most(
          2 * std::uint64_t{most_ranks}, zigzag(item_or_blank(given.members, at) - member), Topic::member,
          at == 0 ? 0 : 1, {context_of(count), recent[0], context_of(recent[0], recent[1])});
      member += unzigzag(step);
      require(member >= 0 && member < trace_.ranks(), "a communicator has a member outside the world");
      communicator.members.push_back(static_cast<int>(member));
      recent = {context_of(step), recent[0]};
    }
    return communicator;
  }

  /// Moves the chosen one to the front, and keeps the order of the others.
  Membership code_membership(std::span<Membership> left, std::uint32_t own) {
    const std::uint32_t wanted = item_or_blank(given_.memberships, trace_.memberships.size()).communicator;
    const auto place =
        channel_.reads() ? 0 : std::ranges::find(left, wanted, &Membership::communicator) - left.begin();
    const auto chosen = left.begin() + static_cast<std::ptrdiff_t>(channel_.at_most(
                                           left.size() - 1, static_cast<std::uint64_t>(place),
                                           Topic::membership, 0, {0, own, 0}));
    std::rotate(left.begin(), chosen, chosen + 1);
    return left.front();
  }

  /// A rank names each of its communicators among those that hold it.
  void code_communicators() {
    std::unordered_map<int, std::vector<Membership>> offers;
    for (std::size_t at = 0, count = size(given_.communicators.size(), 6); at < count; ++at) {
      trace_.communicators.push_back(code_communicator(item_or_blank(given_.communicators, at)));
      for (int index = 0; const int member : trace_.communicators.back().members) {
        offers[member].push_back({static_cast<std::uint32_t>(at), index++});
      }
    }
    for (int rank = trace_.first_rank; RankEntry & entry : trace_.entries) {
      std::span<Membership> left = offers.contains(rank) ? offers[rank] : std::span<Membership>();
      for (std::uint32_t own = 0; own < trace_.profiles[entry.profile].communicators; ++own) {
        require(!left.empty(), "a rank has more communicators than hold it");
        trace_.memberships.push_back(code_membership(left, own));
        left = left.subspan(1);
      }
      entry.memberships_end = trace_.memberships.size();
      ++rank;
    }
  }

  void code_time_lengths() {
    if (small(1, given_.times.empty() ? 0 : 1) == 0) {
      return;
    }
    std::uint64_t end = 0;
    std::uint64_t length = 0;
    for (std::size_t at = 0; at < trace_.entries.size(); ++at) {
      length = channel_.at_most(std::uint64_t{1} << 39U, item_or_blank(given_.entries, at).times_end - end,
                                Topic::time_bytes, 0, {context_of(length), 0, 0});
      trace_.entries[at].times_end = end += length;
    }
  }

  Channel& channel_;
  const Trace& given_;
  unsigned version_;
  /// For each profile of the given trace.
  std::vector<bool> to_list_;
  Trace trace_;
  References profiles_;
  References patterns_;
  References lists_;
  References sites_;
  References wordings_;
  // For each profile.
  std::vector<std::uint32_t> peers_needed_;
  std::vector<bool> listed_;

  // Contexts.
  std::unordered_map<std::uint64_t, std::uint32_t> last_lists_;
  std::unordered_map<std::uint32_t, Column> last_columns_;
  Column last_column_;
  std::uint32_t last_slot_ = first_peer_slot;
  std::uint32_t last_slot_code_ = 0;
};

}  // namespace

Bytes encode_tables(const Trace& trace, unsigned version) {
  std::size_t numbers = 20 * (trace.sites.size() + trace.wordings.size());
  for (const Grammar& pattern : trace.patterns) {
    numbers += 3 * pattern.symbols();
  }
  for (const List& list : trace.lists) {
    numbers += list.values.size();
  }
  for (const std::string& name : trace.names) {
    numbers += name.size();
  }
  Channel channel(numbers);
  TableCoder(channel, trace, version).code();
  return channel.finish();
}

Trace decode_tables(ByteView bytes, unsigned version) {
  Channel channel(bytes);
  const Trace nothing;
  Trace trace = TableCoder(channel, nothing, version).code();
  channel.finish();
  return trace;
}

}  // namespace wavescale::trace
