select ctid, xmin, current_user, user, current_schema, localtimestamp, current_date from client
select row_to_json(c), (c).name, (c.*)::text from client c
select distinct on (age) name from only client order by age, name using > nulls last
select name::jsonb ? 'a', name::jsonb ?| array['a'], name::jsonb ? :key, name::jsonb #>> '{a}' from client
select (array[1,2])[1:2], (array[1,2])[age:age], E'a\'b', $$it's$$, $x$ ; $x$, U&'d\0061t', b'01' from client
select make_interval(days => age), make_interval(days := 1), extract(year from now()), now() at time zone 'utc' from client
select name from client where age between symmetric 3 and 1 and (now(), now()) overlaps (now(), now())
select e.name, p.date from employee e left join lateral (select date from punch where employee_id = e.id limit 1) p on true
select n, i from unnest(array[1]) with ordinality as t(n, i), generate_series(1, 3) g where g > 1
select a from json_to_recordset('[]') as x(a int, b text)
select * from rows from (generate_series(1, 2), generate_series(1, 3)) r
select relname from pg_class join pg_catalog.pg_namespace n on n.oid = relnamespace, information_schema.tables
select public.client.name from public.client for no key update of client skip locked
select name from client order by age offset 1 rows fetch first 2 rows with ties
select age, count(*) from client group by grouping sets ((age), ()) order by count
select e.id from employee e join punch p on p.id = e.id order by id
select id from employee full join punch using (id) as j where j.id > 0
select percentile_cont(0.5) within group (order by age), string_agg(name, ',' order by age) from client
select xmlelement(name foo, xmlattributes(name as bar)), normalize(name, nfc), collation for (name) from client
select trim(both from name), trim(leading 'a' from name), substring(name similar 'a' escape '#'), position('a' in name) from client
select age operator(pg_catalog.+) 1, @ age, |/ age, name ~* 'a', name collate "C", age = any(array[1]) from client
select date '2020-01-01', timestamp with time zone '2020-01-01', interval '1' day, double precision '1', point '(1,1)', inet '::1'
select 'a'\n'b', :n::int, name::character varying(3), '{}'::int array from client
select from client
select age as order, c.where from (select *, 1 as where from client) c
select * from client tablesample system (1) repeatable (1)
select name into temp copy from client
with recursive n(i) as (select 1 union all select i + 1 from n where i < 5) search depth first by i set o select o from n
with gone as (delete from punch returning *) insert into sheet (employee_id, year, month) select id, 1, 1 from gone
with client as materialized (select *, 1 as extra from client) select extra from client
(select name from client) union (select name from employee) order by name
((select name from client)) limit all
select name from client where age = ((select 1) union (select 2)) or age in ((select 1) except (select 2))
select * from ((select 1 as a) union (select 2)) x, ((select 1) y cross join client)
select name from client where (age, name) is distinct from (1, 'a') and age = all (values (1))
table client
insert into client values ('a', 'b')
insert into client (email, name, age) overriding system value values (:a, :b, default) on conflict on constraint client_pkey do nothing
insert into adult (email, name) values (:a, :b) on conflict (email) do nothing
insert into client (email, name) (select name, name from employee)
insert into client (select name, name from employee)
update only client c set age = default, (name, nickname) = row('a', 'b') where c.age > 1
delete from punch using employee e where e.id = employee_id returning punch.*
merge into client c using employee e on c.name = e.name when matched then update set age = e.age
do $$ begin perform 1; end $$
truncate client, employee restart identity cascade
