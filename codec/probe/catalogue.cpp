#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include <wavescale/base/text.hpp>
#include <wavescale/load/region_names.hpp>
#include <wavescale/probe/catalogue.hpp>

namespace wavescale::probe {
namespace {

/// Such as " (solve.c:12)".
std::string line_of(const Frame& frame) {
  return frame.has_line ? fmt::format(" ({})", frame.place.substr(frame.place.rfind('/') + 1)) : "";
}

/// Without the outermost namespace, if `context` has said it already.
std::string_view within(std::string_view context, std::string_view function) {
  const std::size_t end = context.find("::");
  const bool shared = end != std::string_view::npos && function.starts_with(context.substr(0, end + 2));
  return shared ? function.substr(end + 2) : function;
}

/// Tells one use of a helper from another.
std::string caller_of_innermost(const Location& location) {
  const auto& frames = location.frames;
  const bool has_caller = frames.size() > 1 && (frames[1].function != "main" || frames[1].has_line);
  return has_caller
             ? fmt::format(", from {}{}", within(frames[0].function, frames[1].function), line_of(frames[1]))
             : "";
}

std::string name_of_wait(const Location& at) {
  const std::string_view call = info_of(at.call).name;
  return at.frames.empty() ? fmt::format("{} {}", mpi_prefix, call)
                           : fmt::format("{} {} in {}{}{}", mpi_prefix, call, at.frames[0].function,
                                         line_of(at.frames[0]), caller_of_innermost(at));
}

/// Short enough for an archive, with room to spare, and without control characters.
std::string printable(std::string_view text) {
  std::size_t size = std::min<std::size_t>(text.size(), 600);
  while (size > 0 && size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80) {
    --size;  // not within a character
  }
  std::string kept(text.substr(0, size));
  std::ranges::replace_if(kept, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return trim(kept).empty() ? "unnamed" : std::string(trim(kept));
}

/// How many of the outermost frames are of functions that are running at both ends.
std::size_t enclosing_frames(const Location& from, const Location& to) {
  const auto starts = std::views::reverse(from.frames);
  const auto ends = std::views::reverse(to.frames);
  const auto [start, end] = std::ranges::mismatch(starts, ends);
  const bool two_places_in_one_function =
      start != starts.end() && end != ends.end() && start->function == end->function;
  return static_cast<std::size_t>(start - starts.begin()) + (two_places_in_one_function ? 1 : 0);
}

/// Work is known by its two places in the enclosing function, and by the path to that. Deeper frames are left
/// out: a rank at the edge of a domain leaves a halo exchange after another call than its neighbour does, and
/// goes on to the same work.
std::string identity_of(const ListedRegion& region) {
  std::string identity = fmt::format("{} {}", static_cast<int>(region.kind), region.name);
  if (region.kind == RegionKind::between) {
    const std::size_t enclosing = enclosing_frames(region.locations[0], region.locations[1]);
    for (const Location& location : region.locations) {
      for (const Frame& frame : std::span(location.frames).last(enclosing)) {
        identity += frame.function + frame.place;
      }
    }
  }
  return identity;
}

}  // namespace

std::string name_of_work(const Location& from, const Location& to) {
  const std::size_t shared = enclosing_frames(from, to);
  const std::string enclosing = shared > 0 ? from.frames[from.frames.size() - shared].function : "";
  const auto end_at = [&](const Location& end) {
    const std::size_t below = end.frames.size() - shared;
    if (below == 1 && end.frames[0].function == end.frames[0].place) {
      return fmt::format("{} at {}", info_of(end.call).name, end.frames[0].place);
    }
    return fmt::format("{}{}",
                       below > 0 ? within(enclosing, end.frames[below - 1].function) : info_of(end.call).name,
                       shared > 0 ? line_of(end.frames[below]) : "");
  };
  const bool both_innermost = shared == from.frames.size() && shared == to.frames.size();
  return fmt::format("{}{}{} -> {}{}", enclosing, shared > 0 ? ": " : "", end_at(from), end_at(to),
                     both_innermost ? caller_of_innermost(from) : "");
}

ListedRegion Catalogue::describe(ByteView key) {
  ByteReader in(key);
  ListedRegion region{.kind = static_cast<RegionKind>(in.get<std::uint8_t>())};
  while ((region.kind == RegionKind::between || region.kind == RegionKind::waiting) && !in.rest().empty()) {
    const CallPath path = decode_path(in);
    region.locations.push_back({path.call, symbols_.frames_of(path)});
  }
  switch (region.kind) {
    case RegionKind::other_work:
      region.name = "other";
      break;
    case RegionKind::other_mpi:
      region.name = fmt::format("{} other", mpi_prefix);
      break;
    case RegionKind::between:
      region.name = name_of_work(region.locations[0], region.locations[1]);
      break;
    case RegionKind::waiting:
      region.name = name_of_wait(region.locations[0]);
      break;
    case RegionKind::passing:
      region.name = name_of_wait({static_cast<Call>(in.get_varint())});
      break;
    case RegionKind::named:
      region.name = in.get_string();
      break;
    case RegionKind::counter:
      region.name = fmt::format("{} {}", counter_prefix, in.get_string());
      break;
  }
  region.name = printable(region.name);
  if (is_work(region.kind) && !is_work_region(region.name)) {
    region.name = fmt::format("work in {}", region.name);
  }
  return region;
}

const std::string& Catalogue::name_of_region(const std::string& key) {
  std::string& name = names_by_key_[key];
  if (name.empty()) {
    const auto found = by_identity_.find(identity_of(describe(std::as_bytes(std::span(key)))));
    name = found != by_identity_.end() ? regions_[found->second].name : "other";
  }
  return name;
}

std::string Catalogue::name_of_site(std::string_view path) {
  ByteReader in(std::as_bytes(std::span(path)));
  const CallPath decoded = decode_path(in);
  return printable(name_of_wait({decoded.call, symbols_.frames_of(decoded)})).substr(mpi_prefix.size() + 1);
}

std::string Catalogue::unused_name(const std::string& wanted) {
  std::string name = wanted;
  for (int number = 2; !names_.insert(name).second; ++number) {
    name = fmt::format("{} #{}", wanted, number);
  }
  return name;
}

std::optional<std::size_t> Catalogue::admit(std::string_view key) {
  ListedRegion region = describe(std::as_bytes(std::span(key)));
  std::string identity = identity_of(region);
  if (const auto found = by_identity_.find(identity); found != by_identity_.end()) {
    return found->second;
  }
  if (region.kind != RegionKind::other_work && region.kind != RegionKind::other_mpi) {
    std::size_t& room = is_automatic(region.kind) ? room_for_automatic_ : room_for_named_;
    if (room == 0) {
      turned_any_away_ = true;
      return std::nullopt;
    }
    --room;
  }
  region.name = unused_name(region.name);
  regions_.push_back(std::move(region));
  return by_identity_[std::move(identity)] = regions_.size() - 1;
}

}  // namespace wavescale::probe
