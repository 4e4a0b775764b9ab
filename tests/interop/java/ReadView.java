import org.apache.paimon.table.Table;
import org.apache.paimon.table.source.ReadBuilder;

/** A batch read, system tables included, with each row's kind of change. */
public final class ReadView {
    public static Object run(Peer peer) throws Exception {
        Table table = peer.table();
        ReadBuilder builder = table.newReadBuilder();
        return Peer.rows(table, builder, builder.newScan().plan(), true);
    }
}
