-- The sample jobs' tables. Every query and `#[table]` is checked against this file at compile time.
-- It is written for MySQL; `setupJob` respells two types for the other databases.

create table client (
    email varchar(255) not null primary key,
    name varchar(255) not null,
    nickname varchar(255),
    age integer,
    salary_range decimal(12,2)
);

create table bank_account (
    client_id varchar(255) not null primary key,
    account_type varchar(20) not null,
    max_limit decimal(12,2) not null
);

create table employee (
    registration integer not null primary key,
    name varchar(255) not null,
    age integer
);

create table point_registry (
    id integer not null primary key,
    employee_id integer not null,
    date datetime not null
);
create index point_registry_employee on point_registry (employee_id);

create table point_sheet (
    employee_id integer not null,
    year integer not null,
    month integer not null,
    registry_points text not null,
    primary key (employee_id, year, month)
);

create table launch (
    id integer not null primary key,
    code_nature_expense integer not null,
    description_nature_expense varchar(255) not null,
    launch_description varchar(255) not null,
    launch_date date not null,
    launch_value decimal(12,2) not null
);

create table source_product (
    code integer not null primary key,
    name varchar(255),
    price decimal(12,2),
    description varchar(1000)
);

create table target_product (
    code integer not null primary key,
    name varchar(255) not null,
    description varchar(1000) not null
);

create table client_import (
    name varchar(255),
    nickname varchar(255),
    age integer check (age <= 200),
    email varchar(255),
    salary_range decimal(12,2)
);
