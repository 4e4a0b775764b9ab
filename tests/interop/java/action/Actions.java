import java.io.*;
import java.nio.charset.StandardCharsets;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.paimon.flink.action.*;

/**
 * Runs Paimon's own actions, each on a Flink inside this process. A line of input is a command line
 * with tabs between its words, or empty to cancel the jobs; the answer is a line too. A job that
 * fails ends the process.
 */
public final class Actions {
    static volatile boolean cancelling;

    public static void main(String[] args) throws Exception {
        BufferedReader in =
            new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = System.out;
        System.setOut(System.err);
        java.util.List<JobClient> jobs = new java.util.ArrayList<>();
        try {
            for (String line; (line = in.readLine()) != null; out.println("done")) {
                cancelling = line.isEmpty();
                if (!cancelling) jobs.add(start(line.split("\t")));
                while (cancelling && !jobs.isEmpty()) cancel(jobs.remove(0));
            }
        } catch (Throwable failure) {
            fail(failure);
        }
        Runtime.getRuntime().halt(0);
    }

    static JobClient start(String[] words) throws Exception {
        Configuration conf = new Configuration();
        for (String key : new String[] {"rest.bind-address", "jobmanager.bind-host",
                                        "taskmanager.bind-host", "taskmanager.host"})
            conf.setString(key, "127.0.0.1");
        conf.setString("restart-strategy.type", "none");
        conf.setString("execution.checkpointing.interval", "300ms");
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(1, conf);
        ActionBase action = (ActionBase)ActionFactory.createAction(words).get();
        action.withStreamExecutionEnvironment(env).build();
        JobClient job = env.executeAsync();
        job.getJobExecutionResult().whenComplete((result, failure) -> {
            if (failure != null && !cancelling) fail(failure);
        });
        return job;
    }

    static void cancel(JobClient job) throws Exception {
        java.util.concurrent.Future<?> ended = job.getJobExecutionResult().handle((r, f) -> null);
        job.cancel();
        ended.get();
    }

    static void fail(Throwable failure) {
        failure.printStackTrace();
        Runtime.getRuntime().halt(1);
    }
}
