#include <algorithm>
#include <array>
#include <cfenv>
#include <csignal>

#include <wavescale/comm/collectives.hpp>
#include <wavescale/probe/mpi/session.hpp>
#include <wavescale/probe/mpi/visit.hpp>
#include <wavescale/probe/sampling/gather.hpp>

namespace wavescale::probe {
namespace {

/// While it lasts, the probe's arithmetic and files cannot end a program that traps floating-point exceptions
/// or has a limit on file size.
class Shelter {
 public:
  Shelter() {
    std::feholdexcept(&arithmetic_);
    std::fesetround(FE_TONEAREST);
    struct sigaction ignore{};
    ignore.sa_handler = SIG_IGN;
    // Simulated ranks share their process and take turns in here.
    guards_files_ = !this_host().simulated && sigaction(SIGXFSZ, &ignore, &on_large_file_) == 0;
  }
  Shelter(const Shelter&) = delete;
  Shelter& operator=(const Shelter&) = delete;
  ~Shelter() {
    if (guards_files_) {
      sigaction(SIGXFSZ, &on_large_file_, nullptr);
    }
    std::fesetenv(&arithmetic_);
  }

 private:
  std::fenv_t arithmetic_{};
  struct sigaction on_large_file_{};
  bool guards_files_ = false;
};

double now() {
  return this_host().wall_clock();
}

/// Rank 0's variables hold for all, since launchers do not pass them to other nodes. Nothing if they are
/// wrong.
std::optional<ProbeOptions> agree_on_options(Comm& comm, std::unique_ptr<OutputFolder>& folder) {
  ByteWriter message;
  const auto read_and_check = [&] {
    OptionTexts texts = options_in_environment();
    folder = std::make_unique<OutputFolder>(parse_options(texts, &OptionInfo::variable).out);
    texts["out"] = folder->path().string();
    for (const auto& [name, text] : texts) {
      message.put_string(name);
      message.put_string(text);
    }
  };
  if (const std::string failure = comm.rank() == 0 ? failure_of(read_and_check) : ""; !failure.empty()) {
    say(fmt::format("nothing is recorded: {}", failure));
  }
  const Bytes received = broadcast(comm, message.take()).result();
  OptionTexts texts;
  for (ByteReader in(received); !in.rest().empty();) {
    const std::string name = in.get_string();
    texts[name] = in.get_string();
  }
  return texts.empty() ? std::nullopt : std::optional(parse_options(texts, &OptionInfo::variable));
}

/// All ranks count the hardware events, or none does.
std::unique_ptr<Meter> agree_on_meter(Comm& comm, ProbeOptions& options) {
  auto meter = std::make_unique<Meter>(this_host(), options.cpu_time);
  if (options.hardware_events.empty()) {
    return meter;
  }
  const std::string failure = first_failure(
      comm, this_host().simulated ? "simulated ranks share the hardware"
                                  : failure_of([&] { meter->start_counting(options.hardware_events); }));
  if (!failure.empty()) {
    meter->stop_counting();
    options.hardware_events.clear();
    if (comm.rank() == 0) {
      say(fmt::format("recording without hardware counters: {}", failure));
    }
  }
  return meter;
}

/// What `on_call` costs here: the same work on a model of its own, in the quickest of a few rounds.
[[gnu::noinline]] double time_one_call(const Meter& meter) {
  constexpr int calls = 32;
  Effort effort(this_host(), {}, 0);
  Timeline timeline;
  std::mutex mutex;
  const Caller caller{__builtin_return_address(0), &timeline};
  double quickest = 1;
  for (int round = 0; round < 4; ++round) {
    const double began = now();
    for (int call = 0; call < calls; ++call) {
      const Reading entered = meter.read();
      const Reading left = meter.read();
      const std::scoped_lock lock(mutex);
      const SiteId site = effort.paths().site_of(Call::Barrier, caller);
      effort.wait(timeline, site, entered, left);
      effort.on_stop({site});
    }
    quickest = std::min(quickest, (now() - began) / calls);
  }
  return quickest;
}

std::string mpi_name() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  PMPI_Get_library_version(text.data(), &length);
  text.resize(text.find_first_of(std::string_view(",\n\0", 3)));
  std::ranges::replace(text, '\t', ' ');
  return text;
}

}  // namespace

Session::Session(MPI_Comm communicator, ProbeOptions options, std::unique_ptr<Meter> meter,
                 std::unique_ptr<OutputFolder> folder)
    : communicator_(communicator),
      options_(std::move(options)),
      meter_(std::move(meter)),
      output_(communicator, options_, std::move(folder)),
      meetings_(this_host(), communicator),
      tracer_(options_.trace ? std::make_unique<Tracer>(
                                   trace::RecorderSettings{options_.trace_time_error, options_.core_speed})
                             : nullptr),
      began_at_(now()),
      effort_(this_host(), options_, began_at_),
      flush_interval_(options_.flush_every),
      next_flush_(options_.flush_every),
      compared_at_(began_at_) {
  PMPI_Query_thread(&thread_support_);
  if (tracer_) {
    labels_.emplace(tracer_->labeller(), effort_);
  }
  if (!this_host().simulated) {
    sampler_ = Sampler::start(options_.sampling);
    this_thread().timeline.sampler = sampler_.get();
  }
}

void Session::start(Caller caller) {
  if (!should_record()) {
    return;
  }
  const Shelter shelter;
  MPI_Comm communicator = MPI_COMM_NULL;
  PMPI_Comm_dup(MPI_COMM_WORLD, &communicator);
  const double began = now();
  MpiComm comm(communicator);
  std::unique_ptr<OutputFolder> folder;
  auto options = agree_on_options(comm, folder);
  if (!options) {
    PMPI_Comm_free(&communicator);
    return;
  }
  auto meter = agree_on_meter(comm, *options);
  if (options->steps == StepSource::windows) {
    barrier(comm).result();  // so that the ranks' windows coincide
  }
  auto* session = new Session(communicator, std::move(*options), std::move(meter), std::move(folder));
  if (!this_host().simulated) {
    await_finalize();
  }
  this_thread().is_main = true;
  session->cost_.start = now() - began;
  session->cut(this_thread(), Call::Init, caller, session->read());
  session->resume(this_thread());
  this_session() = session;
}

/// MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the newest first, and MPICH then those of the
/// world.
void Session::await_finalize() {
  const auto on_delete = [](MPI_Comm /*communicator*/, int /*key*/, void* /*value*/, void* /*state*/) -> int {
    const Visit visit;
    if (const Session* session = this_session()) {
      finish(session->finalizer_.value_or(WAVESCALE_CALLER));
    }
    return MPI_SUCCESS;
  };
  int key = MPI_KEYVAL_INVALID;
  PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr);
#ifdef MPICH
  PMPI_Comm_set_attr(MPI_COMM_WORLD, key, nullptr);
#else
  PMPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
#endif
  PMPI_Comm_free_keyval(&key);
}

void Session::finish(Caller caller) {
  const std::unique_ptr<Session> session(std::exchange(this_session(), nullptr));
  if (!session) {
    return;
  }
  ThreadState& thread = this_thread();
  const Reading entered = session->read();
  const Shelter shelter;
  if (session->tracer_) {
    session->tracer_->finalize(thread.seconds_since_mpi(entered));
  }
  session->cut(thread, Call::Finalize, caller, entered);
  session->cost_.run = entered.wall - session->began_at_;

  // SMPI's non-blocking reduction sends a message for each pair of ranks.
  const bool holds_meetings = !this_host().simulated || session->options_.flush_every > 0;
  for (auto outcome = Meetings::Outcome::missed; outcome != Meetings::Outcome::all_finished;) {
    const double arrived = now();
    if (holds_meetings) {
      outcome = session->meetings_.attend_finished();
    } else {
      barrier(session->output_.comm()).result();
      outcome = Meetings::Outcome::all_finished;
    }
    session->cost_.final_wait += now() - arrived;
    if (outcome != Meetings::Outcome::missed) {
      session->write(true, outcome == Meetings::Outcome::all_finished);
    }
  }
  PMPI_Comm_free(&session->communicator_);
}

Session::Lock Session::enter(const ThreadState& thread) {
  Lock lock(mutex_);
  ++cost_.calls;
  if (!thread.timeline.started) {
    cost_.ranks_with_threads = 1;
  }
  return lock;
}

void Session::on_call(ThreadState& thread, Call call, Caller caller, const Reading& entered, bool on_world,
                      int peer) {
  const Reading left = read();
  Lock lock = enter(thread);
  thread.left_mpi = left.amounts[0];
  const bool passes = info_of(call).role == Role::passes;
  const SiteId site = passes && !labels_ ? 0 : effort_.paths().site_of(call, caller);
  label_call(thread, site, entered);
  if (passes) {
    effort_.pass(thread.timeline, call, entered, left);
    pay_for_unwinding(thread, left.wall);
    thread.posted_peer = peer != Stop::no_peer ? peer : thread.posted_peer;
    return;
  }
  label_region(effort_.wait(thread.timeline, site, entered, left));
  pay_for_unwinding(thread, left.wall);
  const int posted_peer = std::exchange(thread.posted_peer, Stop::no_peer);
  const Stop stop{site, peer != Stop::no_peer ? peer : posted_peer, static_cast<float>(left.wall - began_at_),
                  on_world};
  const bool is_beat = (thread.is_main || on_world) && effort_.on_stop(stop);
  if (is_beat && flush_is_due()) {
    flush(thread, lock);
  } else if (on_world && flushes_by_the_clock()) {
    compare_clocks(thread, lock);
  }
}

void Session::compare_clocks(ThreadState& thread, Lock& lock) {
  if (++collectives_since_comparison_ < comparison_interval_ || output_.failed()) {
    return;
  }
  const double arrived = now();
  const std::array<double, 2> own{flush_is_due() ? 1.0 : 0.0, arrived - std::exchange(compared_at_, arrived)};
  std::array<double, 2> most{};
  lock.unlock();
  PMPI_Allreduce(own.data(), most.data(), 2, MPI_DOUBLE, MPI_MAX, communicator_);
  lock.lock();
  cost_.flush_wait += now() - arrived;
  resume(thread);

  // A few times between flushes, and at no more than one collective in 32 unless they are that rare.
  const auto [due, seconds] = most;
  const double wanted_s = static_cast<double>(options_.flush_every) * options_.window_s / 4;
  const auto collectives = static_cast<double>(std::exchange(collectives_since_comparison_, 0));
  const double longest = std::min(2 * collectives, 32.0);
  comparison_interval_ =
      static_cast<int>(std::clamp(collectives * wanted_s / (seconds + 1e-9), 1.0, longest));
  if (due > 0) {
    flush(thread, lock);
  }
}

void Session::on_pcontrol(ThreadState& thread, int level, Caller caller, const Reading& entered) {
  const bool is_step = options_.steps == StepSource::pcontrol && level == options_.pcontrol_level;
  if (!is_step && (level < 0 || level > 2)) {
    return;
  }
  Lock lock = enter(thread);
  cut(thread, Call::Pcontrol, caller, entered);
  if (effort_.on_pcontrol(level)) {
    if (flush_is_due()) {
      flush(thread, lock);
    }
  } else if (level < 2) {
    effort_.set_paused(level == 0);
  } else if (flushes_by_the_clock()) {
    next_flush_ = 0;
  } else if (!this_host().simulated || options_.flush_every > 0) {
    flush(thread, lock);
  }
}

void Session::on_mark(ThreadState& thread, Caller caller, const Reading& entered) {
  if (options_.steps != StepSource::automatic && options_.steps != StepSource::marks) {
    return;
  }
  Lock lock = enter(thread);
  cut(thread, Call::step, caller, entered);
  if (effort_.step_source() != StepSource::marks) {
    next_flush_ = effort_.ledger().first_tick() + flush_interval_;
  }
  effort_.on_mark();
  const bool may_call_mpi =
      thread_support_ == MPI_THREAD_MULTIPLE ||
      (thread.is_main && (thread_support_ != MPI_THREAD_SERIALIZED || cost_.ranks_with_threads == 0));
  if (flush_is_due() && may_call_mpi) {
    flush(thread, lock);
  }
}

void Session::on_begin(ThreadState& thread, std::string_view region, const Reading& entered) {
  const Lock lock = enter(thread);
  label_mark(thread, entered);
  effort_.begin(thread.timeline, region, entered);
}

void Session::on_end(ThreadState& thread, const Reading& entered) {
  const Lock lock = enter(thread);
  label_mark(thread, entered);
  effort_.end(thread.timeline, entered);
}

void Session::on_count(std::string_view counter, double amount, const Reading& entered) {
  const Lock lock(mutex_);
  effort_.count(counter, amount, entered.wall);
}

void Session::cut(ThreadState& thread, Call call, Caller caller, const Reading& entered) {
  const SiteId site = effort_.paths().site_of(call, caller);
  call == Call::Init || call == Call::Finalize ? label_call(thread, site, entered)
                                               : label_mark(thread, entered);
  label_region(effort_.cut(thread.timeline, site, entered));
  pay_for_unwinding(thread, entered.wall);
}

void Session::label_call(ThreadState& thread, SiteId site, const Reading& entered) {
  if (labels_) {
    const Lock lock = tracer_->lock();
    thread.marked_s = 0;
    labels_->on_call(thread.timeline, site, entered.wall);
  }
}

void Session::label_mark(ThreadState& thread, const Reading& entered) {
  if (labels_) {
    const Lock lock = tracer_->lock();
    const double computed_s = thread.seconds_since_mpi(entered);
    labels_->on_mark(thread.timeline, computed_s - std::exchange(thread.marked_s, computed_s), entered.wall);
  }
}

void Session::label_region(RegionId ended) {
  if (labels_) {
    const Lock lock = tracer_->lock();
    labels_->close(ended);
  }
}

void Session::pay_for_unwinding(ThreadState& thread, double since) {
  if (std::exchange(unwindings_paid_, effort_.paths().unwindings()) != effort_.paths().unwindings()) {
    resume(thread);
    cost_.unwinding += thread.timeline.since.wall - since;
  }
}

void Session::resume(ThreadState& thread) const {
  const Reading resumed = read();
  thread.left_mpi = resumed.amounts[0] - thread.seconds_since_mpi(thread.timeline.since);
  thread.timeline.since = resumed;
  thread.timeline.from_wall = thread.timeline.work == Amounts{} ? resumed.wall : thread.timeline.from_wall;
}

void Session::flush(ThreadState& thread, Lock& lock) {
  if (output_.failed() || std::exchange(in_meeting_, true)) {
    return;
  }
  const Shelter shelter;
  const double arrived = now();
  // Ranks that wait for each other at all are less than a step or two apart.
  const double mean_step =
      (arrived - began_at_) / static_cast<double>(std::max<std::uint64_t>(effort_.beats(), 1));
  lock.unlock();
  const bool all_here = meetings_.attend(1 + 2 * mean_step) != Meetings::Outcome::missed;
  lock.lock();
  cost_.flush_wait += now() - arrived;
  const std::uint64_t steps_before = output_.writer().steps_written();
  if (all_here) {
    cost_.run = arrived - began_at_;
    write(false, false);
  }
  if (const std::uint64_t steps = output_.writer().steps_written() - steps_before; steps == 0) {
    flush_interval_ *= 2;
  } else {
    const std::uint64_t beats = effort_.beats() - std::exchange(beats_written_, effort_.beats());
    flush_interval_ = effort_.turns() ? divide_up(options_.flush_every * beats, steps) : options_.flush_every;
  }
  next_flush_ = effort_.beats() + flush_interval_;
  in_meeting_ = false;
  resume(thread);
}

void Session::write_samples(Summary& summary) {
  const Samples samples =
      gather_samples(output_.comm(), sampler_.get(), effort_, output_.writer().catalogue()).result();
  output_.add(samples);
  summary.could_not_sample = samples.ranks.empty();
  cost_.sampling = sampler_ ? sampler_->seconds_spent() : 0;
}

void Session::write(bool finished, bool last) {
  const double began = now();
  if (output_.failed() || !output_.append(effort_, finished)) {
    cost_.writing += now() - began;
    return;
  }
  Summary summary{.options = &options_,
                  .writer = &output_.writer(),
                  .program = program_name(),
                  .mpi = mpi_name(),
                  .ranks = output_.comm().size(),
                  .step_source = effort_.step_source(),
                  .simulated = this_host().simulated,
                  .complete = last};
  if (last && tracer_) {
    labels_->cut_into_steps(output_.writer().pieces_by_step());
    summary.trace_bytes = tracer_->write(
        output_.comm(), options_.out / "trace.wst",
        [&](trace::Trace& whole) { TraceLabels::name_all(whole, output_.writer().catalogue()); });
  }
  if (last && options_.sampling != Sampling::off && !this_host().simulated) {
    write_samples(summary);
  }
  if (!seconds_a_call_) {
    seconds_a_call_ = time_one_call(*meter_);
  }
  Cost own = cost_;
  own.interception =
      static_cast<double>(own.calls) * *seconds_a_call_ + (tracer_ ? tracer_->seconds_spent() : 0);
  own.writing += now() - began;
  own.own = own.start + own.interception + own.unwinding + own.sampling + own.writing;
  own.ranks_out_of_names = effort_.ran_out_of_names() ? 1 : 0;
  summary.cost = reduce(output_.comm(), own, merge_costs).result();
  output_.describe(summary);
  if (last && !options_.quiet && !output_.failed() && output_.comm().rank() == 0) {
    say(summary.line());
    std::ranges::for_each(summary.notes(), say);
  }
  cost_.writing += now() - began;
}

}  // namespace wavescale::probe
