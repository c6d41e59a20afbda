package dev.freshet.bus;

import dev.freshet.bus.message.AlertConditionReported;
import dev.freshet.bus.message.CancelJob;
import dev.freshet.bus.message.CatalogChanged;
import dev.freshet.bus.message.CommitNotification;
import dev.freshet.bus.message.FeedsScanned;
import dev.freshet.bus.message.FileLanded;
import dev.freshet.bus.message.Job;
import dev.freshet.bus.message.JobEnded;
import dev.freshet.bus.message.LoadFiles;
import dev.freshet.bus.message.LoadFilesEnded;
import dev.freshet.bus.message.RefreshNowRequest;
import dev.freshet.bus.message.RunChecks;
import dev.freshet.bus.message.ScanFeeds;
import dev.freshet.bus.message.WorkerStatus;
import dev.freshet.bus.message.WorkerStatusRequest;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Each message's topic, and the Kafka record key that identifies its type. The keys are part of the wire format. */
public enum MessageType {
    COMMIT("Committed", CommitNotification.class, BusTopic.COMMITS),
    CATALOG_CHANGED("CatalogChanged", CatalogChanged.class, BusTopic.COMMITS),
    JOB("Job", Job.class, BusTopic.JOBS),
    CANCEL_JOB("CancelJob", CancelJob.class, BusTopic.JOBS),
    WORKER_STATUS_REQUEST("RollCall", WorkerStatusRequest.class, BusTopic.JOBS),
    FILE_LANDED("FileLanded", FileLanded.class, BusTopic.FEEDS),
    SCAN_FEEDS("ScanFeeds", ScanFeeds.class, BusTopic.FEEDS),
    LOAD_FILES("LoadFiles", LoadFiles.class, BusTopic.FEEDS),
    LOAD_FILES_ENDED("LoadFilesEnded", LoadFilesEnded.class, BusTopic.FEEDS),
    WORKER_STATUS("WorkerStatus", WorkerStatus.class, BusTopic.REPORTS),
    JOB_ENDED("JobEnded", JobEnded.class, BusTopic.REPORTS),
    FEEDS_SCANNED("FeedsScanned", FeedsScanned.class, BusTopic.REPORTS),
    REFRESH_NOW("Hurry", RefreshNowRequest.class, BusTopic.REPORTS),
    ALERT_CONDITION("TroubleReported", AlertConditionReported.class, BusTopic.REPORTS),
    RUN_CHECKS("RunChecks", RunChecks.class, BusTopic.CHECKS);

    private static final List<MessageType> ALL = List.of(values());

    private final String key;
    private final Class<? extends BusMessage> messageClass;
    private final BusTopic topic;

    MessageType(String key, Class<? extends BusMessage> messageClass, BusTopic topic) {
        this.key = key;
        this.messageClass = messageClass;
        this.topic = topic;
    }

    public static MessageType of(BusMessage message) {
        return ALL.stream()
                .filter(type -> type.messageClass.isInstance(message))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("MessageType has no entry for " + message.getClass()));
    }

    public static Optional<MessageType> findByKey(@Nullable String key) {
        return ALL.stream().filter(type -> type.key.equals(key)).findFirst();
    }

    public String getKey() {
        return key;
    }

    public Class<? extends BusMessage> getMessageClass() {
        return messageClass;
    }

    public BusTopic getTopic() {
        return topic;
    }
}
