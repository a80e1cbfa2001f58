-- Made-up rows, with a case for each branch of the jobs. An empty line parts the tables.

insert into client (email, name, nickname, age, salary_range) values
    ('ana@example.com', 'Ana Conceição', 'Aninha', 41, '3000.00'),
    ('bruno@example.com', 'Bruno Araújo', null, 27, '3000.01'),
    ('caio@example.com', 'Caio Müller', 'Caio', null, null),
    ('dora@example.com', 'Dora Antônia', 'Dô', 52, '10000.00'),
    ('eva@example.com', 'Eva Sá', 'Eva', 36, '18250.75'),
    ('joao@example.com', 'João Simões', 'Jão', 19, '1450.80'),
    ('lia@example.com', 'Lia Prado', 'Lia', 30, '5000.00');

insert into employee (registration, name, age) values
    (1001, 'Lia Prado', 30),
    (1002, 'João Simões', 19),
    (1003, 'Inês Brandão', null),
    (1004, 'Otávio Luz', 58);

insert into point_registry (id, employee_id, date) values
    (1, 1001, '2021-02-04 08:00:00'),
    (2, 1001, '2021-02-04 14:00:00'),
    (3, 1001, '2021-02-04 12:00:00'),
    (4, 1001, '2021-02-04 18:00:00'),
    (5, 1001, '2021-02-05 08:00:00'),
    (6, 1002, '2021-01-04 09:05:00'),
    (7, 1002, '2020-12-31 09:00:00'),
    (8, 1002, '2020-12-31 13:30:00'),
    (9, 1004, '2021-02-04 07:00:00'),
    (10, 1004, '2021-02-04 11:00:00'),
    (11, 1004, '2021-02-04 12:00:00'),
    (12, 1004, '2021-02-04 16:00:00'),
    (13, 1004, '2021-02-04 19:00:00'),
    (14, 1004, '2021-02-04 21:15:00');

insert into launch (id, code_nature_expense, description_nature_expense, launch_description, launch_date, launch_value) values
    (1, 33903016, 'Office supplies', 'Toner', '2020-05-10', '150.25'),
    (2, 44905212, 'Appliances', 'Máquina de café', '2020-05-03', '899.90'),
    (3, 33903016, 'Office supplies', 'Paper', '2020-05-01', '2000.00'),
    (4, 44905212, 'Appliances', 'Fridge', '2020-05-03', '3100.10'),
    (5, 33903958, 'Telecommunications', 'Refund', '2020-06-15', '-45.50');

insert into source_product (code, name, price, description) values
    (1, 'Café', '18.90', 'Ground, 500 g'),
    (2, 'Pão de queijo', '12.50', 'Frozen, 20 pieces'),
    (3, null, '7.00', 'A product without a name'),
    (4, 'Açúcar', null, 'Brown, 1 kg'),
    (5, 'Mate', '9.80', null),
    (6, 'Goiabada', '11.20', 'In a tin');
