CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 'lake');
USE CATALOG lake;
