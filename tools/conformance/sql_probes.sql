-- One query to a line, near the edge of what some dialect takes. <t> has a, b, c and seen; <u> has a and d.

-- Commas and lists.
select a, from <t>
select a, b from <t> group by a, b,
select a from <t> order by a,
select a from <t>,
select a from <t>, where a = 1
select coalesce(a, b,) as x from <t>
select a from <t> where a in (1, 2,)
select a from <t> where a in ()
select [1, 2,] as x
select sum(a) over (partition by b, order by a) as x from <t>
select sum(a) over (order by a,) as x from <t>
select * except (a,) from <t>
select t.b from <t> as t join <u> as u using (a,)
select from <t>
select distinct from <t>
select * from (values (1, 2), (3, 4),) as v (a, b)
select * from (values (1, 2) (3, 4)) as v (a, b)
select * from (values (1, 2), (3)) as v (a, b)
select * from (values 1, 2) as v (a)
select * from values (1, 2), (3, 4) as v (a, b)

-- CTEs.
with x as (select 1 as a), select a from x
with x as (select 1 as a) y as (select 2 as a) select a from y
with x as (select 1 as a) with y as (select 2 as a) select a from y
with x as (select 1 as a), x as (select 2 as a) select a from x
with x (select 1 as a) select a from x
with x (n) (select 1) select n from x
with x as (select a from y), y as (select 1 as a) select a from x
with x as (select nothing from <t>) select 1 as a
with x as (select a, sum(b) as n from <t>) select 1 as a
with recursive x as (select 1 as n union all select n + 1 from x where n < 3) select n from x
with x as (select a, a from <t>) select 1 as n from x
with x as (select a, a from <t>) select a from x
with x as (select a, b as a from <t>) select a from x
with x as (select a, b as a from <t>) select * from x
with x as (select a from <t>) from x
with x as (select a from <t>) select from x
with x as (select a from <t>) (select a from x)
with x as (select a from <t>) table x

-- Joins and tables.
select b from <t> join <u>
select b from <t> left join <u>
select b from <t> cross join <u> on b = d
select b from <t>, <u> on b = d
select b from <t> natural join <u> on b = d
select b from <t> as t join <u> as u join <u> as v on u.a = v.a on t.a = u.a
select b from <t> as t join <u> as u on t.a = u.a on b = d
select a from <t> as t join <u> as u on b = d
select a from <t> as t join <u> as u using (a)
select t.a, u.a as other from <t> as t join <u> as u using (a)
select * from <t> as t join <u> as u using (a)
select * from <t> as t join <u> as u on t.a = u.a
select t.a from <t> as t join <u> as u on b = d order by a
select t.a from <t> as t join <u> as u on b = d group by a
select t.a as a, a + 1 as n from <t> as t join <u> as u on b = d
select t.a from <t> as t join <u> as u on b = d group by t.a having a > 1
select a from <t> as t left semi join <u> as u on b = d
select a from <t> as t anti join <u> as u on b = d
select b from <t> as x join <u> as x on b = d
select t.a from <t> as x
select t.a from <t>
select x.a from (select a from <t> as x)
select a from (select a from <t>)
select a from (<t>)
select b from (<t> as t join <u> as u on b = d)
select j.b from (<t> as t join <u> as u using (a)) as j
select x from <t> as t (x, y, z, w)
select b from <t> as t (x)
select to_json(t) as j from <t> as t
select t from <t> as t
select n from <t> as t, lateral (select t.a as n) as l
select e from <t> as t, unnest([a, b]) as e
select e from <t> cross join unnest(array[a, b]) as x (e)
select e, i from <t>, unnest([a, b]) as e with offset as i
select e from <t> lateral view explode(array(a, b)) x as e
select col from <t> lateral view explode(array(a, b)) x
select a from <t> tablesample (10 percent)
select a from <t> tablesample bernoulli (10)
from <t>
from <t> select a
from <t> where a = 1 select b
from <t> |> where a = 1 |> select b
select a from <t> |> extend a + 1 as n |> select n

-- Aliases.
select a + 1 as x, x + 1 as y from <t>
select x + 1 as y, a + 1 as x from <t>
select a + 1 as x from <t> where x > 1
select a + 1 as x from <t> group by x
select a + 1 as x, count(*) as n from <t> group by x + 1, a
select a, sum(b) as n from <t> group by a having n > 1
select a + 1 as x from <t> order by x + 1
select b + 1 as x from <t> join <u> on x = d
select a as x, sum(b) over (partition by x) as n from <t>
select sum(a) as x, x + 1 as y from <t>
select a, row_number() over (order by b) as n from <t> qualify n = 1
select a from <t> where true qualify row_number() over (order by b) = 1
select a qualify from <t>
select a 'x' from <t>
select a as 'x' from <t>
select a "x" from <t>
select a as from from <t>
select a as select, b as where, c as order from <t>
select a as group from <t>
select a end from <t>
select a left, b right from <t>
select a from <t> as left
select a from <t> as order
select a from <t> end
select a from <t> where where a = 1
select end from (select 1 as `end`)
select x.order from (select 1 as "order") as x
select a as x y from <t>
select a, a from <t>
select a, b as A from <t>
select 1, 2

-- Grouping and windows.
select a, b from <t> group by a
select a, count(*) as n from <t>
select a + b as x from <t> group by a + b
select a + b + 1 as x from <t> group by a + b
select a from <t> group by a + 1
select a, b, count(*) as n from <t> group by all
select a, b, count(*) as n from <t> group by rollup (a, b)
select a, b, count(*) as n from <t> group by a, b with rollup
select a, b, count(*) as n from <t> group by grouping sets ((a), (b), ())
select a, b, count(*) as n from <t> group by a, b grouping sets ((a), (b))
select count(*) as n from <t> group by ()
select a from <t> group by 2
select a, count(*) as n from <t> group by 1, 2
select a from <t> group by a order by b
select a from <t> group by a order by sum(b)
select a from <t> group by a having b > 1
select a from <t> having a > 1
select a, sum(b) over () as n from <t> group by a
select a, sum(sum(b)) over () as n from <t> group by a
select a, any_value(b having max seen) as n from <t> group by a
select a, first(b) as n from <t> group by a
select t.a, t.b from <t> as t group by t
select a, (select max(d) from <u>) as n from <t> group by a
select sum(sum(a)) as n from <t>
select sum(sum(a) group by b) as n from <t>
select max(row_number() over (order by a)) as n from <t>
select sum(row_number() over (order by a)) over () as n from <t>
select rank() over (order by row_number() over (order by a)) as n from <t>
select a from <t> where sum(b) > 1
select a from <t> where row_number() over (order by b) = 1
select a from <t> group by a having rank() over (order by a) = 1
select a from <t> group by a, rank() over (order by a)
select a from <t> where a > (select max(b) from <u>)
select a from <t> group by a having a > (select max(b) from <u>)
select a from <t> group by a where a = 1
select a from <t> having count(*) > 1 group by a
select a from <t> where a = 1 where b = 1
select row_number() as n from <t>
select rank(a) over (order by a) as n from <t>
select sum(a) over w as n from <t> window w as (order by b)
select sum(a) over (partition partition by b) as n from <t> window partition as ()
select sum(a) filter (where b > 1) as n from <t>
select sum(a where b > 1) as n from <t>
select count(a, b) as n from <t>
select count(distinct a, b) as n from <t>
select count() as n from <t>
select max(a, 2) as n from <t>
select lag(a) ignore nulls over (order by b) as n from <t>
select last_value(a ignore nulls) over (order by b) as n from <t>
select sum(a) over (order by b rows 1 preceding) as n from <t>
select sum(a) over (order by b rows between 1 preceding and current row exclude ties) as n from <t>
select sum(a) over (distribute by b sort by a) as n from <t>

-- Set operations.
select a from <t> union select a from <u>
select a from <t> except select a from <u>
select a from <t> minus select a from <u>
select a, b from <t> union all select a from <u>
select a, b from <t> full union all by name select a from <u>
select a, b from <t> union all corresponding select a from <u>
select a from <t> order by a union all select a from <u>
select a from <t> limit 1 union all select a from <u>
select a from <t> union all select d from <u> order by a
select a from <t> union all with x as (select 1 as n) select n from x
select a from <t> union all values (1)
select a from <t> limit 1 offset 1
select a from <t> offset 1 limit 1
select a from <t> limit 1 + 1
select a from <t> fetch first 1 rows only

-- Expressions.
select 'a' 'b' as x
select 'a' \n 'b' as x
select "a" "b" as x
select 'it''s' as x
select 'it\'s' as x
select r'\' as x
select '''a''' as x
select a::int as x from <t>
select a ?:: int as x from <t>
select cast(a as string format '999') as x from <t>
select cast(a, int) as x from <t>
select a == 1 as x, a <=> b as y from <t>
select a from <t> where a ! in (1)
select a from <t> where a is not distinct from b
select a from <t> where a is 1
select a from <t> where not not a = 1
select a from <t> where a between 1 or 2
select a from <t> where c like any ('a%', 'b%')
select a from <t> where c not like 'a!%' escape '!'
select a from <t> where a in unnest([1, 2])
select a from <t> where (a, b) in ((1, 2))
select a from <t> where a = 1, b = 2
select a from <t> where exists (from <u>)
select - - a as x, + a as y, ~ a as z from <t>
select a div 2 as x, a % 2 as y from <t>
select a * -b as x, a << 1 | 2 & 3 ^ 4 as y from <t>
select case a when 1 then 2 end case from <t>
select case when a = 1 then 2 else 3 else 4 end as x from <t>
select case else 1 end as x
select case a when > 1 then 2 end as x from <t>
select case a when is null then 2 end as x from <t>
select case a when between 1 and 2 then 2 when in (3, 4) then 3 end as x from <t>
select case a when 1, 2 then 2 end as x from <t>
select struct(a as x, b as y).x from <t>
select (a as x, b as y) as s from <t>
select s.x from (select struct(a as x) as s from <t>)
select s.* from (select struct(a as x) as s from <t>)
select with(x as a + 1, x * 2) as y from <t>
select (c).upper() as x from <t>
select if(a > 1, select 1, 2) as x from <t>
select seen + interval 1 day as x from <t>
select seen + interval '1' day 2 hours as x from <t>
select seen at time zone 'UTC' as x from <t>
select seen at local as x from <t>
select date_trunc('month', seen) as x from <t>
select date_trunc(seen, month) as x from <t>
select date_trunc('mon', seen) as x from <t>
select date_trunc('months', seen) as x from <t>
select dateadd(day, 1, seen) as x from <t>
select datediff(day, seen, seen) as x from <t>
select timestampdiff(hour, seen, seen) as x from <t>
select timestampadd(hour, 1, seen) as x from <t>
select timediff(hour, seen, seen) as x from <t>
select timestamp_diff(seen, seen, hour) as x from <t>
select timestamp_trunc(seen, week(monday), 'UTC') as x from <t>
select extract(date from seen at time zone 'UTC') as x from <t>
select substring(c from 1 for 2) as x, trim(both 'a' from c) as y, position('a' in c) as z from <t>
select overlay(c placing 'a' from 1) as x from <t>
select normalize(c, nfc) as x from <t>
select round(a, 1, 'ROUND_HALF_EVEN') as x from <t>
select transform(array(a), x -> x + b) as y from <t>
select current_date as x, current_user as y, user as z
select 1d as x, 1e3 as y, 1_000 as z
select 1a
select null.a as x from <t>
select a from <t> /* a /* b */ c */
select a from <t> /* open
select a from <t> # note
select /*+ broadcast(t) */ a from <t> as t
select all a from <t>
select as struct a, b from <t>
select * replace (a + 1 as a) from <t>
select * from (select a, b, c from <t>) pivot (sum(a) for c in ('x', 'y'))
select k, v from <u> unpivot (v for k in (a, d))
