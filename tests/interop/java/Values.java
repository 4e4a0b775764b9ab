import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.paimon.data.*;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.types.*;

/** Paimon's internal values to and from the spelling of `silt sql --format jsonl`. */
final class Values {
    static Map<String, Object> rowToJson(InternalRow row, RowType type) {
        Map<String, Object> out = new LinkedHashMap<>();
        for (int i = 0; i < type.getFieldCount(); i++) {
            DataType field = type.getTypeAt(i);
            Object value = InternalRow.createFieldGetter(field.copy(true), i).getFieldOrNull(row);
            out.put(type.getFieldNames().get(i), toJson(value, field));
        }
        return out;
    }

    static List<Object> arrayToJson(InternalArray array, DataType element) {
        List<Object> out = new ArrayList<>();
        InternalArray.ElementGetter getter = InternalArray.createElementGetter(element.copy(true));
        for (int i = 0; i < array.size(); i++)
            out.add(toJson(getter.getElementOrNull(array, i), element));
        return out;
    }

    static DateTimeFormatter clock(String prefix, DataType type) {
        int precision = DataTypeChecks.getPrecision(type);
        return DateTimeFormatter.ofPattern(prefix + "HH:mm:ss" +
                                           (precision > 0 ? "."
                                                                + "S".repeat(precision)
                                                          : ""));
    }

    static MapType counts(DataType multiset) {
        return new MapType(((MultisetType)multiset).getElementType(), new IntType(false));
    }

    static Object toJson(Object value, DataType type) {
        if (value == null) return null;
        switch (type.getTypeRoot()) {
        case CHAR:
        case VARCHAR: return value.toString();
        case BINARY:
        case VARBINARY: return HexFormat.of().formatHex((byte[])value);
        case DECIMAL: return ((Decimal)value).toBigDecimal().toPlainString();
        case DATE: return LocalDate.ofEpochDay((Integer)value).toString();
        case TIME_WITHOUT_TIME_ZONE:
            return LocalTime.ofNanoOfDay((Integer)value * 1000000L).format(clock("", type));
        case TIMESTAMP_WITHOUT_TIME_ZONE:
        case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
            return ((Timestamp)value).toLocalDateTime().format(clock("uuuu-MM-dd ", type));
        case ARRAY: return arrayToJson((InternalArray)value, ((ArrayType)type).getElementType());
        case ROW: return rowToJson((InternalRow)value, (RowType)type);
        case MULTISET: return toJson(value, counts(type));
        case MAP:
            InternalMap map = (InternalMap)value;
            List<Object> keys = arrayToJson(map.keyArray(), ((MapType)type).getKeyType());
            List<Object> values = arrayToJson(map.valueArray(), ((MapType)type).getValueType());
            List<Object> pairs = new ArrayList<>();
            for (int i = 0; i < keys.size(); i++)
                pairs.add(Arrays.asList(keys.get(i), values.get(i)));
            return pairs;
        default: return value;
        }
    }

    static GenericRow rowOfJson(JsonNode json, RowType type) {
        GenericRow row = new GenericRow(type.getFieldCount());
        for (int i = 0; i < type.getFieldCount(); i++) {
            row.setField(i, ofJson(json.get(type.getFieldNames().get(i)), type.getTypeAt(i)));
        }
        return row;
    }

    static Object ofJson(JsonNode json, DataType type) {
        if (json == null || json.isNull()) return null;
        String text = json.asText();
        switch (type.getTypeRoot()) {
        case BOOLEAN: return json.asBoolean();
        case TINYINT: return (byte)json.asInt();
        case SMALLINT: return (short)json.asInt();
        case INTEGER: return json.asInt();
        case BIGINT: return json.asLong();
        case FLOAT: return Float.parseFloat(text);
        case DOUBLE: return Double.parseDouble(text);
        case BINARY:
        case VARBINARY: return HexFormat.of().parseHex(text);
        case DECIMAL:
            DecimalType decimal = (DecimalType)type;
            return Decimal.fromBigDecimal(new BigDecimal(text), decimal.getPrecision(),
                                          decimal.getScale());
        case DATE: return (int)LocalDate.parse(text).toEpochDay();
        case TIME_WITHOUT_TIME_ZONE: return (int)(LocalTime.parse(text).toNanoOfDay() / 1000000);
        case TIMESTAMP_WITHOUT_TIME_ZONE:
        case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
            return Timestamp.fromLocalDateTime(LocalDateTime.parse(text.replace(' ', 'T')));
        case ROW: return rowOfJson(json, (RowType)type);
        case ARRAY:
            List<Object> items = new ArrayList<>();
            for (JsonNode item : json) items.add(ofJson(item, ((ArrayType)type).getElementType()));
            return new GenericArray(items.toArray());
        case MULTISET: return ofJson(json, counts(type));
        case MAP:
            MapType mapType = (MapType)type;
            Map<Object, Object> map = new LinkedHashMap<>();
            for (JsonNode pair : json) {
                map.put(ofJson(pair.get(0), mapType.getKeyType()),
                        ofJson(pair.get(1), mapType.getValueType()));
            }
            return new GenericMap(map);
        default: return BinaryString.fromString(text);
        }
    }
}
