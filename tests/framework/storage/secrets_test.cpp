// What must not reach a database, a report or a published dump.
#include "nightly.hpp"

namespace ksweep::test {
namespace {

TEST_CASE_METHOD(Nightly,
                 "a value from the environment is not stored, wherever a program echoes it") {
  const std::string body =
      GENERATE(R"(echo "bad $1"; exit 1)", R"(echo "$1"; kill -KILL $$)", R"(echo "$1")",
               R"(echo "time $1")", R"(echo time 1; echo "got $1")",
               R"(echo time 1; echo "got $1"; echo got other)", R"(echo time 1; echo "FAIL $1")",
               R"(echo "${1#*:}"; exit 1)", R"(echo "$API_TOKEN"; exit 1)",
               R"(echo "$1"; printf '%590s' end; exit 1)");
  CAPTURE(body);
  script("program", body);
  declare(
      "command = ['./program', '{env.LOGIN}']\nanswers = ['got=got (.*)']\nwrong_if = 'FAIL.*'");
  environment = {"LOGIN=jo:hunter2hunter2", "API_TOKEN=hunter2too",
                 "KSWEEP_LAUNCHER=mpirun -x A=hunter2"};
  const Finished finished = measure();
  CHECK_THAT(finished.out + finished.err + read_file(database()), !contains("hunter2"));
  CHECK_THAT(value("SELECT coalesce(message, '') || outputs FROM results"),
             contains("LOGIN}") || contains("TOKEN}"));
}

TEST_CASE_METHOD(Nightly, "hiding a variable changes no time and no number") {
  script("program", "echo time $1; echo got $1");
  declare("command = ['./program', '{env.N}']\nanswers = ['got=got (.*)']");
  environment = {"N=1000000"};
  measure();
  CHECK(value("SELECT median_ms || outputs FROM results") == R"(1000000.0{"got":1000000})");
}

TEST_CASE_METHOD(Nightly, "folders with blanks in their names stay out of an anonymous dump") {
  script("program", R"(cat <<'END'
cannot open /data/top secret/g.txt: 3 edges/s
/srv/My Data (secret, old)/h.txt or /srv/secret\ plans/i.txt
graph=/very secret/j.txt; "/a\ secret/k.txt"; /home/Jo Secret/l.txt by Jo Secret
END
echo "in $PWD today"; exit 1)");
  write("secret plans/e.toml", read_file(path("e.toml")));
  std::filesystem::copy(path("program"), path("secret plans"));
  ksweep({"run", "secret plans/e.toml"});
  REQUIRE(ksweep({"export", "--anonymous", "-o", "a.dump"}).status == 0);
  REQUIRE(ksweep({"merge", "a.dump", "--db", "public.db"}).status == 0);
  CHECK_THAT(csv("SELECT message FROM results", "public.db"),
             contains("cannot open g.txt: 3 edges/s") && contains("h.txt or i.txt") &&
                 contains("l.txt") && contains("today") && !contains("ecret") &&
                 !contains("plans"));
}

}  // namespace
}  // namespace ksweep::test
