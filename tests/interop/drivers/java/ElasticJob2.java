import com.dangdang.ddframe.job.api.ShardingContext;
import com.dangdang.ddframe.job.api.simple.SimpleJob;
import com.dangdang.ddframe.job.config.JobCoreConfiguration;
import com.dangdang.ddframe.job.config.simple.SimpleJobConfiguration;
import com.dangdang.ddframe.job.lite.api.JobScheduler;
import com.dangdang.ddframe.job.lite.config.LiteJobConfiguration;
import com.dangdang.ddframe.job.reg.zookeeper.*;

public class ElasticJob2 extends JobRuns {
  private final ZookeeperRegistryCenter registry;

  public static class Report implements SimpleJob {
    public void execute(ShardingContext context) {
      JobRuns.run(context.getJobName(), context.getShardingItem());
    }
  }

  public ElasticJob2(String url) {
    ZookeeperConfiguration config = new ZookeeperConfiguration(url, NAMESPACE);
    config.setDigest(System.getProperty("digest"));
    config.setMaxSleepTimeMilliseconds(20_000);
    registry = new ZookeeperRegistryCenter(config);
    registry.init();
  }

  void schedule(String name, String cron, int shards, String flags) {
    JobCoreConfiguration core = JobCoreConfiguration.newBuilder(name, cron, shards)
        .description(DESCRIPTION)
        .jobParameter(SECRET)
        .build();
    SimpleJobConfiguration job = new SimpleJobConfiguration(core, Report.class.getName());
    new JobScheduler(registry, LiteJobConfiguration.newBuilder(job).build()).init();
  }
}
