import java.io.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.*;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.apache.hadoop.hdfs.server.namenode.*;
import org.apache.hadoop.security.UserGroupInformation;

/**
 * HDFS in one JVM: a data node and an HA pair of name nodes. Its arguments are a directory, and
 * settings as KEY=VALUE. It prints each name node's RPC and web ports, and then obeys a command for
 * each line of input, until that ends.
 */
@SuppressWarnings("deprecation")
public final class Cluster {
    static MiniDFSCluster cluster;
    static int active;

    public static void main(String[] args) throws Exception {
        PrintStream out = System.out;
        System.setOut(System.err);
        try {
            out.println(start(args));
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
            for (String line; (line = in.readLine()) != null;) out.println(obey(line.split(" ")));
        } catch (Throwable failure) {
            failure.printStackTrace();
        }
        Runtime.getRuntime().halt(0);
    }

    static String start(String[] args) throws Exception {
        Configuration conf = new HdfsConfiguration();
        for (int i = 1; i < args.length; i++) {
            String[] setting = args[i].split("=", 2);
            conf.set(setting[0], setting[1]);
        }
        UserGroupInformation.setConfiguration(conf);
        MiniDFSCluster.Builder builder = new MiniDFSCluster.Builder(conf, new File(args[0]));
        builder.nnTopology(MiniDFSNNTopology.simpleHATopology(2));
        cluster = builder.numDataNodes(1).storagesPerDatanode(1).build();
        cluster.transitionToActive(0);
        cluster.waitActive();
        StringBuilder ports = new StringBuilder();
        for (int i = 0; i < 2; i++) {
            NameNode node = cluster.getNameNode(i);
            var web =
                node.getHttpAddress() != null ? node.getHttpAddress() : node.getHttpsAddress();
            ports.append(node.getNameNodeAddress().getPort() + " " + web.getPort() + " ");
        }
        return ports.toString();
    }

    static Object obey(String[] words) throws Exception {
        DistributedFileSystem files = cluster.getFileSystem(active);
        switch (words[0]) {
        case "standby": cluster.transitionToStandby(active); break;
        case "activate": cluster.transitionToActive(active = Integer.parseInt(words[1])); break;
        case "safe-mode": files.setSafeMode(HdfsConstants.SafeModeAction.SAFEMODE_ENTER); break;
        case "quota":
            files.setQuota(new Path(words[1]), Long.parseLong(words[2]), Long.parseLong(words[3]));
            break;
        case "give":
            files.mkdirs(new Path(words[1]));
            files.setOwner(new Path(words[1]), words[2], null);
            break;
        case "tokens": return cluster.getNamesystem(active).getCurrentTokensCount();
        case "forget-tokens":
            var tokens = NameNodeAdapter.getDtSecretManager(cluster.getNamesystem(active));
            tokens.stopThreads();
            tokens.reset();
            tokens.startThreads();
            break;
        default: throw new IllegalArgumentException(words[0]);
        }
        return "done";
    }
}
