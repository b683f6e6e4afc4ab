#include <map>

#include "base/text.h"
#include "lang/sql/lineage.h"
#include "lang/sql/placeholder.h"
#include "lang/sql/script.h"
#include "support/catch.h"

using namespace pipelint;
using namespace pipelint::sql;
using enum Dialect;

namespace {

// `t` has a, b and c; `u` has a and d; every other table is open. <?> is a hole.
Lineage checked(const std::string& sql, Dialect dialect) {
  static const std::map<std::string, Lineage> tables = {{"t", trace("select a, b, c from x", {})},
                                                        {"u", trace("select a, d from x", {})}};
  const auto columns_of = [](const Relation& relation) {
    const auto table = tables.find(relation.name.back());
    return table == tables.end() ? nullptr : &table->second;
  };
  return trace(replace_all(sql, "<?>", placeholder_text(PlaceholderKind::Hole)),
               {.dialect = dialect,
                .locate = [](const Range& range) { return Span{FileId("m.sql"), range.begin, range.end}; },
                .columns_of = columns_of,
                .setting = Setting::Bracketed});
}

using Queries = std::initializer_list<const char*>;

void check_faulty(FaultKind kind, Dialect dialect, Queries queries) {
  for (const char* sql : queries) {
    INFO(sql);
    const Lineage lineage = checked(sql, dialect);
    CHECK(lineage.faults.size() == 1);
    for (const Fault& fault : lineage.faults) CHECK(fault.kind == kind);
  }
}

void check_sound(Dialect dialect, Queries queries) {
  for (const char* sql : queries) {
    INFO(sql);
    for (const Fault& fault : checked(sql, dialect).faults) FAIL_CHECK(fault.message);
  }
}

bool fails_on(const char* sql, Dialect dialect, std::string_view column) {
  return std::ranges::any_of(checked(sql, dialect).unresolved,
                             [&](const Unresolved& name) { return name.certain && name.column == column; });
}

}  // namespace

TEST_CASE("what every dialect refuses is a syntax error in each") {
  for (const Dialect dialect :
       {Unknown, Snowflake, BigQuery, Postgres, Redshift, Databricks, Trino, DuckDb}) {
    INFO(static_cast<int>(dialect));
    check_faulty(FaultKind::Syntax, dialect,
                 {"select a,, b from t",
                  "select , a from t",
                  "select (a from t",
                  "select a) from t",
                  "select 'a from t",
                  "select a as x b as y from t",
                  "select a from t and b = 1",
                  "select a from t where",
                  "select a from t where a = 1 b = 2",
                  "select a from t where a = 1 where b = 2",
                  "select a from t where a = 1, b = 2",
                  "select a from t group by a where b = 2",
                  "select a from t group by",
                  "select case when a then b as x from t",
                  "select case when a b end from t",
                  "select cast(a int) from t",
                  "select a from t where a between 1",
                  "select a from t wher a = 1",
                  "x as (select 1) select * from x",
                  "with x as (select 1)",
                  "with x as select 1",
                  "select a from t union all",
                  "select * from (values (1, 2) (3, 4)) as v (a, b)",
                  "select coalesce(a b) from t",
                  "select sum(a) over (order a) from t",
                  "select sum(a) over (order by a rows between 1 and 2) from t",
                  "select a from t;",
                  "insert into u select a from t"});
  }
}

TEST_CASE("a dialect's own refusals are no errors in the others") {
  const std::initializer_list<std::tuple<const char*, Dialect, Dialect>> queries = {
      {"select a, from t", Postgres, Snowflake},
      {"select t.a from t join u", Trino, Snowflake},
      {"select a from t union select a from u", BigQuery, Postgres},
      {"select a::int from t", BigQuery, DuckDb},
      {"select a from t qualify row_number() over (order by b) = 1", Postgres, Snowflake},
      {"with x as (select 1 as n), select n from x", Postgres, Snowflake},
      {"with x as (select 1 as n) y as (select 1 as n) select n from y", DuckDb, Snowflake},
      {"select a from t order by a union all select a from u", Postgres, Snowflake},
      {"from t", Snowflake, DuckDb}};
  for (const auto& [sql, refuses, accepts] : queries) {
    check_faulty(FaultKind::Syntax, refuses, {sql});
    check_sound(accepts, {sql});
    check_sound(Unknown, {sql});
  }
}

TEST_CASE("a slight error does not hide that a later one spoils the tree") {
  check_faulty(FaultKind::Syntax, Trino,
               {"select a, b from t union all select a, from as b from t",
                "select a,, b from t union all select a as x b from t"});
}

TEST_CASE("a hole may explain anything near it, and nothing far off") {
  check_sound(Postgres, {"select a from t <?> and b = 1", "select a, <?> from t", "select <?> a) from t",
                         "select case when a then b <?> from t", "<?> x as (select 1) select * from x",
                         "select a from t -- <?>\n and b = 1", "select a, count(*) from t <?>",
                         "select a, b, count(*) from t group by a <?>", "select a, sum(b) <?> from t",
                         "select nullif(<?>) from t", "select a from t union all select a, <?> from u",
                         "select z.a from t <?>", "select a, b from t union all select '<?>'",
                         "select nullif('<?>') from t", "select t.b from t join u <?>"});
  check_faulty(
      FaultKind::Syntax, Postgres,
      {"with x as (select <?> from t) select a from x and b = 1", "select <?> as x from t where a = = 1"});
}

TEST_CASE("syntax that the parser lacks is unchecked, and no error") {
  for (const auto& [sql, dialect] : {std::pair{"select xmlelement(name foo) from t", Postgres},
                                     {"from t |> where a = 1", BigQuery},
                                     {"pivot t on a using sum(b)", DuckDb},
                                     {"select approximate count(distinct a) from t", Redshift}}) {
    INFO(sql);
    const Lineage lineage = checked(sql, dialect);
    CHECK(lineage.faults.empty());
    CHECK(lineage.unchecked);
  }
  check_sound(Databricks, {"select from, to from x", "select 1, from.rate from x",
                           "select in.a from t in join u on u.a = in.a"});
  check_sound(Snowflake, {"select like(a, 'x') from t", "select $1 from @db.stage/a/b.csv",
                          "select a from t union by name select d from u"});
  check_sound(BigQuery, {R"(select """a \"""" as x)"});
}

TEST_CASE("names of tables") {
  check_faulty(FaultKind::UnknownTable, Snowflake,
               {"select z.a from x", "select t.a from t as y",
                "select 1 from t join u on v.a = t.a join x as v on true",
                "with orders as (select 1 as n) select orders.n from ordrs"});
  check_faulty(FaultKind::UnknownTable, BigQuery, {"select z.a from t"});
  check_sound(BigQuery, {"select z.a from x", "select b.field from t"});
  check_sound(Snowflake, {"select s.nextval from t", "select t.a from (select * from t)",
                          "with orders as (select * from orders_1) select * from orders"});
}

TEST_CASE("ambiguous names") {
  check_faulty(FaultKind::AmbiguousColumn, Postgres,
               {"select a from t join u on t.a = u.a", "select b from t, u where a = 1",
                "select a from t join t as v using (b)", "with x as (select * from t, u) select x.a from x",
                "select 1 from t as x, u as x"});
  check_sound(Postgres,
              {"select a from t join u using (a)", "select a from t natural join u",
               "select t.a from t, u order by a", "select (select a from u) as x from t",
               "select 1 from t, u join x on a = x.k", R"(select "A" from (select 1 as "A") as x, t)"});
  check_sound(Snowflake, {"select a from t join t as v using (b)"});
  check_sound(Databricks, {"select a from t left semi join u on t.a = u.a"});
}

TEST_CASE("duplicate columns") {
  check_faulty(FaultKind::DuplicateColumn, Trino,
               {"select a, b as A from t", "select *, 1 as c from t", "select * from t, u"});
  check_sound(Postgres, {"select * from t join u using (a)", R"(select 1 as "A", 2 as a)"});
  check_sound(Trino, {"select t.*, a from t join u using (a)"});
}

TEST_CASE("grouping") {
  check_faulty(
      FaultKind::UngroupedColumn, Snowflake,
      {"select a, b from t group by a", "select a, count(*) from x", "select a, lower(b) from t group by 1",
       "select b from t group by lower(b)", "select a from t group by a having b > 1",
       "select a, sum(b) over () from t group by a", "select a from t group by 1, 2",
       "select u.a from t, u group by t.a", "select a, b from t group by rollup (a)"});
  check_sound(Snowflake,
              {"select lower(a) as x, x || 'y' as y from t group by x",
               "select a, b, count(*) from t group by all", "select a, own_aggregate(b) from t group by a",
               "select a, sum(b) as s from t group by a having s > 1 order by s",
               "select a + 1 as x from t group by a + 1", "select a, sum(b) over () from t",
               "select a, (select max(d) from u) from t", "select dateadd(day, 1, a) from t group by a",
               "select a, b from t group by grouping sets ((a), (a, b), ())"});
  check_sound(Postgres, {"select id, name from x group by id"});
  CHECK(!checked("select a, b from t group by a", Postgres).faults.at(0).is_refused);
}

TEST_CASE("aggregates and windows") {
  check_faulty(FaultKind::MisplacedAggregate, Postgres,
               {"select a from t where sum(b) > 1", "select max(count(*)) from t group by a",
                "select a, sum(b) from t group by 1, 2", "select a from t where row_number() over () = 1",
                "select sum(lag(a) over ()) from t", "select 1 from t join u on max(t.a) = u.a",
                "select a from t where a > (select max(t.a) from u)"});
  check_sound(Postgres, {"select sum(count(*)) over () from t group by a",
                         "select a from t where a > (select max(a) from u)",
                         "select a from t group by a having exists (select 1 from u where d = max(t.b))"});
  CHECK(fails_on("select a from t where b > (select max(b) from u)", Postgres, "b"));
}

TEST_CASE("set operations") {
  check_faulty(FaultKind::UnionMismatch, DuckDb,
               {"select * from t union all select * from u", "select a from t except select a, d from u",
                "select a, b from t union all select d as b, a from u",
                "select * from (values (1, 2), (3)) as v (a, b)"});
  check_sound(DuckDb,
              {"select * from t union all by name select * from u",
               "select * from x union all select a from t", "select a, b from t union all select b, a from t",
               "select unnest(a) from t union all select a, d from u"});
}

TEST_CASE("calls") {
  check_faulty(FaultKind::InvalidCall, Snowflake,
               {"select iff(a, b) from t", "select row_number() from t",
                "select date_trunc(lower(a), 'month') from t", "select dateadd('mnth', 1, a) from t"});
  check_faulty(FaultKind::InvalidCall, BigQuery,
               {"select date_trunc('month', a) from t", "select date_diff(a, b) from t"});
  check_sound(Postgres,
              {"select iff(a, b) from t", "select own.nullif(a) from t",
               "select substring(a from 1 for 2) from t", "select rank(1) within group (order by a) from t"});
}

TEST_CASE("vacuous expressions") {
  check_faulty(FaultKind::VacuousExpression, Trino,
               {"select 1 from t where a = a", "select 1 from t where a between b and b",
                "select 1 from t where a != null", "select coalesce(0, a) from t",
                "select 1 from t, u join x on t.a = u.a"});
  check_sound(Trino, {"select a != a from t", "select 1 from t left join u on t.b > 0",
                      "select 1 from t, u join x on t.a = k", "select coalesce(null, a) from t"});
}

TEST_CASE("an alias is out of reach where the dialect says so") {
  const std::initializer_list<std::tuple<const char*, Dialect, Dialect>> queries = {
      {"select a as x from t where x = 1", BigQuery, Snowflake},
      {"select a as x, x + 1 as y from t", Postgres, Databricks},
      {"select x + 1 as y, a as x from t", DuckDb, Unknown},
      {"select a as x from t group by x", Trino, Postgres},
      {"select sum(a) as x from t having x > 1", Postgres, BigQuery}};
  for (const auto& [sql, refuses, accepts] : queries) {
    INFO(sql);
    CHECK(fails_on(sql, refuses, "x"));
    CHECK(!fails_on(sql, accepts, "x"));
  }
}

TEST_CASE("A keyword is a name where the dialect lets it be one") {
  check_sound(Postgres,
              {"select a qualify from t", "select a is, b not from t", "select between.a from t between"});
  check_sound(Trino, {"select a collate, b + 1 as n from t", "select set.a from t set where a = 1"});
  check_sound(BigQuery, {"select a returning, b from t", "select returning.a from t returning"});
  check_sound(Databricks, {"select a as, b from t", "select where.a from t where where a = 1",
                           "select a as from, b from t", "with not as (select 1 as n) select n from not"});
  check_sound(Databricks, {"select a from t where where a = 1"});
  check_sound(Trino, {"select sum(a) over (partition partition by b) as n from t"});
  check_sound(Postgres, {"with v as (select a from t) select from v"});
  check_sound(Unknown, {"from u union from u"});
  CHECK_FALSE(fails_on("select a qualify from t", Postgres, "a"));
  check_faulty(FaultKind::Syntax, Postgres, {"select a from t qualify a = 1", "select a where, b from t"});
  check_faulty(FaultKind::Syntax, Snowflake, {"select a as, b from t"});
  check_faulty(FaultKind::Syntax, Databricks, {"select distinct, a from t"});
}

TEST_CASE("Rare expressions of one dialect are refused only in others") {
  check_sound(Trino, {"select case a when > 1 then 2 when is null then 3 end as n from t"});
  check_faulty(FaultKind::Syntax, Trino, {"select case when > 1 then 2 end as n from t"});
  check_faulty(FaultKind::Syntax, Postgres, {"select case a when > 1 then 2 end as n from t"});
  check_sound(DuckDb, {"select null.a as n from t"});
  check_sound(BigQuery, {"select with(n as a + 1, n * n) as square from t"});
}

TEST_CASE("A script's names are bound until a statement may change them") {
  const auto faults_in = [](std::string_view script) {
    size_t count = 0;
    for (const Lineage& query : trace_script(script, {.dialect = Postgres}).queries)
      count += query.faults.size();
    return count;
  };
  CHECK(faults_in("begin; delete from t where sum(a) > 1; commit") == 1);
  CHECK(faults_in("update t set a = nullif(b) where u.a = 1") == 2);
  CHECK(faults_in("merge into t using u on t.a = t.a when matched then delete") == 1);
  CHECK(faults_in("create table v as (select a, a from t)") == 1);
  CHECK(faults_in("create table v (a, b) as select a, a from t") == 0);
  CHECK(faults_in("insert into v select a, a from t") == 0);
  CHECK(faults_in("insert into v with w as (select 1 as a) select a, a from w union all select 1") == 1);
  CHECK(faults_in("update t set (a, b) = (select 1, 2) where current of c") == 0);
  CHECK(faults_in("declare n int; select n, count(*) from t") == 0);
  CHECK(faults_in("declare n int; select n n n from t") == 1);
}

TEST_CASE("A name in square brackets may hold signs where no array can stand") {
  const Lineage lineage = checked("select a as [Ship-to #], x.[Buyer's/key] from [raw.db].dbo.x", Unknown);
  CHECK(lineage.faults.empty());
  CHECK(lineage.find("ship-to #") != nullptr);
  CHECK(lineage.find("buyer's/key") != nullptr);
  check_sound(Unknown, {"select split(a, ':') [safe_offset(0)] as head from t"});
  CHECK_FALSE(fails_on("select [Amendment - Phase (new)] as phase from t", Unknown, "amendment"));
}
