// What a program loses, where, and why:
//
//     const Subject subject = read_subject("out/lammps");
//     const Findings findings = diagnose(subject, weigh(subject, 0));
//     fmt::print("{} on rank {}\n", findings.causes[0].region, findings.causes[0].ranks[0]);
#pragma once

#include <wavescale/platform/platform.hpp>
#include <wavescale/study/diagnosis/balance.hpp>
#include <wavescale/workloads/replay/what_if.hpp>

namespace wavescale::diagnosis {

/// A trace is replayed on the event engine: on the platform if there is one, and else on an ideal network.
Findings diagnose(const Subject& subject, const Balance& balance,
                  const std::optional<platform::Platform>& platform = {});

/// How long the subject's trace takes there. Throws Deadlock and InputError.
double replay_time(const Subject& subject, const std::optional<platform::Platform>& platform,
                   replay::WhatIf what_if = {});

}  // namespace wavescale::diagnosis
