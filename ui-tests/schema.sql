create table employee (
    id integer primary key,
    name varchar(100) not null,
    nickname varchar(100),
    hired date not null default '2020-01-01'
);

create table punch (
    employee_id integer not null references employee (id),
    punched_at timestamp not null,
    note text,
    primary key (employee_id, punched_at)
);
