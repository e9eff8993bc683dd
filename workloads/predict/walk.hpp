// Goes through a script as a rank of another grid would, for another number of steps.
#pragma once

#include <algorithm>

#include <wavescale/workloads/predict/script.hpp>

namespace wavescale::predict {

/// The first and the last step come once, and those between are repeated or cut short.
constexpr std::uint32_t recorded_step(std::uint32_t step, std::uint32_t steps, std::uint32_t recorded) {
  if (steps == recorded || step == 0) {
    return step;
  }
  return step + 1 == steps ? recorded - 1 : 1 + (step - 1) % (recorded - 2);
}

class Walk {
 public:
  /// Borrows both. Other steps than the script's need at least three in it, and two here.
  Walk(const Script& script, const Grid& grid, std::uint32_t steps)
      : script_(&script), grid_(&grid), steps_(steps) {}

  /// False after the last statement.
  bool next() {
    is_call_ = true;
    if (turns_ > 0 && go_round()) {
      return true;
    }
    for (; following_ == end_; ++begun_) {
      if (begun_ == steps_) {
        return false;
      }
      begin_step();
    }
    at_ = following_++;
    if (loop_ != script_->loops.end() && loop_->begin == at_) {
      following_ = loop_->end();
      turns_ = loop_->turns.on(*grid_);
      // A loop that does not turn still has its computing before it.
      is_call_ = turns_ > 0;
      loop_ += is_call_ ? 0 : 1;
    }
    return true;
  }

  std::uint32_t at() const { return at_; }
  const Statement& statement() const { return script_->statements[at_]; }
  bool is_call() const { return is_call_; }
  /// Of its loop.
  int turn() const { return turn_; }
  std::uint32_t step() const { return begun_ - 1; }
  std::uint32_t script_step() const { return script_step_; }

 private:
  void begin_step() {
    script_step_ = recorded_step(begun_, steps_, static_cast<std::uint32_t>(script_->steps.size() - 1));
    following_ = script_->steps[script_step_];
    end_ = script_->steps[script_step_ + 1];
    loop_ = std::ranges::lower_bound(script_->loops, following_, {}, &Loop::begin);
  }

  /// The first turn follows other work than the rest, so it comes only once.
  bool go_round() {
    if ((++at_ - loop_->begin) % loop_->body != 0) {
      return true;
    }
    if (++turn_ == turns_) {
      turn_ = turns_ = 0;
      ++loop_;
      return false;
    }
    const std::int64_t recorded = 1 + std::int64_t{turn_ - 1} * (loop_->recorded_turns - 1) / (turns_ - 1);
    at_ = loop_->begin + loop_->body * static_cast<std::uint32_t>(recorded);
    return true;
  }

  const Script* script_;
  const Grid* grid_;
  std::vector<Loop>::const_iterator loop_;
  std::uint32_t steps_;
  std::uint32_t begun_ = 0;
  std::uint32_t script_step_ = 0;
  std::uint32_t at_ = 0;
  std::uint32_t following_ = 0;
  std::uint32_t end_ = 0;
  int turn_ = 0;
  int turns_ = 0;
  bool is_call_ = true;
};

}  // namespace wavescale::predict
