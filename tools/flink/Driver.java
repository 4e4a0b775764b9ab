import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.api.internal.TableResultInternal;
import org.apache.flink.table.data.*;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.command.ResetOperation;
import org.apache.flink.table.operations.command.SetOperation;
import org.apache.flink.table.types.logical.*;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.apache.flink.util.CloseableIterator;

/** Answers each line of JSON on standard input, a statement, with a line of JSON, its result. */
public class Driver {
    static TableEnvironmentInternal session;

    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Exception {
        ObjectMapper json = new ObjectMapper();
        PrintStream replies = System.out;
        System.setOut(System.err);
        Configuration options = Configuration.fromMap(json.readValue(args[0], Map.class));
        session = (TableEnvironmentInternal)TableEnvironment.create(options);
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = requests.readLine()) != null;) {
            JsonNode request = json.readTree(line);
            Map<String, Object> reply = new LinkedHashMap<>();
            long start = System.nanoTime();
            try {
                run(request.get("sql").asText(), request.get("limit").asLong(-1),
                    request.get("until").textValue(), reply);
            } catch (Throwable error) {
                while (error.getCause() != null) error = error.getCause();
                reply.put("error", error.getClass().getSimpleName() + ": " + error.getMessage());
            }
            reply.put("seconds", (System.nanoTime() - start) / 1e9);
            replies.println(json.writeValueAsString(reply));
        }
        System.exit(0);
    }

    static void run(String sql, long limit, String until, Map<String, Object> reply)
        throws Exception {
        Operation operation = session.getParser().parse(sql).get(0);
        if (operation instanceof SetOperation set) {
            session.getConfig().set(set.getKey().get(), set.getValue().get());
            if (set.getKey().get().equals("execution.runtime-mode")) { // which needs a new session
                Configuration options = session.getConfig().getConfiguration();
                session = (TableEnvironmentInternal)TableEnvironment.create(options);
            }
            return;
        }
        if (operation instanceof ResetOperation reset) {
            session.getConfig().getConfiguration().removeKey(reset.getKey().get());
            return;
        }
        TableResultInternal result = session.executeInternal(operation);
        LogicalType schema = result.getResolvedSchema().toSourceRowDataType().getLogicalType();
        List<Object> rows = new ArrayList<>(), kinds = new ArrayList<>();
        reply.put("names", result.getResolvedSchema().getColumnNames());
        reply.put("types", schema.getChildren().stream().map(Object::toString).toList());
        reply.put("rows", rows);
        reply.put("kinds", kinds);
        CloseableIterator<RowData> iterator = result.collectInternal();
        while (rows.size() != limit && iterator.hasNext()) {
            RowData row = iterator.next();
            List<Object> values = fields(row, schema);
            rows.add(values);
            if (until != null && values.contains(until)) limit = rows.size();
            kinds.add(row.getRowKind().shortString());
        }
        if (rows.size() == limit) iterator.close(); // which cancels the job
    }

    static List<Object> fields(RowData row, LogicalType type) {
        List<Object> values = new ArrayList<>();
        for (LogicalType field : type.getChildren()) {
            RowData.FieldGetter getter = RowData.createFieldGetter(field.copy(true), values.size());
            values.add(spell(getter.getFieldOrNull(row), field));
        }
        return values;
    }

    static List<Object> elements(ArrayData array, LogicalType type) {
        List<Object> values = new ArrayList<>();
        ArrayData.ElementGetter getter = ArrayData.createElementGetter(type.copy(true));
        for (int i = 0; i < array.size(); i++) {
            values.add(spell(getter.getElementOrNull(array, i), type));
        }
        return values;
    }

    static List<Object> entries(MapData map, LogicalType type) {
        List<LogicalType> parts = type.getChildren();
        List<Object> keys = elements(map.keyArray(), parts.get(0)), pairs = new ArrayList<>();
        LogicalType valueType = parts.size() > 1 ? parts.get(1) : new IntType();
        for (Object value : elements(map.valueArray(), valueType)) {
            pairs.add(Arrays.asList(keys.get(pairs.size()), value));
        }
        return pairs;
    }

    static DateTimeFormatter format(String pattern, LogicalType type) {
        int digits = LogicalTypeChecks.getPrecision(type);
        return DateTimeFormatter.ofPattern(pattern + (digits > 0 ? "."
                                                                       + "S".repeat(digits)
                                                                 : ""));
    }

    static Object spell(Object value, LogicalType type) {
        if (value instanceof StringData) return value.toString();
        if (value instanceof DecimalData number) return number.toBigDecimal().toPlainString();
        if (value instanceof byte[] bytes) return HexFormat.of().formatHex(bytes);
        if (value instanceof ArrayData array) return elements(array, type.getChildren().get(0));
        if (value instanceof MapData map) return entries(map, type);
        if (value instanceof RowData row) {
            List<String> names = LogicalTypeChecks.getFieldNames(type);
            Map<String, Object> object = new LinkedHashMap<>();
            for (Object field : fields(row, type)) object.put(names.get(object.size()), field);
            return object;
        }
        if (value instanceof TimestampData time) {
            ZoneId zone = session.getConfig().getLocalTimeZone();
            LocalDateTime shown = type instanceof LocalZonedTimestampType
                                      ? LocalDateTime.ofInstant(time.toInstant(), zone)
                                      : time.toLocalDateTime();
            return shown.format(format("uuuu-MM-dd HH:mm:ss", type));
        }
        if (value instanceof Integer days && type instanceof DateType) {
            return LocalDate.ofEpochDay(days).toString();
        }
        if (value instanceof Integer millis && type instanceof TimeType) {
            return LocalTime.MIDNIGHT.plusNanos(millis * 1000000L).format(format("HH:mm:ss", type));
        }
        return value;
    }
}
