CREATE CATALOG `test` WITH ('type' = 'paimon', 'metastore' = 'filesystem', 'warehouse' = 'lake');
