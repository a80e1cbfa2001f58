create table client (email varchar(50) primary key, name text not null, nickname text, age int, salary decimal(12,2));
create table employee (id integer primary key, name text not null, age int);
create table punch (id integer primary key, employee_id int not null, date timestamp not null, note text);
create table sheet (employee_id int, year int, month int, points text not null default '', primary key (employee_id, year, month));
create table odd (top int, sample int, sort int, open int, format int, start int, view int, cluster int, global int, output int, value int);
create view adult as select email, name, age from client where age >= 18;
