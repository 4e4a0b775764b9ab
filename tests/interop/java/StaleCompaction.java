import org.apache.paimon.schema.SchemaManager;
import org.apache.paimon.table.*;
import org.apache.paimon.table.sink.*;

/** Compacts as a job does that started when the table had the request's "schema". */
public final class StaleCompaction {
    public static Object run(Peer peer) throws Exception {
        FileStoreTable now = (FileStoreTable)peer.table();
        var schemas = new SchemaManager(now.fileIO(), now.location());
        var schema = schemas.schema(peer.request.get("schema").asLong());
        Table table = FileStoreTableFactory.create(now.fileIO(), now.location(), schema)
                          .copyWithoutTimeTravel(java.util.Map.of("write-only", "false"));
        BatchWriteBuilder builder = table.newBatchWriteBuilder();
        try (BatchTableWrite write = builder.newWrite();
             BatchTableCommit commit = builder.newCommit()) {
            new Buckets(table).compactAll(write);
            commit.commit(write.prepareCommit());
        }
        return null;
    }
}
