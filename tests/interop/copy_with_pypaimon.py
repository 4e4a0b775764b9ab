"""Writes the rows of one table to others that have the same columns.

Runs in the interop environment:  copy_with_pypaimon.py WAREHOUSE SOURCE TARGET...
"""

import sys

from pypaimon import CatalogFactory


def main(warehouse, source, *targets):
    catalog = CatalogFactory.create({"warehouse": warehouse})
    reading = catalog.get_table(source).new_read_builder()
    rows = reading.new_read().to_arrow(reading.new_scan().plan().splits())
    for target in targets:
        writing = catalog.get_table(target).new_batch_write_builder()
        write, commit = writing.new_write(), writing.new_commit()
        write.write_arrow(rows)
        commit.commit(write.prepare_commit())
        write.close()
        commit.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
