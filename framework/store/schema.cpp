#include "store/schema.hpp"

#include <fmt/core.h>

#include <array>

namespace ksweep {
namespace {

// A `key` is local to one file. An `id` is the same in every file that the row is merged into.
constexpr std::string_view version_1 = R"sql(
CREATE TABLE campaign (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  experiment TEXT NOT NULL,
  fingerprint TEXT NOT NULL,  -- of the experiment's text and the command line's changes to it
  tags TEXT NOT NULL,
  shards INTEGER NOT NULL
);

-- One `ksweep run`. A campaign has several if it is sharded or resumed.
CREATE TABLE invocation (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  campaign INTEGER NOT NULL REFERENCES campaign,
  started_at TEXT NOT NULL,
  finished_at TEXT,
  exit_status INTEGER,
  shard INTEGER NOT NULL,
  planned INTEGER NOT NULL,
  host TEXT NOT NULL,
  cpu TEXT NOT NULL,
  system TEXT NOT NULL,
  driver TEXT,
  git_commit TEXT,
  git_dirty INTEGER,
  seed INTEGER NOT NULL,
  ksweep_version TEXT NOT NULL,
  measure TEXT NOT NULL,
  command TEXT NOT NULL,
  environment TEXT NOT NULL,
  directory TEXT NOT NULL,
  experiment_path TEXT,
  experiment_text TEXT
);
CREATE INDEX invocation_by_campaign ON invocation (campaign, started_at);

CREATE TABLE trial (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  campaign INTEGER NOT NULL REFERENCES campaign,
  invocation INTEGER NOT NULL REFERENCES invocation,
  slot TEXT NOT NULL,        -- its place in the campaign's matrix
  attempt INTEGER NOT NULL,  -- how many trials were in that slot before it
  retired INTEGER NOT NULL DEFAULT 0,  -- 1 once the campaign went on with another build of its plugin
  resume_key TEXT NOT NULL,
  contest TEXT NOT NULL,     -- the trials of one contest compete in the view `best`
  series TEXT NOT NULL,      -- the trials of one series measure the same thing, in any campaign
  started_at TEXT NOT NULL,
  kernel TEXT NOT NULL,
  variant TEXT NOT NULL,
  problem_id TEXT NOT NULL,
  question_id TEXT NOT NULL,
  question TEXT NOT NULL,
  params TEXT NOT NULL,
  device TEXT NOT NULL,
  device_name TEXT NOT NULL,
  device_uuid TEXT,
  block_x INTEGER, block_y INTEGER, block_z INTEGER,
  grid_x INTEGER, grid_y INTEGER, grid_z INTEGER,
  block_asked TEXT,
  grid_asked TEXT,
  threads INTEGER,
  ranks INTEGER NOT NULL,
  status TEXT NOT NULL,
  message TEXT,
  verified_by TEXT,
  timer TEXT NOT NULL,
  cache TEXT NOT NULL,
  samples INTEGER NOT NULL,
  throttled_samples INTEGER NOT NULL,
  median_ms REAL, ci_low_ms REAL, ci_high_ms REAL, min_ms REAL,
  throughput REAL,
  throughput_unit TEXT,
  outputs TEXT NOT NULL,
  registers INTEGER,
  shared_bytes INTEGER,
  occupancy REAL,
  plugin_path TEXT NOT NULL,
  plugin_hash TEXT NOT NULL,
  compiler TEXT,
  toolkit TEXT,
  input_hash TEXT,
  recipe TEXT NOT NULL       -- what else `ksweep rerun` needs
);
CREATE INDEX trial_by_slot ON trial (campaign, slot, attempt);
CREATE INDEX trial_by_contest ON trial (campaign, contest, median_ms, id) WHERE status = 'ok';
CREATE INDEX trial_by_series ON trial (kernel, series, started_at);

CREATE TABLE timing (
  trial INTEGER NOT NULL REFERENCES trial,
  number INTEGER NOT NULL,
  round INTEGER,
  sample INTEGER,
  phase TEXT NOT NULL,
  ms REAL NOT NULL,
  clock_mhz INTEGER,
  throttled TEXT,
  PRIMARY KEY (trial, number)
) WITHOUT ROWID;

CREATE TABLE timing_part (
  trial INTEGER NOT NULL REFERENCES trial,
  number INTEGER NOT NULL,
  round INTEGER NOT NULL,
  sample INTEGER NOT NULL,
  kind TEXT NOT NULL,
  part TEXT NOT NULL,
  ms REAL NOT NULL,
  PRIMARY KEY (trial, number)
) WITHOUT ROWID;

CREATE TABLE launch (
  trial INTEGER NOT NULL REFERENCES trial,
  number INTEGER NOT NULL,
  swept INTEGER NOT NULL,
  repeats INTEGER NOT NULL,
  block_x INTEGER, block_y INTEGER, block_z INTEGER,
  grid_x INTEGER, grid_y INTEGER, grid_z INTEGER,
  registers INTEGER,
  shared_bytes INTEGER,
  occupancy REAL,
  PRIMARY KEY (trial, number)
) WITHOUT ROWID;

-- One replay of a trial under a profiler.
CREATE TABLE profile (
  key INTEGER PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  trial INTEGER NOT NULL REFERENCES trial,
  profiled_at TEXT NOT NULL,
  plugin_hash TEXT NOT NULL,
  device_name TEXT NOT NULL
);

CREATE TABLE counter (
  profile INTEGER NOT NULL REFERENCES profile,
  number INTEGER NOT NULL,
  launch INTEGER NOT NULL,
  function TEXT NOT NULL,
  metric TEXT NOT NULL,
  value REAL NOT NULL,
  unit TEXT NOT NULL,
  PRIMARY KEY (profile, number)
) WITHOUT ROWID;
)sql";

constexpr std::string_view version_2 = R"sql(
ALTER TABLE trial ADD COLUMN placement TEXT;
ALTER TABLE trial ADD COLUMN ceiling TEXT;
ALTER TABLE trial ADD COLUMN ceiling_rate REAL;
ALTER TABLE trial ADD COLUMN ceiling_share REAL;
ALTER TABLE trial ADD COLUMN impossible INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trial ADD COLUMN energy_j REAL;
ALTER TABLE timing_part ADD COLUMN share REAL;
)sql";

constexpr std::string_view version_3 = R"sql(
ALTER TABLE trial ADD COLUMN checks TEXT;
ALTER TABLE trial ADD COLUMN checked_runs INTEGER;
ALTER TABLE trial ADD COLUMN max_error REAL;
ALTER TABLE trial ADD COLUMN prepare_ms REAL;
ALTER TABLE trial ADD COLUMN prepare_low_ms REAL;
ALTER TABLE trial ADD COLUMN prepare_high_ms REAL;
ALTER TABLE trial ADD COLUMN transfer_ms REAL;
ALTER TABLE trial ADD COLUMN reuse INTEGER NOT NULL DEFAULT 1;
ALTER TABLE trial ADD COLUMN disturbed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE trial ADD COLUMN cost REAL;
UPDATE trial SET transfer_ms = iif(device = 'cpu', 0, (SELECT total(ms) FROM timing
    WHERE timing.trial = trial.key AND phase IN ('upload', 'download')))
  WHERE median_ms IS NOT NULL;
DROP INDEX trial_by_contest;
CREATE INDEX trial_by_contest ON trial
  (campaign, contest, reuse, cost IS NULL, cost, median_ms + coalesce(prepare_ms, 0) / reuse, id)
  WHERE status = 'ok';

-- The id that its runs were given, if a merge had to part them from others with the same id.
ALTER TABLE campaign ADD COLUMN run_as TEXT;
-- Equal for shards that divided the matrix alike.
ALTER TABLE invocation ADD COLUMN split TEXT;

-- Keys are used again, so nothing may outlive its owner. Unlike foreign keys, triggers also work
-- in a plain sqlite3 shell.
CREATE TRIGGER campaign_deleted AFTER DELETE ON campaign BEGIN
  DELETE FROM invocation WHERE campaign = old.key;
END;
CREATE TRIGGER invocation_deleted AFTER DELETE ON invocation BEGIN
  DELETE FROM trial WHERE campaign = old.campaign AND invocation = old.key;
END;
CREATE TRIGGER trial_deleted AFTER DELETE ON trial BEGIN
  DELETE FROM timing WHERE trial = old.key;
  DELETE FROM timing_part WHERE trial = old.key;
  DELETE FROM launch WHERE trial = old.key;
  DELETE FROM profile WHERE trial = old.key;
END;
CREATE TRIGGER profile_deleted AFTER DELETE ON profile BEGIN
  DELETE FROM counter WHERE profile = old.key;
END;
CREATE TRIGGER trial_added BEFORE INSERT ON trial
WHEN NOT EXISTS (SELECT 1 FROM invocation WHERE key = new.invocation AND campaign = new.campaign)
BEGIN
  SELECT raise(ABORT, 'the campaign of a trial is gone, as when it is deleted while it runs');
END;
DELETE FROM invocation WHERE campaign NOT IN (SELECT key FROM campaign);
DELETE FROM trial WHERE invocation NOT IN (SELECT key FROM invocation);
DELETE FROM timing WHERE trial NOT IN (SELECT key FROM trial);
DELETE FROM timing_part WHERE trial NOT IN (SELECT key FROM trial);
DELETE FROM launch WHERE trial NOT IN (SELECT key FROM trial);
DELETE FROM profile WHERE trial NOT IN (SELECT key FROM trial);
DELETE FROM counter WHERE profile NOT IN (SELECT key FROM profile);
)sql";

constexpr std::string_view version_4 = R"sql(
ALTER TABLE trial ADD COLUMN code_hash TEXT;
ALTER TABLE trial ADD COLUMN notes TEXT NOT NULL DEFAULT '{}';
)sql";

constexpr std::array steps_so_far{version_1, version_2, version_3, version_4};

std::string is_superseded(std::string_view trial) {
  return fmt::format(R"sql(({0}.retired OR EXISTS (SELECT 1 FROM trial later
    WHERE later.campaign = {0}.campaign AND later.slot = {0}.slot AND later.key != {0}.key
      AND (later.attempt, later.started_at, later.id) > ({0}.attempt, {0}.started_at, {0}.id))))sql",
                     trial);
}

std::string views() {
  const std::string results = fmt::format(R"sql(SELECT
  t.id AS trial_id, c.id AS campaign_id, c.experiment, t.started_at, i.host,
  t.device, t.device_name, t.device_uuid, t.kernel, t.variant, t.problem_id, t.params,
  t.block_x, t.block_y, t.block_z, t.grid_x, t.grid_y, t.grid_z, t.threads, t.ranks,
  t.status, t.message, t.verified_by, t.timer, t.cache, t.samples,
  t.median_ms, t.ci_low_ms, t.ci_high_ms, t.min_ms, t.throughput, t.throughput_unit, t.outputs,
  t.plugin_hash, i.git_commit, c.tags,
  t.question_id, t.question, t.series AS series_id, t.block_asked, t.grid_asked,
  t.throttled_samples,
  t.registers, t.shared_bytes, t.occupancy, t.input_hash, i.seed, i.driver, t.toolkit, i.cpu,
  {} AS superseded,
  t.placement, t.ceiling, t.ceiling_rate, t.ceiling_share, t.impossible, t.energy_j,
  t.checks, t.checked_runs, t.max_error,
  t.median_ms + coalesce(t.prepare_ms, 0) / t.reuse AS total_ms,
  t.ci_low_ms + coalesce(t.prepare_low_ms, 0) / t.reuse AS total_low_ms,
  t.ci_high_ms + coalesce(t.prepare_high_ms, 0) / t.reuse AS total_high_ms,
  t.prepare_ms, t.prepare_low_ms, t.prepare_high_ms, t.transfer_ms, t.reuse, t.disturbed, t.cost,
  coalesce(i.git_dirty, 0) AS uncommitted, coalesce(t.code_hash, t.plugin_hash) AS code_hash,
  t.notes
FROM trial t JOIN campaign c ON c.key = t.campaign JOIN invocation i ON i.key = t.invocation)sql",
                                          is_superseded("t"));
  return fmt::format(R"sql(
CREATE VIEW results AS {0};

CREATE VIEW best AS {0}
WHERE t.status = 'ok' AND t.key = (SELECT rival.key FROM trial rival
  WHERE rival.campaign = t.campaign AND rival.contest = t.contest AND rival.status = 'ok'
    AND rival.reuse = t.reuse AND NOT rival.disturbed AND NOT {1}
  ORDER BY rival.cost IS NULL, rival.cost,
    rival.median_ms + coalesce(rival.prepare_ms, 0) / rival.reuse, rival.id LIMIT 1);

CREATE VIEW timings AS
SELECT t.id AS trial_id, s.round, s.sample, s.phase, s.ms, s.clock_mhz, s.throttled
FROM trial t JOIN timing s ON s.trial = t.key;

CREATE VIEW timing_parts AS
SELECT t.id AS trial_id, p.round, p.sample, p.kind, p.part, p.ms, p.share
FROM trial t JOIN timing_part p ON p.trial = t.key;

CREATE VIEW launches AS
SELECT t.id AS trial_id, l.number AS launch, l.swept, l.repeats, l.block_x, l.block_y, l.block_z,
  l.grid_x, l.grid_y, l.grid_z, l.registers, l.shared_bytes, l.occupancy
FROM trial t JOIN launch l ON l.trial = t.key;

CREATE VIEW counters AS
SELECT t.id AS trial_id, p.id AS profile_id, p.profiled_at, p.plugin_hash, p.device_name,
  c.launch, c.function, c.metric, c.value, c.unit
FROM profile p JOIN trial t ON t.key = p.trial JOIN counter c ON c.profile = p.key;

CREATE VIEW provenance AS
SELECT t.id AS trial_id, c.id AS campaign_id, i.id AS invocation_id, i.shard, i.host, i.cpu,
  i.system, t.device_name, t.device_uuid, i.driver, t.toolkit, t.compiler, t.plugin_path,
  t.plugin_hash, t.input_hash, i.git_commit, i.git_dirty, i.seed, i.measure, i.ksweep_version,
  i.command, i.environment, i.experiment_path, i.experiment_text
FROM trial t JOIN campaign c ON c.key = t.campaign JOIN invocation i ON i.key = t.invocation;

CREATE VIEW campaigns AS
SELECT c.id AS campaign_id, c.experiment,
  (SELECT min(started_at) FROM invocation WHERE campaign = c.key) AS started_at,
  (SELECT max(finished_at) FROM invocation WHERE campaign = c.key) AS finished_at,
  c.tags, c.shards,
  (SELECT count(DISTINCT slot) FROM trial WHERE campaign = c.key) AS trials
FROM campaign c;
)sql",
                     results, is_superseded("rival"));
}

}  // namespace

std::span<const std::string_view> migrations() { return steps_so_far; }

void migrate(const Connection& database, std::span<const std::string_view> steps) {
  const auto version = [&] {
    return static_cast<std::size_t>(database.integer("PRAGMA user_version"));
  };
  if (version() >= steps.size()) return;
  const Transaction transaction(database);
  // Another process may have got there first.
  if (version() >= steps.size()) return;
  // Only these, since users may keep views of their own.
  for (const char* view : {"results", "best", "timings", "timing_parts", "launches", "counters",
                           "provenance", "campaigns"}) {
    database.execute(fmt::format("DROP VIEW IF EXISTS {}", view));
  }
  for (const std::string_view step : steps.subspan(version())) database.execute(std::string(step));
  database.execute(views());
  database.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                               application_id, steps.size()));
  transaction.commit();
}

}  // namespace ksweep
