package dev.freshet.scheduler.loop;

/** A periodic task that survives exceptions, and logs the first of consecutive failures. */
public final class FailureLoggingTask implements Runnable {
    private static final System.Logger LOG = System.getLogger(FailureLoggingTask.class.getName());

    private final String name;
    private final Runnable task;
    private volatile boolean failing;

    /** {@code name} is the subject of the log message. */
    public FailureLoggingTask(String name, Runnable task) {
        this.name = name;
        this.task = task;
    }

    @Override
    public void run() {
        try {
            task.run();
            failing = false;
        } catch (RuntimeException e) {
            if (!failing && !Thread.currentThread().isInterrupted()) {
                LOG.log(System.Logger.Level.WARNING, name + " failed, and will be tried again.", e);
            }
            failing = true;
        }
    }
}
