import org.apache.shardingsphere.elasticjob.api.*;
import org.apache.shardingsphere.elasticjob.lite.api.bootstrap.impl.ScheduleJobBootstrap;
import org.apache.shardingsphere.elasticjob.reg.zookeeper.*;
import org.apache.shardingsphere.elasticjob.simple.job.SimpleJob;

public class ElasticJob3 extends JobRuns {
  private final ZookeeperRegistryCenter registry;

  public static class Report implements SimpleJob {
    public void execute(ShardingContext context) {
      JobRuns.run(context.getJobName(), context.getShardingItem());
    }
  }

  public ElasticJob3(String url) {
    ZookeeperConfiguration config = new ZookeeperConfiguration(url, NAMESPACE);
    config.setSessionTimeoutMilliseconds(Integer.getInteger("sessionMs", 30_000));
    config.setDigest(System.getProperty("digest"));
    config.setMaxSleepTimeMilliseconds(20_000);
    registry = new ZookeeperRegistryCenter(config);
    registry.init();
  }

  void schedule(String name, String cron, int shards, String flags) {
    JobConfiguration config = JobConfiguration.newBuilder(name, shards)
        .cron(cron)
        .timeZone("GMT+08:00")
        .description(DESCRIPTION)
        .setProperty("password", SECRET)
        .failover(flags.contains("failover"))
        .monitorExecution(!flags.contains("unmonitored"))
        .build();
    new ScheduleJobBootstrap(registry, new Report(), config).schedule();
  }
}
