import java.io.*;
import java.nio.*;
import org.apache.paimon.catalog.*;
import org.apache.paimon.data.*;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.Path;
import org.apache.paimon.reader.RecordReader;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.*;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.types.DataTypeRoot;

/**
 * Writes and scans a table through Paimon's Java API, as lake.c does through Silt's library. See
 * batches.h for the file and the checksum.
 *
 * <pre>Lake rows|scan WAREHOUSE TABLE [FILE]</pre>
 */
public final class Lake {
    static final int BUFFERS = 3, PADDING = 16, NULL_HASH = -1;

    final Table table;
    final DataTypeRoot[] types;
    final int[] starts; // of each buffer in the body, or -1 if it is empty
    ByteBuffer body = ByteBuffer.allocate(0);

    Lake(Table table) {
        this.table = table;
        types = table.rowType()
                    .getFieldTypes()
                    .stream()
                    .map(type -> type.getTypeRoot())
                    .toArray(DataTypeRoot[] ::new);
        starts = new int[BUFFERS * types.length];
    }

    public static void main(String[] args) throws Exception {
        Catalog catalog = CatalogFactory.createCatalog(CatalogContext.create(new Path(args[1])));
        Lake lake = new Lake(catalog.getTable(Identifier.create("default", args[2])));
        if (args[0].equals("rows"))
            lake.write(args[3]);
        else
            System.out.println(Long.toUnsignedString(lake.scan()));
        System.exit(0);
    }

    /** Each commit waits for the compactions that are due, as Silt's does. */
    void write(String path) throws Exception {
        StreamWriteBuilder builder = table.newStreamWriteBuilder();
        try (InputStream file = new FileInputStream(path);
             IOManager spill = IOManager.create(System.getProperty("java.io.tmpdir"));
             StreamTableWrite write = builder.newWrite();
             StreamTableCommit commit = builder.newCommit()) {
            write.withIOManager(spill);
            GenericRow row = new GenericRow(types.length);
            long commits = 0;
            for (int rows; (rows = readBatch(file)) >= 0;) {
                if (rows == 0) commit.commit(++commits, write.prepareCommit(true, commits));
                for (int i = 0; i < rows; i++) {
                    for (int column = 0; column < types.length; column++)
                        row.setField(column, value(column, i));
                    write.write(row);
                }
            }
        }
    }

    /** Returns its count of rows, or -1 at the end. */
    int readBatch(InputStream file) throws IOException {
        byte[] bytes = new byte[4 * (1 + starts.length)];
        if (file.readNBytes(bytes, 0, bytes.length) < bytes.length) return -1;
        ByteBuffer head = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        int rows = head.getInt(), total = 0;
        for (int i = 0; i < starts.length; i++) {
            int size = head.getInt();
            starts[i] = size == 0 ? -1 : total;
            total += (size + PADDING - 1) / PADDING * PADDING;
        }
        if (total > body.capacity())
            body = ByteBuffer.allocate(2 * total).order(ByteOrder.LITTLE_ENDIAN);
        if (file.readNBytes(body.array(), 0, total) < total) throw new EOFException();
        return rows;
    }

    Object value(int column, int row) {
        int validity = starts[BUFFERS * column], values = starts[BUFFERS * column + 1];
        if (validity >= 0 && (body.get(validity + row / 8) >> row % 8 & 1) == 0) return null;
        switch (types[column]) {
        case INTEGER:
        case DATE: return body.getInt(values + 4 * row);
        case BIGINT: return body.getLong(values + 8 * row);
        case DOUBLE: return body.getDouble(values + 8 * row);
        case DECIMAL: return Decimal.fromUnscaledLong(body.getLong(values + 16 * row), 15, 2);
        case VARCHAR:
            int start = body.getInt(values + 4 * row), end = body.getInt(values + 4 * row + 4);
            return BinaryString.fromBytes(body.array(), starts[BUFFERS * column + 2] + start,
                                          end - start);
        default: return Timestamp.fromMicros(body.getLong(values + 8 * row));
        }
    }

    long scan() throws IOException {
        ReadBuilder builder = table.newReadBuilder();
        long sum = 0;
        try (RecordReader<InternalRow> reader =
                 builder.newRead().createReader(builder.newScan().plan())) {
            for (RecordReader.RecordIterator<InternalRow> batch;
                 (batch = reader.readBatch()) != null; batch.releaseBatch()) {
                for (InternalRow row; (row = batch.next()) != null;) sum += hash(row);
            }
        }
        return sum;
    }

    long hash(InternalRow row) {
        long x = 0;
        for (int column = 0; column < types.length; column++)
            x = x * 31 + (row.isNullAt(column) ? NULL_HASH : hash(row, column));
        x = (x ^ x >>> 30) * 0xbf58476d1ce4e5b9L;
        x = (x ^ x >>> 27) * 0x94d049bb133111ebL;
        return x ^ x >>> 31;
    }

    long hash(InternalRow row, int column) {
        switch (types[column]) {
        case INTEGER:
        case DATE: return row.getInt(column);
        case BIGINT: return row.getLong(column);
        case DOUBLE: return Double.doubleToRawLongBits(row.getDouble(column));
        case DECIMAL: return row.getDecimal(column, 15, 2).toUnscaledLong();
        case VARCHAR:
            BinaryString text = row.getString(column);
            int size = text.getSizeInBytes();
            return size == 0 ? 0 : size * 256L + (text.byteAt(size - 1) & 255);
        default: return row.getTimestamp(column, 6).toMicros();
        }
    }
}
