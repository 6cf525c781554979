import java.util.*;
import java.util.concurrent.*;

/** A job body that counts its runs, and can be held inside one. The two lines of ElasticJob have no type in common. */
public abstract class JobRuns implements Driver.Client {
  static final String NAMESPACE = "shop/jobs", DESCRIPTION = "每日报表: it's <b>due</b>", SECRET = "prop-secret";
  private static final Map<String, Queue<Integer>> started = new ConcurrentHashMap<>();
  private static final Map<String, CountDownLatch> holds = new ConcurrentHashMap<>();

  /** `flags` has any of `failover` and `unmonitored`. */
  abstract void schedule(String job, String cron, int shards, String flags);

  static void run(String job, int shard) {
    CountDownLatch hold = holds.get(job);
    started.computeIfAbsent(job, name -> new ConcurrentLinkedQueue<>()).add(shard);
    try {
      if (hold != null) hold.await();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  public Object perform(String action, String[] args) {
    String job = args[0];
    switch (action) {
      case "schedule" -> {
        schedule(job, args[1], Integer.parseInt(args[2]), args.length > 3 ? args[3] : "");
        return ProcessHandle.current().pid();
      }
      case "hold" -> holds.put(job, new CountDownLatch(1));
      case "step" -> holds.put(job, new CountDownLatch(1)).countDown();
      case "finish" -> holds.remove(job).countDown();
      default -> {}
    }
    return started.getOrDefault(job, new ArrayDeque<>()).size();
  }
}
