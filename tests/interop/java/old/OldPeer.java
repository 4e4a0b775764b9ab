import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import org.apache.paimon.catalog.*;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.*;
import org.apache.paimon.table.*;
import org.apache.paimon.table.sink.*;
import org.apache.paimon.table.source.*;
import org.apache.paimon.types.*;

/** Peer's "create", "write" and "read", in the API of Paimon 0.5 to 0.8. */
public final class OldPeer {
    static final ObjectMapper JSON = new ObjectMapper();

    public static void main(String[] args) throws IOException {
        BufferedReader in =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        System.setOut(System.err);
        for (String line; (line = in.readLine()) != null;) {
            Map<String, Object> answer = new HashMap<>();
            try {
                answer.put("result", run(JSON.readTree(line)));
            } catch (Throwable failure) {
                StringWriter trace = new StringWriter();
                failure.printStackTrace(new PrintWriter(trace));
                answer.put("error", trace.toString());
            }
            out.println(JSON.writeValueAsString(answer));
        }
        System.exit(0);
    }

    static Object run(JsonNode request) throws Exception {
        Options options = new Options();
        options.set("warehouse", request.get("warehouse").asText());
        Catalog catalog = CatalogFactory.createCatalog(CatalogContext.create(options));
        Identifier name = Identifier.fromString(request.get("table").asText());
        switch (request.get("do").asText()) {
        case "create":
            catalog.createDatabase(name.getDatabaseName(), true);
            catalog.createTable(name, schema(request.get("schema")), false);
            return null;
        case "write": write((FileStoreTable)catalog.getTable(name), request); return null;
        case "read": return read(catalog.getTable(name));
        default: throw new IllegalArgumentException(request.toString());
        }
    }

    @SuppressWarnings("unchecked")
    static Schema schema(JsonNode json) {
        List<DataField> fields = new ArrayList<>();
        for (JsonNode field : json.get("fields"))
            fields.add(DataTypeJsonParser.parseDataField(field));
        return new Schema(fields, JSON.convertValue(json.get("partitionKeys"), List.class),
                          JSON.convertValue(json.get("primaryKeys"), List.class),
                          JSON.convertValue(json.get("options"), Map.class), null);
    }

    /** With dynamic buckets, which need 0.8 here, every row goes to the first. */
    static void write(FileStoreTable table, JsonNode request) throws Exception {
        StreamWriteBuilder builder = table.newStreamWriteBuilder();
        try (IOManager spill = IOManager.create(System.getProperty("java.io.tmpdir"));
             StreamTableWrite write = builder.newWrite();
             StreamTableCommit commit = builder.newCommit()) {
            write.withIOManager(spill);
            for (JsonNode json : request.path("rows")) {
                GenericRow row = Values.rowOfJson(json, table.rowType());
                if (json.path("op").asText().equals("-D")) row.setRowKind(RowKind.DELETE);
                if (table.bucketMode() == BucketMode.DYNAMIC) {
                    TableWrite.class.getMethod("write", InternalRow.class, int.class)
                        .invoke(write, row, 0);
                } else {
                    write.write(row);
                }
            }
            if (request.path("compact").asBoolean()) {
                for (Split split : table.newReadBuilder().newScan().plan().splits())
                    write.compact(((DataSplit)split).partition(), ((DataSplit)split).bucket(),
                                  true);
            }
            commit.commit(1, write.prepareCommit(true, 1));
        }
    }

    static List<Object> read(Table table) throws IOException {
        ReadBuilder builder = table.newReadBuilder();
        List<Object> rows = new ArrayList<>();
        builder.newRead()
            .createReader(builder.newScan().plan())
            .forEachRemaining(row -> rows.add(Values.rowToJson(row, table.rowType())));
        return rows;
    }
}
