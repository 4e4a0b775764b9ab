#!/bin/sh
# Keeps campus.staff in the warehouse `lake` equal to MySQL's, new columns included.
exec silt mysql_sync_table --warehouse lake --database campus --table staff --primary_keys id \
    --mysql_conf hostname=127.0.0.1 --mysql_conf port=3306 \
    --mysql_conf username=cdc --mysql_conf password=change-me \
    --mysql_conf database-name=campus --mysql_conf table-name=staff
