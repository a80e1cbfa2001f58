select rowid, _rowid_, c.oid from client c
select [name], `age`, "email", "just text" from client
select age + 1 as next from client where next > 3 group by next order by next
select name from client where name glob 'a*' and name not glob 'b*' and age notnull and age not null
select name from client where age is 3 or age is not 4 or age isnull or age == 5
select name from client not indexed limit :skip, :take
select e.name from employee e join punch p on p.id = s.year join sheet s on s.employee_id = e.id
select * from employee, client join punch using (id)
with n(i) as (select 1 union all select i + 1 from n where i < 5) select i from n
with a as (select * from b), b as (select 1 as x) select x from a
select j.key, json_each.type from client, json_each(client.name), json_tree(client.name) j
select name from sqlite_master union select name from pragma_table_info('client')
select name as a from client union select note from punch order by note
select column1 from (values (1), (2))
select `count(*)` from (select count(*) from client)
select main.client.name from main.client
select 'client'.name, name 'alias' from 'client'
select name from client where email in (select 'a') and age in ()
select name from client where name like 'a!%' escape '!' collate nocase
select x'ab', 0x1f, 1e3, .5, 'a\', '?', '$1', ';' from client -- why?
select cast(age as unsigned big int), cast(age as varying character(3)) from client
select sum(age) filter (where age > 1) over (w rows between 1 preceding and current row exclude ties) from client window w as (order by age)
select top, sample, sort, open, format, start, view, cluster, global, output, value from odd
select a.top from odd as a left outer join odd sample on sample.top = a.sort
select * from employee natural left outer join punch
select * from employee left natural join punch
select * from (employee e join punch p on p.id = e.id) cross join sheet on 1
select name -> '$.a', name ->> 'b', ~age, age << 1, age & 1, -age, +age from client
select 1 as offset, 3 as "from" from client
insert into employee (name) values (:name) returning id
insert or ignore into client (email) values (:email)
insert or replace into client (email, name) values (:email, :name)
replace into client (email, name) select name, name from employee
insert into odd default values
insert into employee (rowid, name) values (1, 'a') on conflict (rowid) do nothing
insert into client as c (email, name) values (:a, :b) on conflict (email) do update set name = excluded.name || c.name || name where age > 1
insert into client (email, name) values (:a, :b) on conflict (email collate binary asc) do nothing
insert into client (email, name) values (:a, :b) on conflict (email) do nothing on conflict do nothing
insert into sheet (year, month, employee_id) values (:year, :month, :from) on conflict (month, year, employee_id) do nothing
update or ignore client set (name, age) = (select name, age from employee) where rowid = 1
update employee set name = c.name from client c where c.age = employee.age returning name
with old as (select 1 as id) delete from employee as e where e.id in old
pragma table_info(client)
explain query plan select * from client;
create trigger t after insert on client begin update employee set age = 1; delete from punch; end
create virtual table words using fts5(body, tokenize = 'porter')
create table loose (a, b unsigned big int, c)
