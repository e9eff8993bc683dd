#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <wavescale/trace_formats/chrome.hpp>

namespace wavescale::trace_formats {
namespace {

std::string arguments_of(const trace::Reader& reader) {
  const trace::Event& event = reader.event();
  const trace::CommunicatorView& communicator = reader.communicator();
  std::string text = fmt::format(R"("event":{})", reader.position());
  const auto add = [&](std::string_view key, auto value) { text += fmt::format(R"(,"{}":{})", key, value); };
  if (trace::sends(event.call)) {
    add("to", communicator.world_rank(event.send.peer));
    add("tag", event.send.tag);
    add("bytes", event.send.bytes());
  }
  if (trace::receives(event.call)) {
    add("from", communicator.world_rank(event.recv.peer));
    add(trace::sends(event.call) ? "received_tag" : "tag", event.recv.tag);
  }
  if (trace::is_collective(event.call)) {
    const std::vector<std::int64_t>& counts = event.send.counts;
    add("members", communicator.size());
    add("bytes", counts.empty() ? static_cast<double>(event.send.bytes())
                                : std::reduce(counts.begin(), counts.end(), 0.0) *
                                      static_cast<double>(event.send.type_bytes));
  }
  if (trace::has_root(event.call)) {
    add("root", communicator.world_rank(event.root));
  }
  if (trace::completes(event.call)) {
    add("requests", event.completed.size());
  }
  return text;
}

}  // namespace

class ChromeWriter::Timekeeper : public replay::Observer {
 public:
  Timekeeper(ChromeWriter& writer, const trace::Trace& trace) : writer_(writer), trace_(trace) {}

  void begin_work(const replay::Work& work) override { region_ = work.region; }

  Comm::Operation compute(Comm& comm, double seconds) override {
    writer_.add_computing(comm.rank(), trace_, region_, comm.clock(), comm.clock() + seconds);
    return comm.compute(seconds);
  }
  bool begin_call(const Comm& comm, const trace::Reader& /*reader*/) override {
    began_s_ = comm.clock();
    return true;
  }
  void end_call(const Comm& comm, const trace::Reader& reader) override {
    writer_.add_call(trace_, reader, began_s_, comm.clock());
    writer_.add_arrows(reader, messages_, began_s_, comm.clock());
  }

 private:
  ChromeWriter& writer_;
  const trace::Trace& trace_;
  Messages messages_;
  trace::NameId region_ = 0;
  double began_s_ = 0;
};

ChromeWriter::ChromeWriter(const std::filesystem::path& file, Window window) : file_(file), window_(window) {
  text_ = R"({"displayTimeUnit":"ns","traceEvents":[)"
          "\n"
          R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"MPI"}})";
  for (std::size_t rank = window.ranks.begin; rank < window.ranks.end; ++rank) {
    // Viewers take thread 0 for the idle task.
    text_ += fmt::format(
        ",\n"
        R"({{"ph":"M","pid":1,"tid":{},"name":"thread_name","args":{{"name":"rank {}"}}}})",
        rank + 1, rank);
    text_ += fmt::format(
        ",\n"
        R"({{"ph":"M","pid":1,"tid":{},"name":"thread_sort_index","args":{{"sort_index":{}}}}})",
        rank + 1, rank);
    pass_on_text();
  }
}

void ChromeWriter::pass_on_text() {
  constexpr std::size_t piece_bytes = 1 << 16;
  if (text_.size() > piece_bytes) {
    file_.append(text_);
    text_.clear();
  }
}

bool ChromeWriter::is_in_window(int rank, double began_s, double ended_s) const {
  const auto row = static_cast<std::size_t>(rank);
  return row >= window_.ranks.begin && row < window_.ranks.end && began_s < window_.to_s &&
         ended_s >= window_.from_s;
}

const std::string& ChromeWriter::quoted_name(const trace::Trace& trace, trace::NameId id) {
  std::string& name = names_[id];
  return !name.empty() ? name
                       : name = Json(id == 0 ? "compute" : trace.name_of(id))
                                    .dump(-1, ' ', false, Json::error_handler_t::replace);
}

void ChromeWriter::add_computing(int rank, const trace::Trace& trace, trace::NameId region, double began_s,
                                 double ended_s) {
  add_slice(rank, quoted_name(trace, region), "compute", "", began_s, ended_s);
}

void ChromeWriter::add_arrow_end(int rank, char phase, const std::string& id, double at_s) {
  if (is_in_window(rank, at_s, at_s)) {
    text_ += fmt::format(
        ",\n"
        R"({{"ph":"{}","bp":"e","pid":1,"tid":{},"name":"message","cat":"message","id":"{}","ts":{:.3f}}})",
        phase, rank + 1, id, std::round(at_s * 1e9) / 1e3);
  }
}

/// An end lies just inside its call, since a viewer binds it to the slice that encloses it.
void ChromeWriter::add_arrows(const trace::Reader& reader, Messages& messages, double began_s,
                              double ended_s) {
  const trace::Event& event = reader.event();
  const trace::CommunicatorView& communicator = reader.communicator();
  const auto name = [&](const trace::Side& side, bool receiving) -> std::optional<std::string> {
    const int peer = communicator.world_rank(side.peer);
    if (peer < 0 || side.tag < 0 || event.cancelled || !is_in_window(peer, window_.from_s, window_.from_s)) {
      return std::nullopt;
    }
    const std::array<std::int64_t, 5> channel{communicator.id, receiving ? peer : reader.rank(),
                                              receiving ? reader.rank() : peer, side.tag, receiving ? 1 : 0};
    return fmt::format("{}.{}", fmt::join(std::span(channel).first(4), "."), messages.counts[channel]++);
  };
  const double margin = std::min((ended_s - began_s) / 2, 1e-9);
  if (const auto id = trace::sends(event.call) ? name(event.send, false) : std::nullopt) {
    add_arrow_end(reader.rank(), 's', *id, began_s + margin);
  }
  if (const auto id = trace::receives(event.call) ? name(event.recv, true) : std::nullopt;
      id && event.mode == trace::Mode::blocking) {
    add_arrow_end(reader.rank(), 'f', *id, ended_s - margin);
  } else if (id) {
    messages.awaited[reader.request()] = *id;
  }
  for (const trace::RequestId request : event.completed) {
    if (const auto arrived = messages.awaited.extract(request)) {
      add_arrow_end(reader.rank(), 'f', arrived.mapped(), ended_s - margin);
    }
  }
}

void ChromeWriter::add_slice(int rank, std::string_view name, std::string_view category,
                             std::string_view arguments, double began_s, double ended_s) {
  if (!is_in_window(rank, began_s, ended_s)) {
    return;
  }
  // Both ends go to whole nanoseconds, so that neighbours never seem to overlap.
  const double began_ns = std::round(began_s * 1e9);
  text_ += fmt::format(
      ",\n"
      R"({{"ph":"X","pid":1,"tid":{},"name":{},"cat":"{}","ts":{:.3f},"dur":{:.3f},"args":{{{}}}}})",
      rank + 1, name, category, began_ns / 1e3, (std::round(ended_s * 1e9) - began_ns) / 1e3, arguments);
  ++slices_;
  pass_on_text();
}

void ChromeWriter::add_call(const trace::Trace& trace, const trace::Reader& reader, double began_s,
                            double ended_s) {
  const trace::Event& event = reader.event();
  if (event.call != trace::Call::remark && ended_s >= window_.from_s && began_s < window_.to_s) {
    const std::string site =
        reader.call_site() == 0 ? "" : R"(,"at":)" + quoted_name(trace, reader.call_site());
    add_slice(reader.rank(), fmt::format(R"("{}")", name_of(event.call, event.mode)), "mpi",
              arguments_of(reader) + site, began_s, ended_s);
  }
}

void ChromeWriter::add_recorded(const trace::Trace& trace) {
  std::uint64_t events = 0;
  for (std::size_t rank = window_.ranks.begin; rank < window_.ranks.end; ++rank) {
    events += trace.profile_of(static_cast<int>(rank)).events;
  }
  trace::check_expansion(events);
  const auto seconds = [](std::uint64_t nanoseconds) { return static_cast<double>(nanoseconds) * 1e-9; };
  for (std::size_t rank = window_.ranks.begin; rank < window_.ranks.end; ++rank) {
    std::uint64_t ended_ns = 0;
    Messages messages;
    for (trace::Reader reader(trace, static_cast<int>(rank));
         seconds(ended_ns) < window_.to_s && reader.next();) {
      const trace::Piece whole{.ns = reader.event().compute_ns};
      for (const trace::Piece& piece : reader.pieces().empty() ? std::span(&whole, 1) : reader.pieces()) {
        if (piece.ns > 0) {
          add_computing(reader.rank(), trace, piece.region, seconds(ended_ns), seconds(ended_ns + piece.ns));
        }
        ended_ns += piece.ns;
      }
      ended_ns += reader.event().duration_ns;
      add_call(trace, reader, seconds(reader.began_ns()), seconds(ended_ns));
      add_arrows(reader, messages, seconds(reader.began_ns()), seconds(ended_ns));
    }
  }
}

Task<> ChromeWriter::add_replayed(Comm& comm, replay::Replay& replay) {
  const auto rank = static_cast<std::size_t>(comm.rank());
  if (rank < window_.ranks.begin || rank >= window_.ranks.end) {
    co_await replay.run(comm);
  } else {
    Timekeeper timekeeper(*this, replay.trace());
    co_await replay.run(comm, timekeeper);
  }
}

std::uint64_t ChromeWriter::commit() {
  file_.append(text_ + "\n]}\n");
  file_.commit();
  return slices_;
}

}  // namespace wavescale::trace_formats
