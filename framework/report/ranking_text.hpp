// Rankings as tables: at a terminal, as when a campaign closes, or for a paper.
#pragma once

#include <cstdio>
#include <vector>

#include "report/standings.hpp"
#include "report/table.hpp"

namespace ksweep {

// `top` and `columns` are as tabulate takes them.
void print_rankings(std::FILE* out, const std::vector<Ranking>& rankings, std::size_t top,
                    const TextList& columns = {});

// As Markdown or LaTeX, each with a caption that lets it stand alone.
void print_captioned_rankings(std::FILE* out, const Standings& standings, Format format,
                              std::size_t top, const TextList& columns);

// "12 trials: 10 ok, 2 wrong", of one campaign or of all.
std::string count_statuses(const std::vector<Ranking>& rankings,
                           const std::string& campaign_id = "");

}  // namespace ksweep
