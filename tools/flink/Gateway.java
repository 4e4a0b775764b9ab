import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.apache.flink.table.gateway.rest.SqlGatewayRestEndpoint;
import org.apache.flink.table.gateway.service.SqlGatewayServiceImpl;
import org.apache.flink.table.gateway.service.context.DefaultContext;
import org.apache.flink.table.gateway.service.session.SessionManager;

/** Starts a cluster and a gateway, prints their ports, and ends with standard input. */
public class Gateway {
    @SuppressWarnings("unchecked")
    public static void main(String[] args) throws Exception {
        PrintStream ports = System.out;
        System.setOut(System.err);
        Configuration options =
            Configuration.fromMap(new ObjectMapper().readValue(args[0], Map.class));
        options.setString("rest.bind-port", "0");
        MiniCluster cluster = new MiniCluster(new MiniClusterConfiguration.Builder()
                                                  .setConfiguration(options)
                                                  .setNumSlotsPerTaskManager(8)
                                                  .build());
        cluster.start();
        int clusterPort = cluster.getRestAddress().get().getPort();

        Configuration defaults = options.clone();
        defaults.setString("execution.target", "remote");
        defaults.setString("rest.port", String.valueOf(clusterPort));
        SessionManager sessions = SessionManager.create(new DefaultContext(defaults, List.of()));
        sessions.start();
        var gateway = new SqlGatewayRestEndpoint(options, new SqlGatewayServiceImpl(sessions));
        gateway.start();

        ports.println(gateway.getServerAddress().getPort() + " " + clusterPort);
        System.in.read();
        Runtime.getRuntime().halt(0);
    }
}
