import java.lang.reflect.Method;
import java.util.*;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.*;
import org.apache.paimon.manifest.*;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.*;
import org.apache.paimon.table.source.*;

/**
 * As Spark's DELETE does in a table without a key or partitions, marks the row at the request's
 * "position" in every file. By reflection, because the oldest release lacks these classes.
 */
public final class AppendDeletes {
    static final String PACKAGE = "org.apache.paimon.deletionvectors.";

    public static Object run(Peer peer) throws Exception {
        FileStoreTable table = (FileStoreTable)peer.table();
        Class<?> maintainers = Class.forName(PACKAGE + "append.BaseAppendDeleteFileMaintainer");
        Object maintainer =
            call(maintainers, null, "forUnawareAppend", table.store().newIndexFileHandler(),
                 table.snapshotManager().latestSnapshot(), BinaryRow.EMPTY_ROW);
        for (Split split : table.newSnapshotReader().read().splits()) {
            for (DataFileMeta file : ((DataSplit)split).dataFiles()) {
                var vector = new org.apache.paimon.deletionvectors.BitmapDeletionVector();
                vector.delete(peer.request.get("position").asLong());
                call(maintainers, maintainer, "notifyNewDeletionVector", file.fileName(), vector);
            }
        }
        List<IndexFileMeta> added = new ArrayList<>(), removed = new ArrayList<>();
        for (Object item : (List<?>)call(maintainers, maintainer, "persist")) {
            IndexManifestEntry entry = (IndexManifestEntry)item;
            (entry.kind() == FileKind.ADD ? added : removed).add(entry.indexFile());
        }
        Object increment =
            DataIncrement
                .class.getConstructor(List.class, List.class, List.class, List.class, List.class)
                .newInstance(List.of(), List.of(), List.of(), added, removed);
        Object message = CommitMessageImpl.class.getConstructors()[0].newInstance(
            BinaryRow.EMPTY_ROW, 0, null, increment, CompactIncrement.emptyIncrement());
        try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
            commit.commit(List.of((CommitMessage)message));
        }
        return null;
    }

    static Object call(Class<?> type, Object target, String name, Object... arguments)
        throws Exception {
        for (Method method : type.getMethods()) {
            Class<?>[] types = method.getParameterTypes();
            boolean fits = method.getName().equals(name) && types.length == arguments.length;
            for (int i = 0; fits && i < types.length; i++) fits = types[i].isInstance(arguments[i]);
            if (fits) return method.invoke(target, arguments);
        }
        throw new NoSuchMethodException(name);
    }
}
