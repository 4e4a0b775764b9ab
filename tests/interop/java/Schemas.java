import java.util.*;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.types.*;

/** Applies the request's "changes", each [kind, path, argument], and lists the columns. */
public final class Schemas {
    public static Object run(Peer peer) throws Exception {
        List<SchemaChange> changes = new ArrayList<>();
        for (JsonNode change : peer.request.path("changes")) changes.add(change(change));
        if (!changes.isEmpty()) peer.catalog.alterTable(peer.name, changes, false);
        List<Object> columns = new ArrayList<>();
        for (DataField field : peer.table().rowType().getFields())
            columns.add(
                Arrays.asList(field.name(), field.type().asSQLString(), field.description()));
        return columns;
    }

    static SchemaChange change(JsonNode json) throws Exception {
        String name = json.get(1).asText(), text = json.path(2).asText();
        Object path = name.contains(".") ? name.split("\\.") : name;
        switch (json.get(0).asText()) {
        case "set": return SchemaChange.setOption(name, text);
        case "first": return SchemaChange.updateColumnPosition(SchemaChange.Move.first(name));
        case "drop": return make("dropColumn", path);
        case "rename": return make("renameColumn", path, text);
        case "add":
            DataType type = DataTypeJsonParser.parseDataType(json.get(2));
            return path == name ? make("addColumn", path, type)
                                : make("addColumn", path, type, null, null);
        default:
            DataType to = DataTypeJsonParser.parseDataType(json.get(2));
            return path == name ? make("updateColumnType", path, to)
                                : make("updateColumnType", path, to, false);
        }
    }

    /** By reflection, because the oldest release has no changes of nested fields. */
    static SchemaChange make(String name, Object... arguments) throws Exception {
        for (java.lang.reflect.Method method : SchemaChange.class.getMethods()) {
            if (method.getName().equals(name) && method.getParameterCount() == arguments.length &&
                method.getParameterTypes()[0].isInstance(arguments[0]))
                return (SchemaChange)method.invoke(null, arguments);
        }
        throw new NoSuchMethodException(name);
    }
}
