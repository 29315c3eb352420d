// Ranked trials, arranged and worded for charts.
#pragma once

#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "report/html/plots.hpp"
#include "report/standings.hpp"
#include "report/total.hpp"

namespace ksweep::html {

// One variant on one device. It has the same key in every chart of its kernel.
struct Competitor {
  Key key;
  std::vector<const Ranked*> trials;  // the most trusted first, and among those the best

  const Ranked& best() const { return *trials.front(); }
};

struct Title {
  std::string readable;
  std::string in_full;  // with every parameter as it is stored; it names a chart's file
};

// "Ranking: pi, n = 1e9", with ", tuned" after it for a variant.
Title titled(const std::string& kind, const Title& subject, const std::string& variant = "");

struct Question {
  const Ranking* ranking;
  std::string kernel;
  Values params;
  Title subject;
  std::vector<Competitor> competitors;  // those with a timed trial, in the order of their best
};

// A trial as a row of a chart.
struct Entry {
  const Ranked* trial;
  Key key;

  const Result& result() const { return trial->result; }
};

struct Study : Standings {
  Connection database;
  bool has_chosen_baseline;
  std::size_t top;                  // the most rows in a chart; at least 2
  std::vector<Question> questions;  // point into the rankings, and keep a kernel's together

  Study(Connection connection, Standings standings, bool has_chosen_baseline,
        std::size_t most_rows);
  Study(const Study&) = delete;
  Study& operator=(const Study&) = delete;

  const NamedCampaign& campaign_of(const Result& trial) const;
};

std::vector<std::span<const Question>> by_kernel(const Study& study);

// Each competitor's best trial or, if there is only one competitor, its timed trials.
std::vector<Entry> leaders_of(const Question& question);

// How many times as fast as `other` the trial is, with transfers: "0.111× with transfers". Empty
// unless one is on the CPU and one on a GPU.
std::string speedup_with_transfers(const Result& trial, const Result& other);

// Less is better: the more trusted first, and then as they are ranked.
using Standing = std::tuple<bool, bool, Status, std::pair<double, double>>;
Standing standing_of(const Result& result);

Doubts doubts_of(const Result& result);
// "block 16x16 · items=4".
std::string setting_of(const Ranked& trial);
// "cost 12", and "run 1.000 ms + prepare 3.000 ms". Each is empty if the trial has none.
std::string cost_of(const Result& result);
std::string parts_of(const Result& result);
// "75% occupancy · 40 registers · 4.0 KiB shared", as far as they are known.
std::string resources_of(const Result& result);
std::string tip_of(const Result& result);
Estimate time_of(const Entry& entry);
RowLabel label_of(const Entry& entry);
// "Total time" if any has a charged preparation, and else "Median time".
const char* time_title(const std::vector<Entry>& entries);
// What these trials' times are known within: only six samples or more give a 95% interval. Empty if
// each was timed once.
std::string spread_of(const std::vector<Entry>& entries);
std::string whisker_note(const std::vector<Entry>& entries);
// The small print that lets a chart stand alone: devices, timers and campaigns.
std::string source_of(const Study& study, const std::vector<Entry>& entries);

// Drops what is past `most`, and says so if there was any: "The first 10 of 14 trials".
template <class T>
std::string keep_first(std::vector<T>& items, std::size_t most, const std::string& nouns) {
  const std::size_t count = items.size();
  if (count <= most) return "";
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(most), items.end());
  return "The first " + std::to_string(most) + " of " + std::to_string(count) + " " + nouns;
}

}  // namespace ksweep::html
