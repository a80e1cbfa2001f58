select `name`, "text", 'it\'s', _utf8mb4'a', n'a', @total, @@session.sql_mode, @n := 1, utc_date from `client`
select name # a comment, really?\nfrom client
select sql_no_cache sql_calc_found_rows distinctrow name from client use index (primary) lock in share mode
select high_priority straight_join name from client force index for order by (primary)
select sql_no_cache name from client
select binary name, age div 2, age mod 2, age xor 1, !age, age <=> 1, age && 1 from client
select binary name from client
select name from client where name sounds like 'a' or name regexp 'b' or name like binary 'c'
select timestampdiff(day, date, now()), date + interval :n day, date_add(date, interval '1 1' day_hour), get_format(date, 'iso') from punch
select convert(name using utf8mb4), convert(age, signed), cast(name as char character set utf8mb4), char(65 using ascii), weight_string(name as char(4)) from client
select group_concat(distinct name order by age separator ';'), if(age, 1, 2), left(name, 1), insert(name, 1, 1, 'a') from client
select age, count(*) as n from client group by age desc with rollup having n > 1
select age as a, (select a) from client
select 1 from dual where 1
select _rowid from employee
select name into @name from client limit 1
select * from employee e left join (punch p, sheet s) on p.id = e.id
select * from json_table('[]', '$[*]' columns (a int path '$')) j where j.a > 1
select {d '2020-01-01'}, 'a' 'b', "a" "b", 1 as 1st
select * from employee e left join punch p left join sheet s on s.year = p.id on p.id = e.id
insert into client set email = :email, name = :name on duplicate key update name = values(name)
insert ignore client (email) value (:email)
insert into odd () values ()
insert into client (client.email, name) values (:email, email)
insert into client (email, name) select note, note from punch p on duplicate key update age = p.id + employee_id
update employee e join punch p on p.employee_id = e.id set e.age = 1, note = 'a'
update employee e, punch p set e.age = p.id where p.employee_id = e.id
update low_priority ignore client set age = 1 order by name limit 1
update ignore client set age = 1
delete p from punch p join employee e on e.id = p.employee_id
delete p.* from punch p
delete from p using punch p join employee e on e.id = p.employee_id
delete from punch, sheet using punch join sheet using (employee_id) where year = 1
delete quick from client order by age limit 1
show tables
set @a = 1
