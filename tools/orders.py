"""A seeded table shaped like TPC-H's orders, for the demo and the benchmarks."""

import datetime
import random
import tempfile

from tools.mysql_server import MySQLServer

DEFINITION = """
CREATE TABLE orders (
    orderkey BIGINT PRIMARY KEY,
    custkey BIGINT NOT NULL,
    order_status VARCHAR(1) NOT NULL,
    total_price DECIMAL(15, 2) NOT NULL,
    order_date DATE NOT NULL,
    order_priority VARCHAR(15) NOT NULL,
    clerk VARCHAR(15) NOT NULL,
    ship_priority INT NOT NULL,
    comment VARCHAR(79) NOT NULL
)"""

PRIORITIES = ["1-URGENT", "2-HIGH", "3-MEDIUM", "4-NOT SPECIFIED", "5-LOW"]
VOCABULARY = """
    about after again against along always around before behind below between beyond boxes broken
    buyer call cancel careful carton change check crate customer damaged delay deliver depot dock
    door driver early entrance evening express extra floor fragile freight friday front gate gift
    glass handle heavy hold inside invoice keep label large late leave letter light monday morning
    neighbour never notice office only order outside packet paid pallet parcel partial pending
    phone please porch quick quiet ready rear receipt refund regular replace request return ring
    route sample sealed second send shelf ship signed slow small special split stairs stock storage
    street today tomorrow truck under until upright urgent wait warehouse week weight window wrap
"""


def load(server: MySQLServer, database: str, table: str, first_key: int, count: int) -> None:
    """Adds orders with consecutive keys. Comments are real words, about 50 bytes."""
    generator = random.Random(first_key)
    number, words = generator.randrange, VOCABULARY.split()
    days = [str(datetime.date(1992, 1, 1) + datetime.timedelta(n)) for n in range(2405)]
    with tempfile.NamedTemporaryFile("w") as file:
        for key in range(first_key, first_key + count):
            comment = " ".join(generator.choices(words, k=number(4, 12)))[:79]
            file.write(
                f"{key}\t{number(1, 150_000)}\t{'OFP'[number(41) // 20]}\t"
                f"{number(85_000, 55_000_000) / 100:.2f}\t{days[number(len(days))]}\t"
                f"{PRIORITIES[number(5)]}\tClerk#{number(1, 1001):09}\t0\t{comment}\n"
            )
        file.flush()
        server.execute(f"LOAD DATA INFILE '{file.name}' INTO TABLE {table}", database=database)


def create(server: MySQLServer, database: str, count: int) -> None:
    server.execute(f"CREATE DATABASE {database}", f"USE {database}", DEFINITION)
    load(server, database, "orders", 1, count)
