import java.time.Duration;
import java.util.*;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.shade.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.TableCommitImpl;
import org.apache.paimon.table.source.StreamTableScan;

/** Does the request's "chore", as the table API and Flink's procedures would. */
public final class Upkeep {
    public static Object run(Peer peer) throws Exception {
        FileStoreTable table = (FileStoreTable)peer.table();
        JsonNode request = peer.request;
        String name = request.path("name").asText();
        long snapshot = request.path("snapshot").asLong();
        switch (request.get("chore").asText()) {
        case "expire":
            int count =
                table.newExpireSnapshots().config(table.coreOptions().expireConfig()).expire();
            if (table.coreOptions().changelogLifecycleDecoupled())
                table.newExpireChangelog().config(table.coreOptions().expireConfig()).expire();
            return count;
        case "tag":
            table.createTag(name, snapshot, Duration.ofMillis(request.get("millis").asLong()));
            return null;
        case "untag": table.deleteTag(name); return null;
        case "branch": table.createBranch(name, request.get("tag").asText()); return null;
        case "rollback": table.rollbackTo(snapshot); return null;
        case "consume":
            StreamTableScan scan = table.newReadBuilder().newStreamScan();
            scan.notifyCheckpointComplete(snapshot);
            return null;
        case "commit": commitNothing(table, request.get("watermark")); return null;
        default: throw new IllegalArgumentException(request.toString());
        }
    }

    /** The upkeep that the table's options ask for follows it. */
    static void commitNothing(FileStoreTable table, JsonNode watermark) throws Exception {
        try (TableCommitImpl commit = table.newCommit(UUID.randomUUID().toString())) {
            commit.ignoreEmptyCommit(false);
            commit.commit(
                new ManifestCommittable(1, watermark == null ? null : watermark.asLong()));
        }
    }
}
