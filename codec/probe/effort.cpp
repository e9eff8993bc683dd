#include <algorithm>
#include <set>

#include <wavescale/probe/effort.hpp>
#include <wavescale/probe/sampling/sampler.hpp>

namespace wavescale::probe {
namespace {

constexpr std::size_t most_regions = 16384;

}  // namespace

Effort::Effort(const Host& host, const ProbeOptions& options, double began_at)
    : paths_(host),
      ledger_(options.memory_bytes),
      source_(options.steps),
      pcontrol_level_(options.pcontrol_level),
      window_s_(options.window_s),
      began_at_(began_at),
      metrics_(static_cast<std::uint32_t>(1 + options.hardware_events.size())),
      max_regions_(std::min(most_regions, ledger_.max_series() / metrics_)) {
  if (source_ == StepSource::automatic || source_ == StepSource::collectives) {
    turns_.emplace(paths_, ledger_, source_ == StepSource::collectives);
  }
}

void Effort::pass(Timeline& thread, Call call, const Reading& entered, const Reading& left) {
  account_for_work(thread, entered);
  account_for_call(thread, automatic_region({RegionKind::passing, static_cast<std::uint32_t>(call)}), entered,
                   left);
}

RegionId Effort::wait(Timeline& thread, SiteId site, const Reading& entered, const Reading& left) {
  const RegionId ended = cut(thread, site, entered);
  account_for_call(thread, automatic_region({RegionKind::waiting, site}), entered, left);
  thread.from_wall = left.wall;
  return ended;
}

RegionId Effort::cut(Timeline& thread, SiteId site, const Reading& now) {
  account_for_work(thread, now);
  RegionId region = other_work;
  if (thread.work != Amounts{}) {
    region = thread.from == Timeline::nowhere ? other_work
                                              : automatic_region({RegionKind::between, thread.from, site});
    book_work(thread, region, std::exchange(thread.work, {}), thread.from_wall, now.wall);
  }
  thread.from = site;
  thread.from_wall = now.wall;
  return region;
}

void Effort::begin(Timeline& thread, std::string_view region, const Reading& now) {
  account_for_work(thread, now);
  if (thread.depth < thread.named.size()) {
    thread.named[thread.depth] = named_region(RegionKind::named, region);
  }
  ++thread.depth;
}

void Effort::end(Timeline& thread, const Reading& now) {
  account_for_work(thread, now);
  thread.depth -= thread.depth > 0 ? 1 : 0;
}

void Effort::count(std::string_view counter, double amount, double wall) {
  if (const RegionId region = named_region(RegionKind::counter, counter); region != other_work && !paused_) {
    book(region * metrics_, amount, wall, wall);
  }
}

void Effort::account_for_work(Timeline& thread, const Reading& now) {
  if (!thread.started) {
    thread.started = true;
    thread.from_wall = now.wall;
  } else if (!paused_) {
    Amounts in_named_region{};
    Amounts& work = thread.depth > 0 ? in_named_region : thread.work;
    for (std::size_t metric = 0; metric < metrics_; ++metric) {
      work[metric] += now.amounts[metric] - thread.since.amounts[metric];
    }
    if (thread.depth > 0) {
      book_work(thread, thread.named_region(), work, thread.since.wall, now.wall);
    }
  }
  thread.since = now;
}

void Effort::account_for_call(Timeline& thread, RegionId region, const Reading& entered,
                              const Reading& left) {
  if (!paused_) {
    book(region * metrics_, left.amounts[0] - entered.amounts[0], entered.wall, left.wall);
  }
  thread.since = left;
}

void Effort::book_work(const Timeline& thread, RegionId region, const Amounts& work, double from_wall,
                       double to_wall) {
  if (thread.sampler != nullptr) {
    thread.sampler->visit(region, kind_of(region) != RegionKind::named, from_wall, to_wall, work[0]);
  }
  for (std::uint32_t metric = 0; metric < metrics_; ++metric) {
    book(region * metrics_ + metric, work[metric], from_wall, to_wall);
  }
}

void Effort::book(std::uint32_t series, double amount, double from_wall, double to_wall) {
  if (turns_) {
    since_stop_.resize(std::max<std::size_t>(since_stop_.size(), series + 1));
    if (!since_stop_[series]) {
      series_since_stop_.push_back(series);
    }
    since_stop_[series] = since_stop_[series].value_or(0) + amount;
    return;
  }
  if (source_ != StepSource::windows) {
    ledger_.add(series, tick_, amount);
    return;
  }
  const double to_tick = std::max(to_wall - began_at_, 0.0) / window_s_;
  ledger_.spread(series, std::max(from_wall - began_at_, 0.0) / window_s_, to_tick, amount);
  tick_ = std::max(tick_, static_cast<std::uint64_t>(to_tick));
}

RegionId Effort::automatic_region(Region region) {
  const std::uint64_t key = std::uint64_t{region.first} << 36U | std::uint64_t{region.second} << 8U |
                            static_cast<std::uint64_t>(region.kind);
  if (const auto found = automatic_regions_.find(key); found != automatic_regions_.end()) {
    return found->second;
  }
  if (automatic_regions_.size() >= max_regions_ / 2) {
    return is_work(region.kind) ? other_work : other_mpi;
  }
  regions_.push_back(region);
  return automatic_regions_[key] = static_cast<RegionId>(regions_.size() - 1);
}

RegionId Effort::named_region(RegionKind kind, std::string_view name) {
  constexpr std::size_t longest_name = 1000;
  name = name.substr(0, longest_name);
  auto& known = kind == RegionKind::named ? named_regions_ : counters_;
  if (const auto found = known.find(name); found != known.end()) {
    return found->second;
  }
  if (names_.size() >= std::min(max_names, max_regions_ / 2 - 3)) {
    ran_out_of_names_ = true;
    return other_work;
  }
  regions_.push_back({kind, static_cast<std::uint32_t>(names_.size())});
  return known[names_.emplace_back(name)] = static_cast<RegionId>(regions_.size() - 1);
}

bool Effort::on_stop(const Stop& stop) {
  if (!turns_) {
    return false;
  }
  if (!paused_ && turns_->looks_at(stop)) {
    turns_->pass(stop);
    book_since_stop();
  }
  tick_ += stop.is_world_collective ? 1 : 0;
  return stop.is_world_collective;
}

void Effort::book_since_stop() {
  for (const std::uint32_t series : series_since_stop_) {
    ledger_.add(series, ticks(), std::exchange(since_stop_[series], std::nullopt).value_or(0));
  }
  series_since_stop_.clear();
}

bool Effort::on_mark() {
  follow_marks();
  tick_ += source_ == StepSource::marks ? 1 : 0;
  return source_ == StepSource::marks;
}

bool Effort::on_pcontrol(int level) {
  const bool ends_step = source_ == StepSource::pcontrol && level == pcontrol_level_;
  tick_ += ends_step ? 1 : 0;
  return ends_step;
}

void Effort::follow_marks() {
  if (source_ == StepSource::automatic) {
    book_since_stop();
    turns_.reset();
    source_ = StepSource::marks;
    ledger_.collapse();
    tick_ = ledger_.first_tick();
  }
}

bool Effort::tail_repeats() const {
  const std::uint64_t tail = ledger_.cell_of(tick_);
  std::set<std::uint32_t> before;
  return std::ranges::any_of(ledger_.entries(), [&](const Ledger::Entry& entry) {
    if (entry.cell + 1 == tail && entry.series != traced_pieces * metrics_) {
      before.insert(entry.series);
    }
    return entry.cell == tail && before.contains(entry.series);
  });
}

void Effort::fold_tail() {
  if (tick_ > ledger_.first_tick()) {
    ledger_.fold_into(static_cast<std::uint32_t>(ledger_.cell_of(--tick_)));
  }
}

std::string Effort::key_of(RegionId region) const {
  const auto [kind, first, second] = regions_[region];
  ByteWriter key;
  key.put(static_cast<std::uint8_t>(kind));
  if (kind == RegionKind::between || kind == RegionKind::waiting) {
    paths_.encode(first, key);
  }
  if (kind == RegionKind::between) {
    paths_.encode(second, key);
  } else if (kind == RegionKind::passing) {
    key.put_varint(first);
  } else if (kind == RegionKind::named || kind == RegionKind::counter) {
    key.put_string(names_[first]);
  }
  return {reinterpret_cast<const char*>(key.view().data()), key.size()};
}

}  // namespace wavescale::probe
