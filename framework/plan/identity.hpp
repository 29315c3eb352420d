// Every identity: when two problems, trials or campaigns count as the same. The hashes are stored,
// so their recipes must never change.
#pragma once

#include <string>

#include "core/records.hpp"
#include "plan/overrides.hpp"
#include "plan/trial.hpp"

namespace ksweep {

// In the `params` of these two, a file stands for its content.
std::string problem_id(const std::string& kernel, const Values& params, std::uint64_t seed);
// Gives a configuration's answer_hash and inputs_hash.
std::string params_hash(const Values& params);

// As it would be if the experiment had given the values that the plugin put in place of defaults.
Configuration with_settled(Configuration configuration, const Values& settled, std::uint64_t seed);

// Of its plugin and of the files that it reads, such as a kernel's source and headers.
std::string code_hash(const Problem& problem);

// Equal for configurations that must give the same answer.
std::string question_id(const Configuration& configuration);
// For one whose plugin has turned out to do another job under the same name.
std::string question_id_apart(const Configuration& configuration);

// A trial's place in a campaign. A later trial in the same slot supersedes the earlier one.
std::string slot_of(const Trial& trial);

// Equal only if a stored trial may stand for this one.
std::string resume_key(const Trial& trial, const MeasureSettings& measure);

// For a trial that an interrupt ended early, so that it is measured again.
std::string cut_short(const std::string& resume_key);

// Equal for the trials of a campaign that compete in the view `best`.
std::string contest_of(const TrialRecord& trial);

// Equal for trials that measure the same thing, in any campaign.
std::string series_of(const TrialRecord& trial);

// Equal for campaigns of the same experiment's text, changed in the same way by the command line.
std::string fingerprint(const Experiment& experiment, const Overrides& overrides);

// Any other campaign's id is random. `repeat` counts the earlier campaigns of the same kind.
std::string named_campaign_id(const CampaignRecord& campaign, const std::string& name,
                              int repeat = 0);
// Shards find this id without talking.
std::string sharded_campaign_id(const CampaignRecord& campaign, const std::string& git_commit,
                                int repeat);

}  // namespace ksweep
