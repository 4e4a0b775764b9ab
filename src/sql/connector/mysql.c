#include "sql/connector/connector.h"

const silt_connector silt_mysql_connector = {.name = "mysql-cdc"};
