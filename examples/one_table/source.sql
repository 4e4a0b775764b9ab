-- For MySQL, with binlog_format=ROW.
CREATE DATABASE campus;
CREATE TABLE campus.staff (id int auto_increment primary key, name varchar(10), pay decimal(10,2));
INSERT INTO campus.staff (name, pay) VALUES ('ann', 1200.50), ('bo', 980.00);
