import java.util.StringJoiner;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.*;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;

/**
 * Runs statements on a Flink inside this process, and prints the rows of the last.
 *
 * <pre>Sql [KEY=VALUE]... -- STATEMENT...</pre>
 */
public final class Sql {
    public static void main(String[] args) throws Exception {
        Configuration options = new Configuration();
        int i = 0;
        for (; !args[i].equals("--"); i++) {
            String[] option = args[i].split("=", 2);
            options.setString(option[0], option[1]);
        }
        TableEnvironment session = TableEnvironment.create(options);
        while (++i < args.length - 1) session.executeSql(args[i]);
        StringBuilder text = new StringBuilder();
        for (CloseableIterator<Row> rows = session.executeSql(args[i]).collect(); rows.hasNext();) {
            Row row = rows.next();
            StringJoiner line = new StringJoiner(",", "", "\n");
            for (int column = 0; column < row.getArity(); column++)
                line.add(String.valueOf(row.getField(column)));
            text.append(line);
        }
        System.out.print(text);
        System.exit(0);
    }
}
