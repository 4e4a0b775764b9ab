import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.paimon.catalog.*;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.options.Options;
import org.apache.paimon.predicate.*;
import org.apache.paimon.schema.*;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.*;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.*;
import org.apache.paimon.table.source.*;
import org.apache.paimon.types.*;

/**
 * Java Paimon behind a line of JSON for each request and each answer, so that one JVM serves many
 * tests. It uses only what every tested release offers.
 */
public final class Peer {
    static final ObjectMapper JSON = new ObjectMapper();

    final JsonNode request;
    final Catalog catalog;
    final Identifier name;

    Peer(JsonNode request) {
        this.request = request;
        Options options = new Options();
        options.set("warehouse", request.get("warehouse").asText());
        options.set("cache-enabled", "false");
        catalog = CatalogFactory.createCatalog(CatalogContext.create(options));
        name = Identifier.fromString(request.get("table").asText());
    }

    public static void main(String[] args) throws IOException {
        BufferedReader in =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err);
        for (String line; (line = in.readLine()) != null;) {
            Map<String, Object> answer = new HashMap<>();
            try {
                answer.put("result", new Peer(JSON.readTree(line)).run());
            } catch (Throwable failure) {
                StringWriter trace = new StringWriter();
                failure.printStackTrace(new PrintWriter(trace));
                answer.put("error", trace.toString());
            }
            out.println(JSON.writeValueAsString(answer));
        }
        System.exit(0);
    }

    Object run() throws Exception {
        switch (request.get("do").asText()) {
        case "create": create(); break;
        case "write": write(); break;
        case "alter": catalog.alterTable(name, change(), false); break;
        case "tag":
            table().createTag(request.get("name").asText(), request.get("snapshot").asLong());
            break;
        case "read": return read();
        case "follow": return follow();
        case "call": return call();
        default: throw new IllegalArgumentException(request.toString());
        }
        return null;
    }

    /** Hands the request to {@code public static Object run(Peer)} of the class that it names. */
    Object call() throws Exception {
        Class<?> helper = Class.forName(request.get("helper").asText());
        return helper.getMethod("run", Peer.class).invoke(null, this);
    }

    Table table() throws Exception {
        Map<String, String> options = new HashMap<>();
        request.path("options").fields().forEachRemaining(
            e -> options.put(e.getKey(), e.getValue().asText()));
        return catalog.getTable(name).copy(options);
    }

    void create() throws Exception {
        TableSchema schema = TableSchema.fromJson(request.get("schema").toString());
        catalog.createDatabase(name.getDatabaseName(), true);
        catalog.createTable(name,
                            new Schema(schema.fields(), schema.partitionKeys(),
                                       schema.primaryKeys(), new HashMap<>(schema.options()), null),
                            false);
    }

    SchemaChange change() {
        String column = request.get("column").asText();
        switch (request.get("change").asText()) {
        case "add":
            return SchemaChange.addColumn(column,
                                          DataTypeJsonParser.parseDataType(request.get("type")));
        case "retype":
            return SchemaChange.updateColumnType(
                column, DataTypeJsonParser.parseDataType(request.get("type")));
        case "rename": return SchemaChange.renameColumn(column, request.get("to").asText());
        default: return SchemaChange.dropColumn(column);
        }
    }

    /** One commit of the rows, with a full compaction if asked. */
    void write() throws Exception {
        Table table = table();
        StreamWriteBuilder builder = table.newStreamWriteBuilder();
        try (IOManager spill = IOManager.create(System.getProperty("java.io.tmpdir"));
             StreamTableWrite write = builder.newWrite();
             StreamTableCommit commit = builder.newCommit()) {
            write.withIOManager(spill);
            Buckets buckets = new Buckets(table);
            for (JsonNode json : request.path("rows")) {
                org.apache.paimon.data.GenericRow row = Values.rowOfJson(json, table.rowType());
                row.setRowKind(RowKind.fromShortString(json.path("op").asText("+I")));
                buckets.write(write, row);
            }
            if (request.path("compact").asBoolean()) buckets.compactAll(write);
            commit.commit(1, write.prepareCommit(true, 1));
        }
    }

    /** The filter only prunes, as in a batch read by an engine: rows that fail it may remain. */
    List<Object> read() throws Exception {
        Table table = table();
        ReadBuilder builder = table.newReadBuilder();
        if (request.has("filter"))
            builder.withFilter(predicate(table.rowType(), request.get("filter")));
        return rows(table, builder, builder.newScan().plan(), false);
    }

    /** What a streaming reader gets, up to the latest snapshot. */
    List<Object> follow() throws Exception {
        Table table = table();
        ReadBuilder builder = table.newReadBuilder();
        StreamTableScan scan = builder.newStreamScan();
        if (request.has("first")) scan.restore(request.get("first").asLong());
        return changes(table, builder, scan);
    }

    static List<Object> changes(Table table, ReadBuilder builder, StreamTableScan scan)
        throws IOException {
        List<Object> rows = new ArrayList<>();
        Long next;
        do {
            next = scan.checkpoint();
            rows.addAll(rows(table, builder, scan.plan(), true));
        } while (!Objects.equals(next, scan.checkpoint()));
        return rows;
    }

    static Predicate predicate(RowType type, JsonNode filter) {
        PredicateBuilder builder = new PredicateBuilder(type);
        int column = type.getFieldIndex(filter.get(0).asText());
        Object value = Values.ofJson(filter.get(2), type.getTypeAt(column));
        switch (filter.get(1).asText()) {
        case "=": return value == null ? builder.isNull(column) : builder.equal(column, value);
        case "<=": return builder.lessOrEqual(column, value);
        case ">=": return builder.greaterOrEqual(column, value);
        default: throw new IllegalArgumentException(filter.toString());
        }
    }

    static List<Object> rows(Table table, ReadBuilder builder, TableScan.Plan plan,
                             boolean withKinds) throws IOException {
        List<Object> rows = new ArrayList<>();
        builder.newRead().createReader(plan).forEachRemaining(row -> {
            Map<String, Object> json = Values.rowToJson(row, table.rowType());
            if (withKinds) json.put("op", row.getRowKind().shortString());
            rows.add(json);
        });
        return rows;
    }
}
