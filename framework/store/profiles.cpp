#include "store/profiles.hpp"

#include "support/hash.hpp"
#include "support/text.hpp"

namespace ksweep {

void store_profile(const Connection& database, const ProfileRecord& profile) {
  const Transaction transaction(database);
  const std::string id = random_id();
  database
      .prepare(
          "INSERT INTO profile (id, trial, profiled_at, plugin_hash, device_name) "
          "VALUES (?, (SELECT key FROM trial WHERE id = ?), ?, ?, ?)")
      .run({id, profile.trial_id, utc_now(), profile.plugin_hash, profile.device_name});
  const std::int64_t key = database.integer("SELECT key FROM profile WHERE id = ?", {id});
  Statement insert = database.prepare("INSERT INTO counter VALUES (?, ?, ?, ?, ?, ?, ?)");
  for (std::int64_t number = 0; const Counter& counter : profile.counters) {
    insert.run({key, number++, counter.launch, counter.function, counter.metric, counter.value,
                counter.unit});
  }
  transaction.commit();
}

}  // namespace ksweep
