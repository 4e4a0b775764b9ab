import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.index.HashBucketAssigner;
import org.apache.paimon.table.*;
import org.apache.paimon.table.sink.*;
import org.apache.paimon.table.source.*;

/** What an engine does around Paimon's write API: assigning dynamic buckets, and compacting. */
final class Buckets {
    final FileStoreTable table;
    final HashBucketAssigner assigner;
    final RowPartitionKeyExtractor keys;

    Buckets(Table table) throws Exception {
        this.table = (FileStoreTable)table;
        boolean dynamic = this.table.bucketMode() == BucketMode.HASH_DYNAMIC;
        assigner = dynamic ? newAssigner() : null;
        keys = dynamic ? new RowPartitionKeyExtractor(this.table.schema()) : null;
    }

    /** Later releases add one argument, the most buckets. */
    HashBucketAssigner newAssigner() throws Exception {
        Constructor<?> constructor = HashBucketAssigner.class.getConstructors()[0];
        List<Object> arguments = new ArrayList<>(
            List.of(table.snapshotManager(), "peer", table.store().newIndexFileHandler(), 1, 1, 0,
                    table.coreOptions().dynamicBucketTargetRowNum()));
        if (constructor.getParameterCount() > arguments.size()) arguments.add(-1);
        return (HashBucketAssigner)constructor.newInstance(arguments.toArray());
    }

    void write(TableWrite write, InternalRow row) throws Exception {
        if (assigner == null) {
            write.write(row);
        } else {
            write.write(
                row, assigner.assign(keys.partition(row), keys.trimmedPrimaryKey(row).hashCode()));
        }
    }

    void compactAll(TableWrite write) throws Exception {
        for (Split split : table.newSnapshotReader().read().splits()) {
            write.compact(((DataSplit)split).partition(), ((DataSplit)split).bucket(), true);
        }
    }
}
