import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;
import org.apache.paimon.table.source.StreamTableScan;

/** A streaming reader that stays open between requests, with the schema that it started with. */
public class Tail {
    static Table table;
    static ReadBuilder builder;
    static StreamTableScan scan;

    public static Object run(Peer peer) throws Exception {
        if (peer.request.path("starts").asBoolean()) {
            table = peer.table();
            builder = table.newReadBuilder();
            scan = builder.newStreamScan();
        }
        return Peer.changes(table, builder, scan);
    }
}
