#include <algorithm>
#include <span>
#include <utility>

#include <wavescale/base/error.hpp>
#include <wavescale/trace/labeller.hpp>
#include <wavescale/trace/trace.hpp>

namespace wavescale::trace {
namespace {

/// Of labels that wait for their region's name. Beyond, they go without one.
constexpr std::size_t most_pending = 1U << 20U;

}  // namespace

NameId Labeller::name(std::string_view text) {
  if (const auto known = names_.find(text); known != names_.end()) {
    return known->second;
  }
  if (names_.size() == most_names) {
    throw Error("a trace holds up to {} names of regions and call sites", most_names);
  }
  return names_.emplace(text, names_.size()).first->second;
}

void Labeller::split(NameId region, std::uint64_t ns) {
  const std::span<Piece> unsealed = std::span(splits_).subspan(sealed_);
  if (const auto same = std::ranges::find(unsealed, region, &Piece::region); same != unsealed.end()) {
    same->ns += ns;
  } else if (splits_.size() + 1 < most_pieces) {
    splits_.push_back({.region = region, .ns = ns});
    ++pieces_;
  }
}

std::vector<std::uint64_t> Labeller::add_event() {
  std::vector<std::uint64_t> times;
  for (const Piece& piece : splits_) {
    pending_.push_back({{.region = piece.region, .goes_on = true}});
    times.push_back(piece.ns);
  }
  splits_.clear();
  sealed_ = 0;
  pending_.emplace_back();
  ++pieces_;
  return times;
}

void Labeller::locate(NameId call_site, NameId region) {
  std::size_t kept = located_;
  for (Pending entry : std::span(pending_).subspan(located_)) {
    entry.label = entry.label.goes_on ? entry.label : Label{region, call_site};
    has_open_ = has_open_ || entry.label.region == open_region;
    if (kept > 0 && pending_[kept - 1].label == entry.label) {
      ++pending_[kept - 1].repeats;
    } else {
      pending_[kept++] = entry;
    }
  }
  pending_.resize(located_ = kept);
  if (!has_open_) {
    pass_on();
  } else if (kept > most_pending) {
    close(0);
  }
}

void Labeller::close(NameId region) {
  for (Piece& piece : splits_) {
    piece.region = piece.region == open_region ? region : piece.region;
  }
  for (Pending& entry : pending_) {
    entry.label.region = entry.label.region == open_region ? region : entry.label.region;
  }
  has_open_ = false;
  pass_on();
}

void Labeller::pass_on() {
  for (const auto& [label, repeats] : std::span(pending_).first(located_)) {
    for (std::uint64_t repeat = 0; repeat < repeats; ++repeat) {
      labels_.append(label.code());
    }
  }
  pending_.erase(pending_.begin(),
                 pending_.begin() + static_cast<std::ptrdiff_t>(std::exchange(located_, 0)));
}

void Labeller::add_step(std::uint64_t pieces) {
  if (steps_ < most_steps) {
    step_lengths_.append(static_cast<std::int64_t>(pieces));
    pieces_in_steps_ += pieces;
    ++steps_;
  }
}

void Labeller::end_step() {
  seal();
  add_step(pieces_ - pieces_in_steps_);
}

void Labeller::store(Trace& trace) && {
  Profile& profile = trace.profiles.front();
  if (profile.events == 0) {
    return;
  }
  locate(0, 0);
  close(0);
  trace.names.resize(names_.size());
  for (const auto& [text, id] : names_) {
    trace.names[id] = text;
  }
  const auto column_of = [&](Sequitur& values, List::Kind kind) {
    Sequence sequence = std::move(values).finish();
    trace.patterns.push_back(std::move(sequence.pattern));
    trace.lists.push_back({kind, std::move(sequence.values)});
    return Column{static_cast<std::uint32_t>(trace.patterns.size() - 1),
                  static_cast<std::uint32_t>(trace.lists.size() - 1)};
  };
  profile.labels = column_of(labels_, List::Kind::labels);
  profile.steps = steps_;
  profile.step_lengths = steps_ > 0 ? column_of(step_lengths_, List::Kind::counts) : Column();
}

}  // namespace wavescale::trace
