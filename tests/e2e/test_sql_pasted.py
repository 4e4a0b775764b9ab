"""What tutorials contain besides plain statements."""


def test_a_pasted_prompt_is_passed_over(lake):
    script = """
        -- Flink SQL
        Flink SQL> SET execution.checkpointing.interval = 3s;
        Silt SQL> SELECT 'Flink SQL> x';
        Flink SQL>"""
    assert lake.values(script) == [("Flink SQL> x",)]


def test_a_lookup_refuses_hints_that_would_choose_its_rows(lake):
    lake.sql("CREATE TABLE c (id INT, dt STRING) PARTITIONED BY (dt)")
    for option in ("scan.partitions", "lookup.dynamic-partition"):
        assert f"'{option}'" in lake.error(f"""
            SET 'execution.runtime-mode' = 'streaming';
            SELECT * FROM (VALUES (1)) o(id) JOIN c /*+ OPTIONS('{option}' = 'max_pt()') */
            FOR SYSTEM_TIME AS OF PROCTIME() ON o.id = c.id""")


def test_a_table_stores_no_key_of_a_store_and_no_password_in_a_url(lake):
    for option in ("'fs.oss.accessKeySecret' = 'hunter2'", "'log' = 'x://me:hunter2@h'"):
        error = lake.error(f"CREATE TABLE t (a INT) WITH ({option})")
        assert "holds a secret" in error
        assert "hunter2" not in error
    assert not lake.table_path("t").exists()
